"""All that the disclosure statement may say. Nothing here is computed from a private record."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, date, datetime

from corpus.errors import InputError
from crowdveil.report import attacker_odds, job_statistics
from crowdveil.settings.all_tables import JobSettings
from crowdveil.store.database import Store
from crowdveil.store.job_spending import Account
from crowdveil.store.ledger.budget_check import Spend
from dprewrite import explain
from dprewrite.guarantee_in_words import Explanation


@dataclass(frozen=True)
class Lifetime:
    """What the ledger holds of this corpus, over every job that it knows."""

    total: Spend
    """Of a record that was in all of them. What each record was really in is private."""
    chance: float

    @property
    def guess(self) -> str:
        return attacker_odds.question(self.total.relation, self.total.unit)


@dataclass(frozen=True, repr=False)
class Statement:
    written: date
    public: job_statistics.Published
    recipients: list[str]
    explained: Explanation | None
    assurance: attacker_odds.AttackerOdds | None
    lifetime: Lifetime | None
    texts: dict[int, list[str]] | None
    """By the place of the first publication that held them. None if they are the records."""
    withdrawn: int
    """How many texts are left out, since they were vetoed or forgotten after they had left."""


def draw_up(store: Store, settings: JobSettings, account: Account) -> Statement:
    public = job_statistics.published(store, settings)
    if not public.may_share:
        raise InputError(
            "This run published nothing: its votes were drawn from your records at no charge, so "
            "their statistics cannot be shared."
        )
    guarantee, texts, withdrawn = public.guarantee, defaultdict(list), 0
    for shown in store.history.texts() if guarantee else ():
        if shown.vetoed or not shown.text:
            withdrawn += 1
        else:
            texts[shown.first].append(shown.text)
    recipients = (name for sent in public.publications for name in sent.recipients)
    word_limit = job_statistics.word_limit(store, settings)
    return Statement(
        written=datetime.now(UTC).date(),
        public=public,
        recipients=list(dict.fromkeys(recipients)),
        explained=explain(guarantee, word_limit=word_limit) if guarantee else None,
        assurance=attacker_odds.of_job(store),
        lifetime=None if public.simulated else _lifetime(store, account),
        texts=dict(texts) if guarantee else None,
        withdrawn=withdrawn,
    )


def _lifetime(store: Store, account: Account) -> Lifetime | None:
    total = account.ledger_total()
    if total is None or not total.releases:
        return None
    own = [r.guarantee for r in store.releases.all() if r.guarantee and account.has_paid(r)]
    if total.releases == len(own) == 1:  # whose own bound may be tighter than its (ε, δ)
        return Lifetime(total, attacker_odds.of(own[0]).chance)
    return Lifetime(total, attacker_odds.best_chance(total.epsilon, total.delta))
