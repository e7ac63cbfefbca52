"""What the owner's page shows: how far each project is, and how each worker is doing."""

import json
import sqlite3
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from decimal import Decimal
from statistics import median

from crowd.model import ABSTENTION


@dataclass
class WorkerSummary:
    id: str
    name: str
    prolific: bool
    blocked: bool
    set_aside: bool
    studies: Counter[str] = field(default_factory=Counter)
    texts: int = 0
    abstentions: int = 0
    earned: Decimal = Decimal("0.00")
    paces: list[float] = field(default_factory=list)
    agreed: int = 0
    compared: int = 0

    @property
    def seconds_per_text(self) -> float | None:
        return median(self.paces) if self.paces else None

    @property
    def agreement(self) -> float | None:
        """Of the other workers' labels on the same texts, the share that equal this worker's."""
        return self.agreed / self.compared if self.compared else None


def projects(db: sqlite3.Connection, now: float) -> list[sqlite3.Row]:
    """Votes wanted and received. A HIT that is no longer open wants only what it got."""
    return db.execute(
        """
        SELECT json_extract(t.request, '$.Title') AS title, min(h.number) AS first,
            sum(h.texts * h.received) AS received,
            sum(h.texts * iif(h.deleted OR h.expires <= :now, h.received, h.wanted)) AS wanted,
            sum(h.texts * (h.wanted - h.received) * (h.deleted OR h.expires <= :now)) AS closed,
            sum((
                SELECT count(*) FROM assignments
                WHERE hit = h.number AND submitted IS NULL AND deadline > :now
            )) AS working,
            sum(h.texts * (
                SELECT count(*) FROM assignments a JOIN workers w ON w.id = a.worker
                WHERE hit = h.number AND submitted IS NOT NULL AND set_aside
            )) AS set_aside,
            (SELECT total(votes) FROM outlook WHERE project = h.project AND until > :now) AS coming,
            max(h.texts * (h.received < h.wanted AND NOT h.deleted)) AS largest_set
        FROM hits h JOIN hit_types t ON t.id = h.type GROUP BY h.project ORDER BY first DESC
        """,
        {"now": now},
    ).fetchall()


def workers(db: sqlite3.Connection) -> list[WorkerSummary]:
    rows = db.execute("SELECT id, name, prolific, blocked, set_aside FROM workers")
    summaries = {row["id"]: WorkerSummary(**row) for row in rows}
    votes: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for row in db.execute(
        "SELECT a.*, h.project, h.texts, json_extract(t.request, '$.Reward') AS reward "
        "FROM assignments a JOIN hits h ON h.number = a.hit JOIN hit_types t ON t.id = h.type "
        "WHERE a.submitted IS NOT NULL"
    ):
        worker = summaries[row["worker"]]
        worker.texts += row["texts"]
        worker.studies[row["study"]] += row["texts"]
        worker.earned += Decimal(row["reward"]) * (row["decision"] != "Rejected")
        worker.paces.append((row["submitted"] - row["accepted"]) / row["texts"])
        for item, label in json.loads(row["answers"]).items():
            if label == ABSTENTION:
                worker.abstentions += 1
            else:
                votes[row["project"], item][worker.id] = label
    for labels in votes.values():
        counts = Counter(label for voter, label in labels.items() if not summaries[voter].set_aside)
        for voter, label in labels.items():
            own = not summaries[voter].set_aside
            summaries[voter].agreed += counts[label] - own
            summaries[voter].compared += counts.total() - own
    return sorted(summaries.values(), key=lambda worker: (-worker.texts, worker.name))
