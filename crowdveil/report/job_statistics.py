"""The figures of a job, kept apart by who may see them."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice
from typing import Any

from corpus.label_syntax import Choices
from corpus.progress import tracked
from crowdveil.rewriters.privacy_table import Rewriter
from crowdveil.rewriters.record_and_pool_bases import PoolRewriter
from crowdveil.settings.all_tables import JobSettings
from crowdveil.settings.crowd.every_backend import Backend
from crowdveil.stages.labels.doubted_known_labels import doubted
from crowdveil.stages.rounds.publish_and_collect import ARCHIVE_PREFIX, present_costs
from crowdveil.stages.settings_change import left_machine
from crowdveil.store.database import Store
from crowdveil.store.job_spending import Account
from crowdveil.store.ledger.budget_check import Budget, Spend
from crowdveil.store.ledger.text_fingerprints import letters
from crowdveil.store.row_types import BlockedWorker, SentBatch
from crowdveil.store.sent_history import Publication
from dprewrite import Guarantee

SAMPLE = 10
_COMPARING = "Comparing the records with what was shown"
ALL_ABSTAIN = (
    'Every vote is an abstention ("?" or empty), so the crowd gave no label. Check that the votes '
    "hold labels, and that the texts and the question can be understood. Then correct the votes, "
    "or ask afresh: with `crowdveil cancel` and `run --ask-again` if ε was spent, and otherwise "
    "in a new run_dir."
)


@dataclass(frozen=True)
class Published:
    """Settings, and statistics of what has left the machine. Nothing else, so it may be shared."""

    settings: dict[str, Any]
    simulated: bool
    may_share: bool
    """False if the texts were drawn from private records at no charge, and so never left."""
    rewriter: str
    shows: str
    """What the rewriter's texts are."""
    drawn: bool
    guarantee: Guarantee | None
    """Of one release."""
    limit: Budget | None
    """The loosest lifetime budget that the run was charged under, if above one release's cost."""
    closed: bool
    texts: int
    """All that have ever left, also before `--ask-again`."""
    controls: int
    publications: list[Publication]
    named_later: list[bool]
    """For each publication, whether the owner named its workers only after it was sent."""
    has_unnamed_recipients: bool
    unrecorded: list[str]
    """The dates of each `--ask-again` whose batches a store of format 1 did not keep."""
    writers: dict[str, str]
    """The services outside that helped to write the texts, and since when."""
    batches: list[SentBatch]
    """Those whose votes count."""
    votes: dict[str, int]
    abstentions: int
    workers: int
    provenance: str
    """Such as "model-labelled", if language models voted."""
    missing_answers: int
    labelled: bool
    """Whether the labels were made from the votes that count at present."""
    costs: dict[str, Decimal]
    """The most that the work so far can cost, by whom it pays."""

    @property
    def cost(self) -> Decimal | None:
        return sum(self.costs.values(), Decimal()) if self.costs else None

    @property
    def all_abstain(self) -> bool:
        return bool(self.abstentions) and not self.votes

    @property
    def done(self) -> bool:
        return self.labelled and not (self.missing_answers or self.all_abstain)

    @property
    def state(self) -> str:
        if not self.batches:
            return "Not published again yet" if self.publications else "Nothing published yet"
        if self.missing_answers:
            return f"Waiting for {self.missing_answers:,} votes"
        if self.all_abstain:
            return "No label from the crowd: every vote is an abstention"
        if not self.votes:
            return (
                f"No label from the crowd: {'closed' if self.closed else 'ended'} before any vote"
            )
        if not self.labelled:
            return f"{'Closed' if self.closed else 'Paused'}: the labels await another run"
        return "Done"


@dataclass(frozen=True)
class Private:
    """Figures that depend on the records with no noise: for the owner alone."""

    records: int
    units: int
    """How many records, or persons, the guarantee protects."""
    empty: int
    unchanged: int
    """Records whose words, in order, are those of some published text."""
    as_public: int
    """How many of those were shown because they are also public text, which nothing protects."""
    as_controls: int
    """How many of those were shown as control questions, which nothing protects."""
    sample: list[str]
    """Some published texts, none of which is a record."""
    lifetime: Spend | None
    multiple: bool
    answers: dict[str, int]
    """How many records have each answer, which is empty for those without one."""
    labels: dict[str, int]
    """How many records have each label, alone or among others."""
    sources: dict[str, int]
    scores: dict[str, Any] | None
    check: dict[str, Any] | None
    unchecked: int
    """How many records of the owner's sample await an answer."""
    waiting_answers: int
    """The owner's answers that are unused until their texts are in the data again."""
    doubted: list[dict[str, Any]]
    """The known labels that the model doubts, the most doubted first."""
    unfamiliar: list[tuple[str, str, str]]
    """Of records that fit no label, and of drift: a heading, the finding and a command."""
    classes: list[dict[str, Any]] | None
    changed: int
    """How many earlier labels the last labelling changed."""
    workers: list[dict[str, Any]]
    blocked: list[BlockedWorker]


def _drawing(store: Store) -> dict[str, Any]:
    """The store's own account, which is true even if the project file has been edited since."""
    return (store.settings or {}).get("drawing", {})


def _drawn_by(store: Store, settings: JobSettings) -> str:
    return _drawing(store).get("privacy.rewriter", settings.privacy.rewriter)


def word_limit(store: Store, settings: JobSettings) -> str | None:
    """How few records or people could have given a word away, if the stored draw says."""
    kind = Rewriter.KINDS.get(_drawn_by(store, settings), Rewriter)
    for release in store.releases.all():
        if issubclass(kind, PoolRewriter) and (source := store.releases.source(release)):
            by_person = release.guarantee and release.guarantee.unit == "person"
            return kind.word_limit(source.text, "people" if by_person else "records")
    return None


def published(store: Store, settings: JobSettings) -> Published:
    releases, batches = store.releases.all(), store.batches.all()
    texts, controls = store.history.count_texts()
    owed = 0 if store.closed else sum(store.votes.owed().values())
    archives = sorted(path.name for path in store.folder.glob(f"{ARCHIVE_PREFIX}????-??-??-*"))
    unrecorded = archives[: max(len(archives) + 1 - store.history.attempt(), 0)]
    costs = present_costs(store)
    for payee, cost in (store.earlier_costs or {}).items():
        costs[payee] = costs.get(payee, 0) + Decimal(cost)
    votes = store.votes.by_label()
    drawing, name = _drawing(store), _drawn_by(store, settings)
    rewriter = Rewriter.KINDS.get(name, Rewriter)
    guarantee = releases[0].guarantee if releases else None
    presets = ", ".join(dict.fromkeys(release.pii for release in releases))
    pii = {"pii": presets} if presets and rewriter.reads_records else {}
    recorded, unnamed = store.history.publications(), settings.crowd.unnamed_recipients()
    named = [_with_names(sent, settings.crowd) for sent in recorded]
    return Published(
        settings=(store.shareable or {}) | pii,
        simulated=drawing.get("simulated", settings.crowd.simulated),
        may_share=may_share(store),
        rewriter=name,
        shows=rewriter.shows,
        drawn=bool(releases),
        guarantee=guarantee,
        limit=_limit(store, guarantee),
        closed=bool(store.closed),
        texts=texts,
        controls=controls,
        publications=named,
        named_later=[now != then for now, then in zip(named, recorded, strict=True)],
        has_unnamed_recipients=any(unnamed.intersection(sent.recipients) for sent in named),
        unrecorded=[name.removeprefix(ARCHIVE_PREFIX)[:10] for name in unrecorded],
        writers=store.history.writers(),
        batches=batches,
        abstentions=votes.get(None, 0),
        votes={label: count for label, count in votes.items() if label is not None},
        workers=store.votes.count_workers(),
        provenance=store.votes.provenance(),
        missing_answers=store.votes.missing() + owed,
        labelled=store.results is not None and store.votes_used in (None, store.votes.digest()),
        costs=costs,
    )


def private(store: Store, account: Account) -> Private:
    records, texts = store.records.texts(), store.history.wording()
    rewriter = Rewriter.KINDS.get((store.shareable or {}).get("rewriter", ""), Rewriter)
    plain, controls, public, all_public = {}, set(), set(), rewriter.needs_public
    for text, is_control, is_public, _ in texts:
        plain[text] = letters(text)
        if is_control:
            controls.add(plain[text])
        elif is_public or all_public:
            public.add(plain[text])
    known = set(plain.values()) - {""}
    own = (plain.get(text) or letters(text) for text in tracked(records, _COMPARING, "records"))
    matches = Counter(text for text in own if text in known) if known else Counter()
    unlike = (
        text
        for text, is_control, _, vetoed in texts
        if not (is_control or vetoed or plain[text] in matches)
    )
    results, asking = store.results or {}, (store.settings or {}).get("asking", {})
    choices, answers = Choices((), asking.get("task.multiple", False)), store.labels.by_label()
    labels = (Counter(dict.fromkeys(choices.split(one), count)) for one, count in answers.items())
    return Private(
        records=len(records),
        units=store.records.units(),
        empty=sum(not text.strip() for text in records),
        unchanged=matches.total(),
        as_public=sum(matches[text] for text in public - controls),
        as_controls=sum(matches[text] for text in controls),
        sample=list(islice(filter(None, unlike), SAMPLE)),
        lifetime=account.lifetime(store.records.all()),
        multiple=choices.multiple,
        answers=answers,
        labels=sum(labels, Counter()),
        sources=store.labels.by_source(),
        scores=results.get("scores"),
        check=results.get("check"),
        unchecked=len(store.checks.unanswered()),
        waiting_answers=results.get("waiting_answers", 0),
        doubted=doubted(store),
        unfamiliar=results.get("unfamiliar", []),
        classes=results.get("classes"),
        changed=results.get("changed") or 0,
        workers=results.get("workers", []),
        blocked=store.votes.blocked(),
    )


def may_share(store: Store) -> bool:
    drawing = (store.settings or {}).get("drawing")
    return not drawing or left_machine(store) or bool(drawing["data.dataset"])


def _with_names(sent: Publication, backend: Backend) -> Publication:
    """Files are often handed over after the run, so the owner may name the workers later."""
    unnamed = backend.unnamed_recipients() if backend.recipient else ()
    names = (backend.recipients()[0] if name in unnamed else name for name in sent.recipients)
    return replace(sent, recipients=list(dict.fromkeys(names)))


def _limit(store: Store, guarantee: Guarantee | None) -> Budget | None:
    """The budget, unless it is just this one release's. Spare δ can pay for another release."""
    if not store.budget or not guarantee:
        return None
    budget = Budget(*store.budget)
    is_same = math.isclose(budget.epsilon, guarantee.epsilon)
    return None if is_same and not budget.delta > guarantee.delta > 0 else budget
