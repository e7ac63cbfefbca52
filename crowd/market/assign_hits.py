"""Who gets which HIT. Each function runs inside its caller's transaction."""

import sqlite3

from crowd.market.database import new_id
from crowd.mturk.question_xml import Payload

_IS_OPEN = "h.received < h.wanted AND NOT h.deleted AND h.expires > :now"
_HAS_ROOM = f"""
    {_IS_OPEN} AND h.wanted > h.received + (
        SELECT count(*) FROM assignments
        WHERE hit = h.number AND submitted IS NULL AND deadline > :now
    )
"""
_ON_OFFER = f"NOT h.paused AND (:room IS NULL OR h.texts <= :room) AND {_HAS_ROOM}"
_WAS_LEFT = "h.number IN (SELECT hit FROM assignments WHERE worker = :worker AND submitted IS NULL)"
_IS_UNSEEN = """
    NOT EXISTS (
        SELECT 1 FROM hit_groups g CROSS JOIN seen s
        WHERE g.hit = h.number AND s.worker = :worker AND s.grp = g.grp
            AND (s.unanswered = g.item) IS NOT TRUE
    )
"""
_LOST_VOTES_SINCE_THE_RUN = """
    p.until > :now AND (h.withdrawn_at > p.last_run OR h.number IN (
        SELECT hit FROM workers w CROSS JOIN assignments a ON a.worker = w.id
        WHERE set_aside AND set_aside_at > p.last_run AND submitted IS NOT NULL
    ))
"""


def payload_of(db: sqlite3.Connection, hit: int) -> Payload:
    row = db.execute("SELECT xml FROM questions WHERE hit = ?", (hit,)).fetchone()
    return Payload.from_question(row["xml"])


def in_hand(db: sqlite3.Connection, worker: str, now: float) -> str | None:
    """The id of the assignment that the worker holds."""
    row = db.execute(
        "SELECT id FROM assignments JOIN questions USING (hit) "
        "WHERE worker = ? AND submitted IS NULL AND deadline > ?",
        (worker, now),
    ).fetchone()
    return row and row["id"]


def next_hit(
    db: sqlite3.Connection, worker: str, now: float, *, room: int | None = None
) -> sqlite3.Row | None:
    """A HIT that the worker left unfinished, or else the oldest with no record they have seen.

    Without the first, a team with as many members as votes could never finish such a HIT.
    With `room`, it has at most that many texts.
    """
    values = {"worker": worker, "now": now, "room": room}
    query = f"SELECT * FROM hits h WHERE {{}} AND {_ON_OFFER} ORDER BY h.number LIMIT 1"
    left = db.execute(query.format(_WAS_LEFT), values).fetchone()
    return left or db.execute(query.format(_IS_UNSEEN), values).fetchone()


def may_be_needed(db: sqlite3.Connection, worker: str, now: float) -> bool:
    """Whether a set that they could take is in other hands, or is about to be published again."""
    query = (
        f"SELECT 1 FROM hits h JOIN projects p USING (project) WHERE ({_IS_OPEN} OR "
        f"{_LOST_VOTES_SINCE_THE_RUN}) AND ({_WAS_LEFT} OR {_IS_UNSEEN}) LIMIT 1"
    )
    return db.execute(query, {"worker": worker, "now": now}).fetchone() is not None


def cost_in_cents(db: sqlite3.Connection, project: str, now: float, late: int | None = None) -> int:
    """The most that a project's HITs can cost, with one more answer to the HIT `late`."""
    query = """
        SELECT total(round(100 * json_extract(t.request, '$.Reward')) * max(
            wanted * NOT deleted,
            received + (number IS :late) + (
                SELECT count(*) FROM assignments
                WHERE hit = number AND submitted IS NULL AND deadline > :now
            )
        )) FROM hits JOIN hit_types t ON t.id = type WHERE project = :project
    """
    return int(db.execute(query, {"project": project, "now": now, "late": late}).fetchone()[0])


def claim(db: sqlite3.Connection, worker: sqlite3.Row, hit: sqlite3.Row, now: float) -> None:
    """Hold a place in the HIT for the worker. Its texts count as seen from now on.

    The requester says for how long: a job sends `Terms.seconds_allowed`.
    """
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
