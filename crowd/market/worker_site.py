"""The pages that workers see."""

import re
import sqlite3

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import PlainTextResponse, RedirectResponse

from corpus.errors import InputError
from crowd.market import work
from crowd.market.keys import same
from crowd.market.standing import HOLD_SECONDS, Standing, standing
from crowd.market.web import Form, Market, State, page

router = APIRouter()
ROLE = "worker"
NOT_INVITED = "You need an invitation link to work here. Ask whoever runs this site for one."
NOT_VALID = "This invitation link is not valid any more. Ask for a new one."
LAPSED = "Sorry: this set is no longer open, so these answers were not counted."
COLLECTED = (
    "The answers that you first sent for this set were saved, and have been collected. "
    "It is too late to change them."
)


def _worker(market: Market, db: sqlite3.Connection, token: str) -> sqlite3.Row | None:
    query = "SELECT * FROM workers WHERE id = ?"
    return db.execute(query, (market.keys.worker_of(token),)).fetchone()


def _visitor(market: Market, db: sqlite3.Connection, request: Request) -> sqlite3.Row | None:
    return _worker(market, db, market.cookie(request, ROLE))


def _signed_in(market: Market, db: sqlite3.Connection, request: Request) -> sqlite3.Row:
    worker = _visitor(market, db, request)
    market.admit_cookie(request, ROLE, worker is not None)
    if worker is None:
        raise HTTPException(403, NOT_INVITED)
    return worker


def _check_invitation(
    market: Market, db: sqlite3.Connection, request: Request, kind: str, token: str
) -> None:
    if not market.admit(request, same(token, market.invitation(db, kind))):
        raise HTTPException(403, NOT_VALID)


def _count_join(market: Market, request: Request) -> None:
    """Over the limit this raises, which undoes the join with its transaction."""
    market.joins.check(request, market.clock())
    market.joins.count(request, market.clock())


def _enter(market: Market, worker: str) -> Response:
    return market.sign_in(ROLE, market.keys.worker_token(worker), "/")


def _standing(market: Market, db: sqlite3.Connection, worker: sqlite3.Row, now: float) -> Standing:
    return standing(db, worker, quota=market.quota, now=now)


@router.get("/join/{token}")
def join_form(market: State, request: Request, token: str) -> Response:
    """Whoever has joined may come back by the link that they have, even once it is replaced."""
    with market.database.transaction() as db:
        if _visitor(market, db, request):
            return RedirectResponse("/", 303)
        _check_invitation(market, db, request, "join", token)
    return page("join", error="")


@router.post("/join/{token}")
def join(market: State, request: Request, token: str, form: Form) -> Response:
    with market.database.transaction() as db:
        if _visitor(market, db, request):
            return RedirectResponse("/", 303)
        _check_invitation(market, db, request, "join", token)
        try:
            worker = work.add_worker(db, form.get("name", ""))
        except InputError as error:
            return page("join", 400, error=error)
        _count_join(market, request)
    return _enter(market, worker)


@router.get("/as/{token}")
def personal_link(market: State, request: Request, token: str) -> Response:
    with market.database.transaction() as db:
        worker = _worker(market, db, token)
    market.admit(request, worker is not None)
    if worker is None:
        raise HTTPException(403, NOT_INVITED)
    return _enter(market, worker["id"])


@router.get("/prolific/{token}")
def from_prolific(market: State, request: Request, token: str) -> Response:
    participant, study = (request.query_params.get(k, "") for k in ("PROLIFIC_PID", "STUDY_ID"))
    study = study if re.fullmatch("[A-Za-z0-9_-]{1,64}", study) else ""  # an unfilled placeholder
    with market.database.transaction() as db:
        known = _visitor(market, db, request)
        if known and known["prolific"] and (known["name"], known["study"]) == (participant, study):
            return RedirectResponse("/", 303)
        _check_invitation(market, db, request, "prolific", token)
        if not market.completion_url:
            raise HTTPException(403, "This study is not open at the moment.")
        if not re.fullmatch("[A-Za-z0-9]{1,64}", participant):
            raise HTTPException(400, "Your Prolific id is missing. Open the study from Prolific.")
        worker, is_new = work.prolific_worker(db, participant, study)
        if is_new:
            _count_join(market, request)
    return _enter(market, worker)


@router.get("/")
def home(market: State, request: Request) -> Response:
    """The set in hand, an offer of one, or no work. Looking takes no work from the pool."""
    with market.database.transaction() as db:
        now, worker = market.clock(), _signed_in(market, db, request)
        state = _standing(market, db, worker, now)
        assignment = work.current(db, worker["id"], now)
        offer = work.payload_of(db, state.hit["number"]) if state.hit else None
    shared = {
        "worker": worker,
        "done": state.done,
        "phase": state.phase,
        "quota": market.quota if worker["prolific"] else None,
        "csrf": market.csrf(request, ROLE),
    }
    if assignment:
        return page("work", 200, assignment=assignment, task=assignment.payload.task, **shared)
    if offer:
        return page("welcome", 200, task=offer.task, **shared)
    if state.phase == "wait":
        return page("wait", 200, minutes=HOLD_SECONDS // 60, **shared)
    earned = worker["prolific"] and state.done
    return page("done", 200, completion_url=market.completion_url if earned else None, **shared)


@router.get("/phase")
def phase(market: State, request: Request) -> Response:
    """What a waiting page asks, to learn whether it is out of date."""
    with market.database.transaction() as db:
        worker = _signed_in(market, db, request)
        return PlainTextResponse(_standing(market, db, worker, market.clock()).phase)


@router.post("/work")
def act(market: State, request: Request, form: Form) -> Response:
    """Hand in the set that the form names, if any; then stop, or take the next."""
    with market.database.transaction() as db:
        now, worker = market.clock(), _signed_in(market, db, request)
        market.check_csrf(request, ROLE, form)
        if "assignment" in form:
            _hand_in(market, db, worker, form, now)
        if "stop" in form:
            work.give_back(db, worker["id"])
        elif hit := _standing(market, db, worker, now).hit:
            work.claim(db, worker, hit, now)
    return RedirectResponse("/", 303)


def _hand_in(
    market: Market, db: sqlite3.Connection, worker: sqlite3.Row, form: dict[str, str], now: float
) -> None:
    if worker["blocked"]:
        raise HTTPException(409, LAPSED)
    try:
        work.submit(db, worker["id"], form["assignment"], form, now)
    except InputError as error:
        raise HTTPException(400, str(error)) from None
    except work.Lapsed:
        raise HTTPException(409, LAPSED) from None
    except work.Collected:
        raise HTTPException(409, COLLECTED) from None
    # A set that was left in another tab can come in on top of a full quota.
    if worker["prolific"] and _standing(market, db, worker, now).done > market.quota:
        raise HTTPException(409, LAPSED)
