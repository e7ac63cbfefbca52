"""The requester's operations, with MTurk's names, fields and error codes.

The market adds `AnnounceRounds`, `LimitSpending` and `ListCorrectedHITs`. It never serves a
requester's HTML.
"""

import hashlib
import json
import re
import sqlite3
from collections.abc import Callable
from typing import Any

from corpus.errors import InputError
from corpus.sqlite.connection import StorageError
from crowd.market.assign_hits import cost_in_cents, free_unanswered
from crowd.market.database import new_id
from crowd.mturk.client import SET_ASIDE
from crowd.mturk.question_xml import Payload, write_answers
from crowd.mturk.request_limits import RANGES, check_request

Message = dict[str, Any]
_LAST_MOMENT = 253_402_214_400  # in the year 9999, past which a client cannot read a date


class RequestError(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code if "." in code else f"AWS.MechanicalTurk.{code}"


def perform(db: sqlite3.Connection, operation: str, request: Any, now: float) -> Message:
    if operation not in _OPERATIONS:
        raise _unsupported(f"offers only {', '.join(_OPERATIONS)}")
    try:
        check_request(operation, request)
        return _OPERATIONS[operation](db, request, now)
    except StorageError:
        raise  # the market's fault, so the caller should try again
    except InputError as error:
        raise RequestError("Crowdveil.InvalidRequest", str(error)) from None


def _unsupported(what: str) -> RequestError:
    return RequestError("Crowdveil.NotSupported", f'This market {what}. Use backend = "market".')


def _create_hit_type(db: sqlite3.Connection, request: Message, now: float) -> Message:
    if request.get("QualificationRequirements"):
        raise _unsupported("admits workers by invitation, and cannot check qualifications")
    longest = RANGES["AutoApprovalDelayInSeconds"][1]
    stored = json.dumps({"AutoApprovalDelayInSeconds": longest} | request, sort_keys=True)
    hit_type = hashlib.sha256(stored.encode()).hexdigest()[:30].upper()
    db.execute("INSERT OR IGNORE INTO hit_types VALUES (?, ?)", (hit_type, stored))
    return {"HITTypeId": hit_type}


def _create_hit(db: sqlite3.Connection, request: Message, now: float) -> Message:
    if request.keys() & {"AssignmentReviewPolicy", "HITReviewPolicy", "HITLayoutId"}:
        raise _unsupported("has no review policies or layouts")
    if not db.execute("SELECT 1 FROM hit_types WHERE id = ?", (request["HITTypeId"],)).fetchone():
        raise RequestError("HITTypeDoesNotExist", "There is no such HIT type.")
    # Unlike MTurk, the market never forgets a token.
    token = request.get("UniqueRequestToken")
    if twin := db.execute("SELECT id FROM hits WHERE token = ?", (token,)).fetchone():
        raise RequestError("HitAlreadyExists", f"HIT {twin['id']} has this token.")
    payload, hit_id = Payload.from_question(request.get("Question", "")), new_id("H")
    number = db.execute(
        "INSERT INTO hits (id, type, token, annotation, project, texts, created, expires, wanted) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            hit_id,
            request["HITTypeId"],
            token,
            request.get("RequesterAnnotation", ""),
            payload.project,
            len(payload.items),
            now,
            now + request["LifetimeInSeconds"],
            request.get("MaxAssignments", 1),
        ),
    ).lastrowid
    db.execute("INSERT INTO questions VALUES (?, ?)", (number, request["Question"]))
    db.executemany(
        "INSERT INTO hit_groups VALUES (?, ?, ?)",
        ((number, f"{payload.project}/{item.group}", item.id) for item in payload.items),
    )
    db.execute(
        "INSERT INTO projects VALUES (?1, 0, ?2, ?3, NULL) "
        "ON CONFLICT DO UPDATE SET until = max(until, ?2), last_run = ?3",
        (payload.project, now + request["LifetimeInSeconds"], now),
    )
    return _get_hit(db, {"HITId": hit_id}, now)


def _find_hit(db: sqlite3.Connection, hit_id: str) -> sqlite3.Row:
    hit = db.execute("SELECT * FROM hits WHERE id = ? AND NOT deleted", (hit_id,)).fetchone()
    if hit is None:
        raise RequestError("HITDoesNotExist", "There is no such HIT.")
    return hit


def _hit_type(db: sqlite3.Connection, hit: sqlite3.Row) -> Message:
    row = db.execute("SELECT request FROM hit_types WHERE id = ?", (hit["type"],)).fetchone()
    return json.loads(row["request"])


def _describe_hit(db: sqlite3.Connection, hit: sqlite3.Row, now: float) -> Message:
    hit_type = _hit_type(db, hit)
    rows = db.execute("SELECT * FROM assignments WHERE hit = ?", (hit["number"],)).fetchall()
    pending = sum(row["submitted"] is None and row["deadline"] > now for row in rows)
    undecided = sum(_status(row, hit_type, now) == "Submitted" for row in rows)
    available = max(0, hit["wanted"] - hit["received"] - pending) if hit["expires"] > now else 0
    (xml,) = db.execute("SELECT xml FROM questions WHERE hit = ?", (hit["number"],)).fetchone()
    return hit_type | {
        "HITId": hit["id"],
        "HITTypeId": hit["type"],
        "HITStatus": "Assignable" if available else "Unassignable" if pending else "Reviewable",
        "CreationTime": hit["created"],
        "Expiration": hit["expires"],
        "Question": xml,
        "RequesterAnnotation": hit["annotation"],
        "MaxAssignments": hit["wanted"],
        "NumberOfAssignmentsAvailable": available,
        "NumberOfAssignmentsPending": pending,
        "NumberOfAssignmentsCompleted": hit["received"] - undecided,
    }


def _status(assignment: sqlite3.Row, hit_type: Message, now: float) -> str | None:
    if assignment["submitted"] is None:
        return None
    due = now >= assignment["submitted"] + hit_type["AutoApprovalDelayInSeconds"]
    return assignment["decision"] or ("Approved" if due else "Submitted")


def _get_hit(db: sqlite3.Connection, request: Message, now: float) -> Message:
    return {"HIT": _describe_hit(db, _find_hit(db, request["HITId"]), now)}


def _window(request: Message) -> tuple[int, int]:
    """The position after which a page starts, and its size."""
    if not re.fullmatch("[0-9]{1,15}", token := request.get("NextToken", "0")):
        raise InputError("NextToken did not come from this market.")
    return int(token), request.get("MaxResults", 10)


def _page(key: str, entries: dict[int, Message], size: int) -> Message:
    more = {"NextToken": str(max(entries))} if len(entries) == size else {}
    return {key: list(entries.values()), "NumResults": len(entries), **more}


def _list_hits(db: sqlite3.Connection, request: Message, now: float) -> Message:
    after, size = _window(request)
    query = "SELECT * FROM hits WHERE number > ? AND NOT deleted ORDER BY number LIMIT ?"
    hits = db.execute(query, (after, size)).fetchall()
    return _page("HITs", {hit["number"]: _describe_hit(db, hit, now) for hit in hits}, size)


def _list_assignments(db: sqlite3.Connection, request: Message, now: float) -> Message:
    hit = _find_hit(db, request["HITId"])
    hit_type, (after, size) = _hit_type(db, hit), _window(request)
    statuses = request.get("AssignmentStatuses") or ("Submitted", "Approved", "Rejected")
    query = "SELECT * FROM assignments WHERE hit = ? AND position > ? ORDER BY position"
    rows = db.execute(query, (hit["number"], after))
    matching = [row for row in rows if _status(row, hit_type, now) in statuses]
    entries = {
        row["position"]: {
            "AssignmentId": row["id"],
            "WorkerId": row["worker"],
            "HITId": hit["id"],
            "AssignmentStatus": _status(row, hit_type, now),
            "AcceptTime": row["accepted"],
            "SubmitTime": row["submitted"],
            "AutoApprovalTime": row["submitted"] + hit_type["AutoApprovalDelayInSeconds"],
            "Answer": write_answers(json.loads(row["answers"])),
        }
        for row in matching[:size]
    }
    return _page("Assignments", entries, size)


def _list_corrected(db: sqlite3.Connection, request: Message, now: float) -> Message:
    query = (
        "SELECT DISTINCT h.id FROM assignments JOIN hits h ON h.number = hit "
        "WHERE corrected AND project = ? AND NOT deleted"
    )
    return {"HITIds": [hit for (hit,) in db.execute(query, (request["Project"],))]}


def _list_blocks(db: sqlite3.Connection, request: Message, now: float) -> Message:
    after, size = _window(request)
    query = (
        "SELECT rowid, id, set_aside FROM workers WHERE blocked AND rowid > ? ORDER BY 1 LIMIT ?"
    )
    entries = {
        number: {"WorkerId": worker, "Reason": SET_ASIDE if set_aside else "Blocked"}
        for number, worker, set_aside in db.execute(query, (after, size))
    }
    # The caller learns here whose votes count again, and withdraws the work that it does not need.
    db.execute("UPDATE hits SET paused = 0 WHERE paused")
    return _page("WorkerBlocks", entries, size)


def _announce_rounds(db: sqlite3.Connection, request: Message, now: float) -> Message:
    until = now + request["LifetimeInSeconds"]
    db.execute(
        "INSERT INTO projects VALUES (?1, ?2, ?3, ?4, NULL) "
        "ON CONFLICT DO UPDATE SET votes = ?2, until = ?3, last_run = ?4",
        (request["Project"], request["VotesToCome"], until, now),
    )
    return {}


def _limit_spending(db: sqlite3.Connection, request: Message, now: float) -> Message:
    db.execute(
        "INSERT INTO projects VALUES (?1, 0, 0, 0, ?2) ON CONFLICT DO UPDATE SET most_cents = ?2",
        (request["Project"], request.get("MostCents")),
    )
    return {"Cents": cost_in_cents(db, request["Project"], now)}


def _decide(db: sqlite3.Connection, request: Message, now: float, decision: str) -> Message:
    row = db.execute(
        "SELECT a.*, h.type FROM assignments a JOIN hits h ON h.number = a.hit "
        "WHERE a.id = ? AND NOT h.deleted",
        (request["AssignmentId"],),
    ).fetchone()
    if row is None:
        raise RequestError("AssignmentDoesNotExist", "There is no such assignment.")
    status = _status(row, _hit_type(db, row), now)
    if status != "Submitted" and not (status == "Rejected" and request.get("OverrideRejection")):
        raise RequestError("InvalidAssignmentState", "The assignment is not awaiting review.")
    db.execute("UPDATE assignments SET decision = ? WHERE id = ?", (decision, row["id"]))
    return {}


def _update_expiration(db: sqlite3.Connection, request: Message, now: float) -> Message:
    hit, moment = _find_hit(db, request["HITId"]), request["ExpireAt"]
    if not isinstance(moment, int | float) or not 0 <= moment <= _LAST_MOMENT:
        raise InputError("ExpireAt must be a time in seconds since 1970.")
    db.execute("UPDATE hits SET expires = ? WHERE number = ?", (moment, hit["number"]))
    if moment <= now < hit["expires"] and hit["received"] < hit["wanted"]:
        db.execute("UPDATE hits SET withdrawn_at = ? WHERE number = ?", (now, hit["number"]))
    return {}


def _delete_hit(db: sqlite3.Connection, request: Message, now: float) -> Message:
    hit = _find_hit(db, request["HITId"])
    state = _describe_hit(db, hit, now)
    if (
        state["HITStatus"] != "Reviewable"
        or state["NumberOfAssignmentsCompleted"] < hit["received"]
    ):
        raise RequestError("InvalidHITState", "Expire the HIT and review its work first.")
    db.execute("UPDATE hits SET deleted = 1 WHERE number = ?", (hit["number"],))
    db.execute("DELETE FROM questions WHERE hit = ?", (hit["number"],))
    free_unanswered(db, hit["number"])
    return {}


_OPERATIONS: dict[str, Callable[[sqlite3.Connection, Message, float], Message]] = {
    "CreateHITType": _create_hit_type,
    "CreateHITWithHITType": _create_hit,
    "GetHIT": _get_hit,
    "ListHITs": _list_hits,
    "ListAssignmentsForHIT": _list_assignments,
    "ApproveAssignment": lambda db, request, now: _decide(db, request, now, "Approved"),
    "RejectAssignment": lambda db, request, now: _decide(db, request, now, "Rejected"),
    "UpdateExpirationForHIT": _update_expiration,
    "DeleteHIT": _delete_hit,
    "ListWorkerBlocks": _list_blocks,
    "ListCorrectedHITs": _list_corrected,
    "AnnounceRounds": _announce_rounds,
    "LimitSpending": _limit_spending,
}
