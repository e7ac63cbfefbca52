"""The life of a published HIT: keep its answers, pay for them, extend it or withdraw it."""

import secrets
import sqlite3
import time
from datetime import UTC, datetime
from typing import Any

from corpus.label_syntax import Choices
from crowd.hit_pay_time_limit_and_qualifications import DAY, Terms
from crowd.interface import Vote
from crowd.mturk.client import Refused, Service
from crowd.mturk.hit_journal import HitRecords
from crowd.mturk.question_xml import read_answers

_FINISH = "`crowdveil run --finish` closes the job with the votes so far."
GONE = f"no longer exist. Their collected votes are kept, and {_FINISH}"
EXPIRED = f"have expired with votes missing. Raise crowd.lifetime_days, or {_FINISH}"
UNPAID = "have work that could not be approved yet. Check the account's balance, and run again."
BUSY = "are expired but not deleted, since someone is still working. Cancel again later."
UNLISTED = "may have arrived without being listed yet. Cancel again in ten minutes."
LISTING_LAG = 600


def follow(
    service: Service, records: HitRecords, row: sqlite3.Row, *, choices: Choices, terms: Terms
) -> str | None:
    """Bring one HIT up to date. Returns what the owner should know about it, if anything."""
    if row["hit_id"] is None:
        if row["withdrawn"]:
            if not service.is_market and time.time() < (row["sent"] or 0) + LISTING_LAG:
                return UNLISTED
            records.update(row["token"], state="deleted")
        return None
    try:
        if row["withdrawn"]:
            return _withdraw(service, records, row, choices)
        received, paid = settle(service, records, row, choices)
        if not paid:
            return UNPAID
        if received >= row["votes"]:
            records.update(row["token"], state="paid")
            return None
        return _keep_open(service, records, row, terms)
    except Refused as refusal:
        if refusal.code != "hitdoesnotexist":
            raise
        if not row["withdrawn"]:
            return GONE
        records.update(row["token"], state="deleted")
        return None


def settle(
    service: Service, records: HitRecords, row: sqlite3.Row, choices: Choices
) -> tuple[int, bool]:
    """How many assignments the HIT has, and whether all are decided. Stores before it pays."""
    assignments = list(service.pages("ListAssignmentsForHIT", "Assignments", HITId=row["hit_id"]))
    items = records.items(row["token"])
    records.record(
        row["token"],
        {
            vote: assignment["AssignmentStatus"] == "Rejected"
            for assignment in assignments
            for vote in _votes(assignment, items, choices)
        },
    )
    paid = True
    for assignment in assignments:
        if assignment["AssignmentStatus"] == "Submitted":
            try:
                service.call("ApproveAssignment", AssignmentId=assignment["AssignmentId"])
            except Refused as refusal:
                # Decided since it was listed: by auto-approval, or by a call whose reply was lost.
                paid &= refusal.code == "invalidassignmentstate"
    return len({assignment["AssignmentId"] for assignment in assignments}), paid


def _votes(assignment: dict[str, Any], items: list[str], choices: Choices) -> list[Vote]:
    """A vote on each item. Workers can send anything, and what is not a label is an abstention."""
    answers = read_answers(assignment.get("Answer") or "")
    seconds = None
    if "AcceptTime" in assignment and "SubmitTime" in assignment:
        seconds = (assignment["SubmitTime"] - assignment["AcceptTime"]).total_seconds() / len(items)
    return [
        Vote(item, assignment["WorkerId"], choices.read(answers.get(item)), seconds)
        for item in items
    ]


def _keep_open(service: Service, records: HitRecords, row: sqlite3.Row, terms: Terms) -> str | None:
    if row["expires"] > time.time():
        return None
    wanted = row["sent"] + terms.lifetime
    if wanted <= time.time():
        return EXPIRED
    _set_expiry(service, row["hit_id"], wanted)
    records.update(row["token"], expires=wanted)
    return None


def _withdraw(
    service: Service, records: HitRecords, row: sqlite3.Row, choices: Choices
) -> str | None:
    hit = _describe(service, row["hit_id"])
    if hit["HITStatus"] != "Disposed":
        if hit["Expiration"].timestamp() > time.time() - DAY:
            # Far enough back for any clock, and never the same time twice, which MTurk refuses.
            _set_expiry(service, row["hit_id"], time.time() - 2 * DAY - secrets.randbelow(10**6))
            hit = _describe(service, row["hit_id"])
        # The answers are fetched after this look at the HIT, so none can come between and be lost.
        received, paid = settle(service, records, row, choices)
        if not paid:
            return UNPAID
        pending = hit.get("NumberOfAssignmentsPending", 0)
        if hit["HITStatus"] not in ("Reviewable", "Reviewing") or pending:
            if service.is_market:  # where a late answer may have filled a place that is still held
                records.update(row["token"], votes=max(row["votes"], received + pending))
            return BUSY
        try:
            service.call("DeleteHIT", HITId=row["hit_id"])
        except Refused:
            if _describe(service, row["hit_id"])["HITStatus"] != "Disposed":
                raise
    records.update(row["token"], state="deleted")
    return None


def _describe(service: Service, hit_id: str) -> dict[str, Any]:
    return service.call("GetHIT", HITId=hit_id)["HIT"]


def _set_expiry(service: Service, hit_id: str, moment: float) -> None:
    expiry = datetime.fromtimestamp(int(moment), UTC)
    try:
        service.call("UpdateExpirationForHIT", HITId=hit_id, ExpireAt=expiry)
    except Refused:
        # A repeat after a lost reply is refused as already processed; the HIT shows if it was.
        now = time.time()
        if (_describe(service, hit_id)["Expiration"].timestamp() > now) != (moment > now):
            raise
