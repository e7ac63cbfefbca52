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

_NEW_WORKER = "INSERT OR IGNORE INTO workers (id, name, prolific) VALUES (?, ?, ?)"
_HAS_ROOM = """
    h.received < h.wanted AND NOT h.deleted AND h.expires > :now AND h.wanted > h.received + (
        SELECT count(*) FROM assignments
        WHERE hit = h.number AND submitted IS NULL AND deadline > :now
    )
"""
_FITS = "(:room IS NULL OR h.texts <= :room)"
_LEFT_EARLIER = f"""
    SELECT h.number, h.type FROM assignments a JOIN hits h ON h.number = a.hit
    WHERE a.worker = :worker AND a.submitted IS NULL AND {_FITS} AND {_HAS_ROOM}
"""
_UNSEEN = f"""
    SELECT h.number, h.type FROM hits h
    WHERE NOT EXISTS (
        SELECT 1 FROM hit_groups g CROSS JOIN seen s
        WHERE g.hit = h.number AND s.worker = :worker AND s.grp = g.grp
            AND (s.unanswered = g.item) IS NOT TRUE
    ) AND {_FITS} AND {_HAS_ROOM} ORDER BY h.number LIMIT 1
"""


class Lapsed(Exception):
    """The answers came after the HIT had gone to others, or had been withdrawn."""


class Collected(Exception):
    """The worker changed answers that the requester has already taken."""


@dataclass(frozen=True)
class Assignment:
    id: str
    payload: Payload


def add_worker(db: sqlite3.Connection, name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME or not name.isprintable():
        raise InputError(f"Please give a name of 1 to {MAX_NAME} ordinary characters.")
    worker = new_id("A")
    if not db.execute(_NEW_WORKER, (worker, name, False)).rowcount:
        raise InputError(
            "Someone has that name already. If it is you, go back to the browser you used "
            "before, or ask for your personal link."
        )
    return worker


def prolific_worker(db: sqlite3.Connection, participant: str, study: str) -> tuple[str, bool]:
    """The participant, whose work from now on counts towards `study`, and whether they are new."""
    is_new = bool(db.execute(_NEW_WORKER, (new_id("A"), participant, True)).rowcount)
    query = "SELECT id, study FROM workers WHERE name = ? AND prolific"
    worker, earlier = db.execute(query, (participant,)).fetchone()
    if study != earlier:
        give_back(db, worker)
        db.execute("UPDATE workers SET study = ? WHERE id = ?", (study, worker))
    return worker, is_new


def payload_of(db: sqlite3.Connection, hit: int) -> Payload:
    row = db.execute("SELECT xml FROM questions WHERE hit = ?", (hit,)).fetchone()
    return Payload.from_question(row["xml"])


def _in_hand(db: sqlite3.Connection, worker: str, now: float) -> sqlite3.Row | None:
    return db.execute(
        "SELECT a.id, a.hit FROM assignments a JOIN questions USING (hit) "
        "WHERE worker = ? AND submitted IS NULL AND deadline > ?",
        (worker, now),
    ).fetchone()


def holds_a_set(db: sqlite3.Connection, worker: str, now: float) -> bool:
    return _in_hand(db, worker, now) is not None


def current(db: sqlite3.Connection, worker: str, now: float) -> Assignment | None:
    row = _in_hand(db, worker, now)
    return Assignment(row["id"], payload_of(db, row["hit"])) if row else None


def next_hit(
    db: sqlite3.Connection, worker: str, now: float, *, room: int | None = None
) -> sqlite3.Row | None:
    """A HIT that the worker left unfinished, or else the oldest with no record they have seen.

    Without the first, a team with as many members as votes could never finish such a HIT.
    With `room`, it has at most that many texts.
    """
    values = {"worker": worker, "now": now, "room": room}
    return db.execute(_LEFT_EARLIER, values).fetchone() or db.execute(_UNSEEN, values).fetchone()


def claim(db: sqlite3.Connection, worker: sqlite3.Row, hit: sqlite3.Row, now: float) -> None:
    """Hold a place in the HIT for the worker. Its texts count as seen from now on."""
    db.execute(
        "INSERT INTO assignments (id, hit, worker, study, accepted, deadline) "
        "SELECT ?1, ?2, ?3, ?4, ?5, ?5 + json_extract(request, '$.AssignmentDurationInSeconds') "
        "FROM hit_types WHERE id = ?6 ON CONFLICT (hit, worker) DO UPDATE "
        "SET study = excluded.study, accepted = excluded.accepted, deadline = excluded.deadline",
        (new_id("S"), hit["number"], worker["id"], worker["study"], now, hit["type"]),
    )
    db.execute(
        "REPLACE INTO seen (worker, grp) SELECT ?, grp FROM hit_groups WHERE hit = ?",
        (worker["id"], hit["number"]),
    )


def give_back(db: sqlite3.Connection, worker: str) -> None:
    query = "UPDATE assignments SET deadline = 0 WHERE worker = ? AND submitted IS NULL"
    db.execute(query, (worker,))


def free_unanswered(db: sqlite3.Connection, hit: int) -> None:
    """Let those who left this HIT unfinished be given the same texts in another."""
    db.execute(
        "REPLACE INTO seen SELECT worker, grp, item FROM assignments JOIN hit_groups USING (hit) "
        "WHERE hit = ? AND submitted IS NULL",
        (hit,),
    )


def submit(
    db: sqlite3.Connection, worker: str, assignment: str, form: Mapping[str, str], now: float
) -> None:
    """Keep the answers `text-0`, `text-1`, …, each a label's index or `?`. Safe to repeat.

    Late answers are welcome for as long as nobody else has taken the place, and changed ones
    until the requester has collected the first.
    """
    row = db.execute(
        f"SELECT a.*, h.received, h.deleted, ({_HAS_ROOM}) "
        "OR (a.deadline > :now AND h.received < h.wanted AND NOT h.deleted) AS welcome "
        "FROM assignments a JOIN hits h ON h.number = a.hit WHERE a.id = :id AND worker = :worker",
        {"id": assignment, "worker": worker, "now": now},
    ).fetchone()
    if not row or (row["submitted"] is None and not row["welcome"]):
        raise Lapsed
    if row["deleted"]:  # with its labels, so there is nothing to compare the answers with
        raise Collected
    answers = _answers(payload_of(db, row["hit"]), form)
    if row["submitted"] is None:
        db.execute("UPDATE hits SET received = received + 1 WHERE number = ?", (row["hit"],))
        db.execute(
            "UPDATE assignments SET submitted = ?, position = ? WHERE id = ?",
            (now, row["received"] + 1, assignment),
        )
    elif row["collected"] and answers != json.loads(row["answers"]):
        raise Collected
    db.execute("UPDATE assignments SET answers = ? WHERE id = ?", (json.dumps(answers), assignment))


def _answers(payload: Payload, form: Mapping[str, str]) -> dict[str, str]:
    choices = {str(index): label for index, label in enumerate(payload.task.labels)}
    choices[ABSTENTION] = ABSTENTION
    try:
        return {item.id: choices[form[f"text-{n}"]] for n, item in enumerate(payload.items)}
    except KeyError:
        raise InputError("Every text needs an answer. Go back and finish the set.") from None
