"""The figures of a job, kept apart by who may see them."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from crowdveil.rewriters import Rewriter
from crowdveil.settings import Settings
from crowdveil.stages.reconcile import left_machine
from crowdveil.store import Store
from crowdveil.store.account import Account
from crowdveil.store.ledger import Budget, Spend
from crowdveil.store.rows import SentBatch
from dprewrite import Guarantee

_WORD = re.compile(r"\w+")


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
    controls: int
    batches: list[SentBatch]
    votes: dict[str, int]
    abstentions: int
    workers: int
    missing_answers: int
    cost: Decimal | None
    """The most that the batches can cost, where the backend pays."""

    @property
    def state(self) -> str:
        if not self.batches:
            return "Nothing published yet"
        return f"Waiting for {self.missing_answers:,} votes" if self.missing_answers else "Done"


@dataclass(frozen=True)
class Private:
    """Figures that depend on the records with no noise: for the owner alone."""

    records: int
    units: int
    """How many records, or persons, the guarantee protects."""
    empty: int
    unchanged: int
    """Records whose words, in order, are those of some published text."""
    as_controls: int
    """How many of those were shown as control questions, which nothing protects."""
    lifetime: Spend | None
    labels: dict[str, int]
    sources: dict[str, int]
    scores: dict[str, Any] | None
    check: dict[str, Any] | None
    workers: list[dict[str, Any]]


def published(store: Store, settings: Settings) -> Published:
    releases, batches = store.releases.all(), store.batches.all()
    costs = [batch.cost for batch in batches if batch.cost is not None]
    texts, controls = store.items.count_published()
    votes = store.votes.by_label()
    # The store's own account, which is true even if the project file has been edited since.
    drawing = (store.settings or {}).get("drawing", {})
    name = drawing.get("privacy.rewriter", settings.privacy.rewriter)
    rewriter = Rewriter.KINDS.get(name, Rewriter)
    guarantee = releases[0].guarantee if releases else None
    presets = ", ".join(dict.fromkeys(release.pii for release in releases))
    pii = {"pii": presets} if presets and rewriter.reads_records else {}
    return Published(
        settings=(store.shareable or {}) | pii,
        simulated=drawing.get("simulated", settings.crowd.simulated),
        may_share=not drawing or left_machine(store) or bool(drawing["data.dataset"]),
        rewriter=name,
        shows=rewriter.shows,
        drawn=bool(releases),
        guarantee=guarantee,
        limit=_limit(store, guarantee),
        closed=bool(store.closed),
        texts=texts,
        controls=controls,
        batches=batches,
        abstentions=votes.get(None, 0),
        votes={label: count for label, count in votes.items() if label is not None},
        workers=store.votes.count_workers(),
        missing_answers=sum(store.votes.missing(release) for release in releases),
        cost=sum(costs, Decimal()) if costs else None,
    )


def private(store: Store, account: Account) -> Private:
    records, items = store.records.all(), store.items.published()
    texts = {record.text for record in records} | {item.text for item in items}
    words = {text: _words(text) for text in texts}
    shown = {words[item.text] for item in items} - {""}
    controls = {words[item.text] for item in items if item.answer}
    results = store.results or {}
    return Private(
        records=len(records),
        units=len({record.person or record.handle for record in records}),
        empty=sum(not record.text.strip() for record in records),
        unchanged=sum(words[record.text] in shown for record in records),
        as_controls=sum(words[record.text] in controls for record in records),
        lifetime=account.lifetime(records),
        labels=store.labels.by_label(),
        sources=store.labels.by_source(),
        scores=results.get("scores"),
        check=results.get("check"),
        workers=results.get("workers", []),
    )


def _limit(store: Store, guarantee: Guarantee | None) -> Budget | None:
    budget = store.budget
    if budget and guarantee and not math.isclose(budget[0], guarantee.epsilon):
        return Budget(*budget)
    return None


def _words(text: str) -> str:
    return " ".join(_WORD.findall(text.casefold()))
