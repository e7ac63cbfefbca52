"""Where a worker stands: with work in hand, with work on offer, waiting for more, or at the end."""

import sqlite3
from dataclasses import dataclass
from typing import Literal

from crowd.market import work

HOLD_SECONDS = 600
"""How long a Prolific participant who has done some work is kept waiting for more."""


@dataclass(frozen=True)
class Standing:
    phase: Literal["work", "offer", "wait", "end"]
    done: int
    """Texts labelled; for a Prolific participant, in their present study."""
    hit: sqlite3.Row | None = None
    """The one on offer."""


def standing(db: sqlite3.Connection, worker: sqlite3.Row, *, quota: int, now: float) -> Standing:
    done, largest, latest = db.execute(
        "SELECT coalesce(sum(h.texts), 0), coalesce(max(h.texts), 1), max(a.submitted) "
        "FROM assignments a JOIN hits h ON h.number = a.hit "
        "WHERE a.worker = ? AND a.study = ? AND a.submitted IS NOT NULL",
        (worker["id"], worker["study"]),
    ).fetchone()
    if worker["blocked"]:
        return Standing("end", done)
    if work.holds_a_set(db, worker["id"], now):
        return Standing("work", done)
    room = quota - done if worker["prolific"] else None
    if hit := work.next_hit(db, worker["id"], now, room=room):
        return Standing("offer", done, hit)
    more = db.execute("SELECT 1 FROM outlook WHERE votes AND until > ?", (now,)).fetchone()
    if more and room is not None:
        no_set_fits = room < largest or work.next_hit(db, worker["id"], now)
        more = not no_set_fits and (not done or now < latest + HOLD_SECONDS)
    return Standing("wait" if more else "end", done)
