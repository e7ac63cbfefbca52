"""Take in a worker's answers to a set, and their corrections, inside the caller's transaction."""

import json
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass

from corpus.errors import InputError
from corpus.label_syntax import ABSTENTION, NONE, Choices
from crowd.market.assign_hits import cost_in_cents, payload_of
from crowd.mturk.question_xml import Payload

WITHDRAWN = "Sorry: this set is no longer open, so these answers were not counted."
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
    """The worker's assignment. It takes late answers until its set is withdrawn, even if full."""
    row = db.execute(
        "SELECT a.*, h.received, h.wanted, h.deleted, w.blocked OR h.deleted "
        "OR (h.withdrawn_at AND max(h.expires, a.deadline) <= :now) AS withdrawn "
        "FROM assignments a JOIN hits h ON h.number = a.hit JOIN workers w ON w.id = worker "
        "WHERE a.id = :id AND worker = :worker",
        {"id": assignment, "worker": worker, "now": now},
    ).fetchone()
    if not row or (row["submitted"] is None and row["withdrawn"]):
        raise Closed(WITHDRAWN)
    if row["deleted"]:
        raise Closed(FINAL)
    return row


def set_of(db: sqlite3.Connection, worker: str, assignment: str, now: float) -> Payload:
    return payload_of(db, _own(db, worker, assignment, now)["hit"])


def submit(
    db: sqlite3.Connection, worker: sqlite3.Row, form: Mapping[str, str], now: float
) -> None:
    """Keep the answers `text-0`, `text-1`, …, each as `form_value` spells it.

    `sends` lists the ids of the sends that the page knows of, its own last. Saved answers give way
    only to a page that knows of them, so neither a second tab nor a delayed request undoes them.
    """
    row = _own(db, worker["id"], form["assignment"], now)
    answers, sends = _read(payload_of(db, row["hit"]), form), form.get("sends", "").split()
    is_first = row["submitted"] is None
    is_change = not is_first and answers != json.loads(row["answers"])
    if worker["blocked"] and is_change:
        raise Closed(FINAL)
    if is_first:
        if row["deadline"] <= now and _would_pass_cap(db, row["hit"], now):
            raise Closed(WITHDRAWN)
        query = "UPDATE hits SET received = ?1, wanted = max(wanted, ?1) WHERE number = ?2"
        db.execute(query, (row["received"] + 1, row["hit"]))
        # The project may be done with a HIT that was full. It looks again for a correction.
        db.execute(
            "UPDATE assignments SET submitted = ?, position = ?, corrected = ? WHERE id = ?",
            (now, row["received"] + 1, row["received"] >= row["wanted"], row["id"]),
        )
    elif row["send"] and row["send"] not in sends:
        if is_change:
            raise SentElsewhere(row["send"], json.loads(row["answers"]))
        return
    db.execute(
        "UPDATE assignments SET answers = ?, send = ?, corrected = corrected OR ? WHERE id = ?",
        (json.dumps(answers), sends[-1] if sends else "", is_change, row["id"]),
    )


def _would_pass_cap(db: sqlite3.Connection, hit: int, now: float) -> bool:
    """Whether a late answer needs one more place in this HIT, which its project cannot pay for."""
    query = "SELECT project, most_cents FROM hits JOIN projects USING (project) WHERE number = ?"
    project, most = db.execute(query, (hit,)).fetchone()
    if most is None:
        return False
    return cost_in_cents(db, project, now, hit) > max(most, cost_in_cents(db, project, now))


def form_value(answer: str, choices: Choices) -> str:
    """An answer as the page holds it: its labels' indexes with spaces between, `none` or `?`."""
    if answer == ABSTENTION:
        return answer
    return " ".join(map(str, sorted(map(choices.labels.index, choices.split(answer))))) or NONE


def _read(payload: Payload, form: Mapping[str, str]) -> dict[str, str]:
    choices = payload.task.choices
    labels = {str(index): label for index, label in enumerate(choices.labels)}

    def answer(value: str) -> str:
        if value == ABSTENTION or (value == NONE and choices.multiple):
            return value
        return choices.join(labels[index] for index in value.split(" "))

    try:
        return {item.id: answer(form[f"text-{n}"]) for n, item in enumerate(payload.items)}
    except (KeyError, ValueError):
        raise InputError("Every text needs an answer. Go back and finish the set.") from None
