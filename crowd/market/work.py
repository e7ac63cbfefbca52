"""Who gets which HIT. Each function runs inside its caller's transaction."""

import json
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass

from corpus.errors import InputError
from crowd.market.database import new_id
from crowd.model import ABSTENTION
from crowd.mturk.question import Payload

MAX_NAME = 64

_HAS_ROOM = """
    h.received < h.wanted AND NOT h.deleted AND h.expires > :now AND h.wanted > h.received + (
        SELECT count(*) FROM assignments
        WHERE hit = h.number AND submitted IS NULL AND deadline > :now
    )
"""
_LEFT_EARLIER = f"""
    SELECT h.number, h.type FROM assignments a JOIN hits h ON h.number = a.hit
    WHERE a.worker = :worker AND a.submitted IS NULL AND {_HAS_ROOM}
"""
_UNSEEN = f"""
    SELECT h.number, h.type FROM hits h
    WHERE NOT EXISTS (
        SELECT 1 FROM hit_groups g CROSS JOIN seen s
        WHERE g.hit = h.number AND s.worker = :worker AND s.grp = g.grp
    ) AND {_HAS_ROOM} ORDER BY h.number LIMIT 1
"""


class Lapsed(Exception):
    """The answers came after the HIT had gone to others, or had been withdrawn."""


@dataclass(frozen=True)
class Assignment:
    id: str
    payload: Payload


def add_worker(db: sqlite3.Connection, name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME or not name.isprintable():
        raise InputError(f"Please give a name of 1 to {MAX_NAME} ordinary characters.")
    worker = new_id("A")
    if not db.execute("INSERT OR IGNORE INTO workers VALUES (?, ?, 0, 0)", (worker, name)).rowcount:
        raise InputError(
            "Someone has that name already. If it is you, go back to the browser you used "
            "before, or ask for your personal link."
        )
    return worker


def prolific_worker(db: sqlite3.Connection, participant: str) -> str:
    db.execute("INSERT OR IGNORE INTO workers VALUES (?, ?, 1, 0)", (new_id("A"), participant))
    query = "SELECT id FROM workers WHERE name = ? AND prolific"
    return db.execute(query, (participant,)).fetchone()["id"]


def texts_done(db: sqlite3.Connection, worker: str) -> int:
    query = (
        "SELECT coalesce(sum(h.texts), 0) FROM assignments a JOIN hits h ON h.number = a.hit "
        "WHERE a.worker = ? AND a.submitted IS NOT NULL"
    )
    return db.execute(query, (worker,)).fetchone()[0]


def payload_of(db: sqlite3.Connection, hit: int) -> Payload:
    row = db.execute("SELECT xml FROM questions WHERE hit = ?", (hit,)).fetchone()
    return Payload.from_question(row["xml"])


def current(db: sqlite3.Connection, worker: str, now: float) -> Assignment | None:
    row = db.execute(
        "SELECT a.id, a.hit FROM assignments a JOIN questions USING (hit) "
        "WHERE worker = ? AND submitted IS NULL AND deadline > ?",
        (worker, now),
    ).fetchone()
    return row and Assignment(row["id"], payload_of(db, row["hit"]))


def next_hit(db: sqlite3.Connection, worker: str, now: float) -> sqlite3.Row | None:
    """A HIT that the worker left unfinished, or else the oldest with no record they have seen.

    Without the first, a team with as many members as votes could never finish such a HIT.
    """
    values = {"worker": worker, "now": now}
    return db.execute(_LEFT_EARLIER, values).fetchone() or db.execute(_UNSEEN, values).fetchone()


def claim(db: sqlite3.Connection, worker: str, now: float) -> None:
    """Hold a place for the worker, if they hold none. Its texts count as seen from now on."""
    if current(db, worker, now) or not (hit := next_hit(db, worker, now)):
        return
    db.execute(
        "INSERT INTO assignments (id, hit, worker, accepted, deadline) "
        "SELECT ?1, ?2, ?3, ?4, ?4 + json_extract(request, '$.AssignmentDurationInSeconds') "
        "FROM hit_types WHERE id = ?5 ON CONFLICT (hit, worker) "
        "DO UPDATE SET accepted = excluded.accepted, deadline = excluded.deadline",
        (new_id("S"), hit["number"], worker, now, hit["type"]),
    )
    db.execute(
        "INSERT OR IGNORE INTO seen SELECT ?, grp FROM hit_groups WHERE hit = ?",
        (worker, hit["number"]),
    )


def give_back(db: sqlite3.Connection, worker: str) -> None:
    query = "UPDATE assignments SET deadline = 0 WHERE worker = ? AND submitted IS NULL"
    db.execute(query, (worker,))


def submit(
    db: sqlite3.Connection, worker: str, assignment: str, form: Mapping[str, str], now: float
) -> None:
    """Keep the answers `text-0`, `text-1`, …, each a label's index or `?`. Safe to repeat.

    Late answers are welcome for as long as nobody else has taken the place.
    """
    row = db.execute(
        f"SELECT a.hit, a.submitted, h.received, ({_HAS_ROOM}) "
        "OR (a.deadline > :now AND h.received < h.wanted AND NOT h.deleted) AS welcome "
        "FROM assignments a JOIN hits h ON h.number = a.hit WHERE a.id = :id AND worker = :worker",
        {"id": assignment, "worker": worker, "now": now},
    ).fetchone()
    if row and row["submitted"] is not None:
        return
    if not row or not row["welcome"]:
        raise Lapsed
    payload = payload_of(db, row["hit"])
    choices = {str(index): label for index, label in enumerate(payload.task.labels)}
    choices[ABSTENTION] = ABSTENTION
    try:
        answers = {item.id: choices[form[f"text-{n}"]] for n, item in enumerate(payload.items)}
    except KeyError:
        raise InputError("Every text needs an answer. Go back and finish the set.") from None
    db.execute("UPDATE hits SET received = received + 1 WHERE number = ?", (row["hit"],))
    db.execute(
        "UPDATE assignments SET submitted = ?, answers = ?, position = ? WHERE id = ?",
        (now, json.dumps(answers), row["received"] + 1, assignment),
    )
