"""Where a worker stands: with work in hand, with work on offer, waiting for more, or at the end."""

import math
import sqlite3
from dataclasses import dataclass
from typing import Literal

from crowd.market import assign_hits

HOLD_SECONDS = 600
"""How long a Prolific participant who has done some work is kept waiting for more."""


@dataclass(frozen=True)
class Standing:
    phase: Literal["work", "offer", "wait", "end"]
    done: int
    """Texts labelled; for a Prolific participant, in their present study."""
    hit: sqlite3.Row | None = None
    """The HIT that is on offer."""


def has_completed(db: sqlite3.Connection, worker: sqlite3.Row) -> bool:
    query = "SELECT 1 FROM completions WHERE worker = ? AND study = ?"
    return db.execute(query, (worker["id"], worker["study"])).fetchone() is not None


def completion_urls(db: sqlite3.Connection, worker: sqlite3.Row, present: str | None) -> list[str]:
    """The links for a participant who has finished, and none before that.

    Their own study's comes first. The market's `present` link follows, in case the owner has
    corrected it, unless a later study has begun.
    """
    studies = dict(db.execute("SELECT id, completion_url FROM studies ORDER BY rowid"))
    own = studies.get(worker["study"])
    is_superseded = own and list(studies)[-1] != worker["study"]
    urls = [own, None if is_superseded else present] if has_completed(db, worker) else []
    return [url for url in dict.fromkeys(urls) if url]


def standing(db: sqlite3.Connection, worker: sqlite3.Row, *, quota: int, now: float) -> Standing:
    """A participant who has reached the end stays there, whatever is published afterwards."""
    done, largest, latest = db.execute(
        "SELECT coalesce(sum(h.texts), 0), coalesce(max(h.texts), 1), max(a.submitted) "
        "FROM assignments a JOIN hits h ON h.number = a.hit "
        "WHERE a.worker = ? AND a.study = ? AND a.submitted IS NOT NULL",
        (worker["id"], worker["study"]),
    ).fetchone()
    if has_completed(db, worker):
        return Standing("end", done)
    if not worker["blocked"]:
        if assign_hits.in_hand(db, worker["id"], now):
            return Standing("work", done)
        room = quota - done if worker["prolific"] else None
        held_until = latest + HOLD_SECONDS if worker["prolific"] and done else math.inf
        hit = assign_hits.next_hit(db, worker["id"], now, room=room)
        if hit and hit["created"] < held_until:
            return Standing("offer", done, hit)
        can_take_more = room is None or (
            room >= largest and not assign_hits.next_hit(db, worker["id"], now)
        )
        if can_take_more and now < held_until and _more_may_come(db, worker, done, now):
            return Standing("wait", done)
    if worker["prolific"] and done:
        db.execute("INSERT INTO completions VALUES (?, ?)", (worker["id"], worker["study"]))
    return Standing("end", done)


def _more_may_come(db: sqlite3.Connection, worker: sqlite3.Row, done: int, now: float) -> bool:
    if db.execute("SELECT 1 FROM projects WHERE votes AND until > ?", (now,)).fetchone():
        return True
    if worker["prolific"] and done:
        return False  # their time is paid for, so only a round is worth their wait
    is_early = not db.execute("SELECT 1 FROM hits").fetchone()
    return is_early or assign_hits.may_be_needed(db, worker["id"], now)
