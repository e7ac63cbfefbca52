"""What the owner's page shows: how far each project is, and how each worker is doing."""

import json
import sqlite3
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from decimal import Decimal
from statistics import median

from corpus.label_syntax import ABSTENTION, SEPARATOR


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
        """Of the other workers' labels on the same texts, the share that equal this worker's.

        With several labels for a text, it is the share of both sides' ticks that both have.
        """
        return self.agreed / self.compared if self.compared else None


def projects(db: sqlite3.Connection, now: float) -> list[sqlite3.Row]:
    """Each project's votes. Those that are `owed` are set aside, and not yet asked for again."""
    return db.execute(
        """
        WITH answered AS (
            SELECT project, texts, set_aside, set_aside_at FROM assignments a
            JOIN hits ON number = hit JOIN workers w ON w.id = worker WHERE submitted IS NOT NULL
        ), places AS (
            SELECT *, texts * (wanted - received) AS unfilled,
                deleted OR paused OR expires <= :now AS is_closed
            FROM hits
        )
        SELECT json_extract(t.request, '$.Title') AS title, min(h.number) AS first,
            sum(unfilled * NOT is_closed) AS open, sum(unfilled * is_closed) AS closed,
            (SELECT coalesce(sum(texts), 0) FROM answered
                WHERE project = p.project AND NOT set_aside) AS counted,
            (SELECT sum(texts) FROM answered WHERE project = p.project AND set_aside) AS set_aside,
            (SELECT coalesce(sum(texts), 0) FROM answered
                WHERE project = p.project AND set_aside AND set_aside_at > last_run) AS owed,
            sum((
                SELECT count(*) FROM assignments
                WHERE hit = h.number AND submitted IS NULL AND deadline > :now
            )) AS working,
            p.votes * (p.until > :now) AS coming,
            max(h.texts * (unfilled AND NOT deleted)) AS largest_set
        FROM places h JOIN hit_types t ON t.id = h.type JOIN projects p USING (project)
        GROUP BY p.project ORDER BY first DESC
        """,
        {"now": now},
    ).fetchall()


def workers(db: sqlite3.Connection) -> list[WorkerSummary]:
    rows = db.execute("SELECT id, name, prolific, blocked, set_aside FROM workers")
    summaries = {row["id"]: WorkerSummary(**row) for row in rows}
    votes: dict[tuple[str, str], dict[str, list[str]]] = defaultdict(dict)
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
                votes[row["project"], item][worker.id] = label.split(SEPARATOR)
    for answers in votes.values():
        counted = [ticks for voter, ticks in answers.items() if not summaries[voter].set_aside]
        counts = Counter(tick for ticks in counted for tick in ticks)
        for voter, ticks in answers.items():
            own = not summaries[voter].set_aside
            summaries[voter].agreed += 2 * sum(counts[tick] - own for tick in ticks)
            summaries[voter].compared += (len(counted) - 2 * own) * len(ticks) + counts.total()
    return sorted(summaries.values(), key=lambda worker: (-worker.texts, worker.name))
