"""Take in a worker's answers to a set, and their corrections, inside the caller's transaction."""

import json
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass

from corpus.errors import InputError
from crowd.market.assignments import HAS_ROOM, payload_of
from crowd.market_and_mturk.question import Payload
from crowd.model import ABSTENTION

LAPSED = "Sorry: this set is no longer open, so these answers were not counted."
FINAL = (
    "The answers that you sent for this set are saved. It has closed, so they cannot be changed."
)


class Closed(Exception):
    """The set takes no more answers from this worker. The message says why."""


@dataclass
class SentElsewhere(Exception):
    """Another tab or device has sent different answers, which this one has not seen."""

    send: str
    answers: dict[str, str]


def _own(db: sqlite3.Connection, worker: str, assignment: str, now: float) -> sqlite3.Row:
    """Late answers are welcome until someone takes the place, and corrections until deletion."""
    row = db.execute(
        f"SELECT a.*, h.received, h.deleted, ({HAS_ROOM}) "
        "OR (a.deadline > :now AND h.received < h.wanted AND NOT h.deleted) AS welcome "
        "FROM assignments a JOIN hits h ON h.number = a.hit WHERE a.id = :id AND worker = :worker",
        {"id": assignment, "worker": worker, "now": now},
    ).fetchone()
    if not row or (row["submitted"] is None and not row["welcome"]):
        raise Closed(LAPSED)
    if row["deleted"]:
        raise Closed(FINAL)
    return row


def set_of(db: sqlite3.Connection, worker: str, assignment: str, now: float) -> Payload:
    return payload_of(db, _own(db, worker, assignment, now)["hit"])


def submit(
    db: sqlite3.Connection, worker: sqlite3.Row, form: Mapping[str, str], now: float
) -> bool:
    """Keep the answers `text-0`, `text-1`, …, each a label's index or `?`; True if the first.

    `sends` lists the ids of the sends that the page knows of, its own last. Saved answers give way
    only to a page that knows of them, so neither a second tab nor a delayed request undoes them.
    """
    row = _own(db, worker["id"], form["assignment"], now)
    answers, sends = _read(payload_of(db, row["hit"]), form), form.get("sends", "").split()
    is_first = row["submitted"] is None
    is_change = not is_first and answers != json.loads(row["answers"])
    if worker["blocked"] and (is_first or is_change):
        raise Closed(LAPSED if is_first else FINAL)
    if is_first:
        db.execute("UPDATE hits SET received = received + 1 WHERE number = ?", (row["hit"],))
        db.execute(
            "UPDATE assignments SET submitted = ?, position = ? WHERE id = ?",
            (now, row["received"] + 1, row["id"]),
        )
    elif row["send"] and row["send"] not in sends:
        if is_change:
            raise SentElsewhere(row["send"], json.loads(row["answers"]))
        return False
    db.execute(
        "UPDATE assignments SET answers = ?, send = ?, corrected = corrected OR ? WHERE id = ?",
        (json.dumps(answers), sends[-1] if sends else "", is_change, row["id"]),
    )
    return is_first


def _read(payload: Payload, form: Mapping[str, str]) -> dict[str, str]:
    choices = {str(index): label for index, label in enumerate(payload.task.labels)}
    choices[ABSTENTION] = ABSTENTION
    try:
        return {item.id: choices[form[f"text-{n}"]] for n, item in enumerate(payload.items)}
    except KeyError:
        raise InputError("Every text needs an answer. Go back and finish the set.") from None
