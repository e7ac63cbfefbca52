"""The figures of a job, kept apart by who may see them."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from dprewrite import Guarantee
from flows.job import Job
from flows.ledger import Budget, Spend

QUOTED = 10


@dataclass(frozen=True)
class Published:
    """Settings, and statistics of what has left the machine. Nothing else, so it may be shared."""

    settings: dict[str, Any]
    simulated: bool
    rewriter: str
    guarantee: Guarantee | None
    """Of one release."""
    limit: Budget | None
    """The loosest lifetime budget that the run was charged under, if above one release's cost."""
    closed: bool
    texts: int
    controls: int
    batches: list[dict[str, Any]]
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


def published(job: Job) -> Published:
    store, releases = job.store, job.store.releases()
    batches = store.db.execute(
        "SELECT name, started, votes, cost, count(*) AS texts "
        "FROM batches JOIN asked ON batch = name GROUP BY name ORDER BY batches.rowid"
    ).fetchall()
    costs = [Decimal(batch["cost"]) for batch in batches if batch["cost"] is not None]
    items = store.published()
    controls = sum(item["answer"] is not None for item in items)
    votes = Counter(store.column("SELECT label FROM votes"))
    # The store's own account, which is true even if the project file has been edited since.
    drawing = (store.get("settings") or {}).get("drawing", {})
    guarantee = releases[0].guarantee if releases else None
    return Published(
        settings=(store.get("shareable") or {}) | _presets(job),
        simulated=drawing.get("simulated", job.project.simulated),
        rewriter=drawing.get("privacy.rewriter", job.project.privacy.rewriter),
        guarantee=guarantee,
        limit=_limit(job, guarantee),
        closed=bool(store.get("closed")),
        texts=len(items) - controls,
        controls=controls,
        batches=[dict(batch) for batch in batches],
        abstentions=votes.pop(None, 0),
        votes=dict(votes.most_common()),
        workers=store.column("SELECT count(DISTINCT worker) FROM votes")[0],
        missing_answers=sum(store.missing_answers(release) for release in releases),
        cost=sum(costs, Decimal()) if costs else None,
    )


def private(job: Job) -> Private:
    store, records = job.store, job.store.records()
    items, worded = store.published(), [_words(record["text"]) for record in records]
    shown = {_words(item["text"]) for item in items} - {""}
    controls = {_words(item["text"]) for item in items if item["answer"]}
    results = store.get("results") or {}
    return Private(
        records=len(records),
        units=len({record["person"] or record["handle"] for record in records}),
        empty=sum(not record["text"].strip() for record in records),
        unchanged=sum(words in shown for words in worded),
        as_controls=sum(words in controls for words in worded),
        lifetime=_lifetime(job),
        labels=dict(Counter(store.column("SELECT label FROM labels")).most_common()),
        sources=dict(Counter(store.column("SELECT source FROM labels")).most_common()),
        scores=results.get("scores"),
        check=results.get("check"),
        workers=results.get("workers", []),
    )


def quotations(job: Job) -> list[dict[str, Any]]:
    """A few published texts, each beside the private record that it stands for, if any."""
    rows = job.store.db.execute(
        "SELECT items.text AS shown, records.text AS original FROM items "
        "LEFT JOIN records USING (handle, digest) WHERE answer IS NULL AND items.text > '' "
        "AND items.id IN (SELECT item FROM asked) ORDER BY items.rowid LIMIT ?",
        (QUOTED,),
    )
    return [dict(row) for row in rows]


def _presets(job: Job) -> dict[str, str]:
    """The PII removal that the releases had, whatever the project file now says."""
    presets = job.store.column("SELECT DISTINCT pii FROM releases ORDER BY rowid")
    return (
        {"pii": ", ".join(presets)} if presets and job.project.privacy.rewriter != "proxy" else {}
    )


def _limit(job: Job, guarantee: Guarantee | None) -> Budget | None:
    budget = job.store.get("budget")
    if budget and guarantee and not math.isclose(budget[0], guarantee.epsilon):
        return Budget(*budget)
    return None


def _lifetime(job: Job) -> Spend | None:
    if job.store.get("budget") is None:
        return None
    with job.ledger() as ledger:
        return ledger.spent(job.subjects(job.store.records()), id_column=job.id_column)


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))
