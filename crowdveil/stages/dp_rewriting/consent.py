"""What the owner is told before the first draw, which cannot be undone."""

from corpus.errors import InputError
from crowdveil.settings.all_tables import JobSettings
from crowdveil.stages.settings_change import has_paid_draw
from crowdveil.store.database import Store
from dprewrite.guarantee_in_words import whole_person


def is_first_paid_draw(store: Store | None, settings: JobSettings) -> bool:
    """Whether going on would spend ε for the first time. `store` is None for a job not begun."""
    if not (settings.privacy.spends_epsilon and settings.crowd.leaves_machine):
        return False
    return store is None or not has_paid_draw(store)


def holds_words(store: Store, settings: JobSettings) -> bool:
    """Whether a hosted writer must wait, since the owner may yet veto a word that it would get."""
    privacy, releases = settings.privacy, store.releases.all()
    if not (releases and privacy.reads_records and privacy.recipient()):
        return False
    source = store.releases.source(releases[-1])
    were_sent = source and source.rounds is not None and store.history.writers()
    return store.words_let_go != releases[-1].id and not were_sent


def let_words_go(store: Store) -> None:
    store.words_let_go = store.releases.all()[-1].id


def refuse_loose_default_delta(settings: JobSettings, units: int) -> None:
    """δ is public, so it is never worked out from the count. The owner's own only warns."""
    guarantee = settings.guarantee
    if guarantee and guarantee.delta * units > 0.1 and "delta" not in settings.tables["privacy"]:
        raise InputError(
            f"Nothing was drawn: with {units:,} {guarantee.unit}s, the default δ leaves too great "
            "a chance that one of them is exposed. δ is public, so choose it for a size that you "
            "could name in public. Under [privacy], delta = 1e-9 suits up to 100 million."
        )


def notice(settings: JobSettings) -> str:
    guarantee = settings.guarantee
    assert guarantee is not None
    budget = settings.privacy.budget or guarantee.epsilon
    share = "all" if budget <= guarantee.epsilon else "part"
    sentences = [
        f"This spends ε = {guarantee.epsilon:,.7g} and δ = {guarantee.delta:.3g} for each "
        f"{guarantee.unit}, which is {share} of its lifetime budget. It is spent when the texts "
        "are drawn, by a preview too, and is never refunded."
    ]
    if guarantee.model == "local":
        sentences.append("Workers will see a text for each record, and so how many there are.")
    else:
        sharers = "people" if guarantee.unit == "person" else "records"
        sentences.append(settings.privacy.expected_word_limit(sharers))
        if guarantee.unit == "record" and settings.privacy.protects_persons:
            sentences.append(
                "Each of one person's records counts, so one person alone can give a word away, "
                "unless you set data.person."
            )
        if guarantee.unit == "person":
            sentences.append(whole_person(guarantee))
    if recipient := settings.privacy.recipient():
        sentences.append(
            f"The words that are learnt go to the writer: {recipient}. `run` sends them at once, "
            "while a first `preview` only lists them, so that you can veto any."
        )
    return " ".join(sentences)
