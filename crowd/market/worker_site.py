"""The pages that workers see."""

import re
import sqlite3

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from corpus.errors import InputError
from crowd.market import work
from crowd.market.keys import same
from crowd.market.web import Form, Market, State, page

router = APIRouter()
ROLE = "worker"
NOT_INVITED = "You need an invitation link to work here. Ask whoever runs this site for one."


def _signed_in(market: Market, db: sqlite3.Connection, token: str) -> sqlite3.Row:
    query = "SELECT * FROM workers WHERE id = ?"
    worker = db.execute(query, (market.keys.worker_of(token),)).fetchone()
    if worker is None:
        raise HTTPException(403, NOT_INVITED)
    return worker


def _check_invitation(market: Market, db: sqlite3.Connection, kind: str, token: str) -> None:
    if not same(token, market.invitation(db, kind)):
        raise HTTPException(403, "This invitation link is not valid any more. Ask for a new one.")


def _enter(market: Market, worker: str) -> Response:
    return market.sign_in(ROLE, market.keys.worker_token(worker), "/")


def _may_take_more(market: Market, db: sqlite3.Connection, worker: sqlite3.Row) -> bool:
    spent = worker["prolific"] and work.texts_done(db, worker["id"]) >= market.quota
    return not (spent or worker["blocked"])


@router.get("/join/{token}")
def join_form(market: State, request: Request, token: str) -> Response:
    with market.database.transaction() as db:
        _check_invitation(market, db, "join", token)
    if market.keys.worker_of(market.cookie(request, ROLE)):
        return RedirectResponse("/", 303)
    return page("join", error="")


@router.post("/join/{token}")
def join(market: State, request: Request, token: str, form: Form) -> Response:
    with market.database.transaction() as db:
        _check_invitation(market, db, "join", token)
        try:
            known = market.keys.worker_of(market.cookie(request, ROLE))
            worker = known or work.add_worker(db, form.get("name", ""))
        except InputError as error:
            return page("join", 400, error=error)
    return _enter(market, worker)


@router.get("/as/{token}")
def personal_link(market: State, token: str) -> Response:
    with market.database.transaction() as db:
        return _enter(market, _signed_in(market, db, token)["id"])


@router.get("/prolific/{token}")
def from_prolific(market: State, request: Request, token: str) -> Response:
    participant = request.query_params.get("PROLIFIC_PID", "")
    with market.database.transaction() as db:
        _check_invitation(market, db, "prolific", token)
        if not market.completion_url:
            raise HTTPException(403, "This study is not open at the moment.")
        if not re.fullmatch("[A-Za-z0-9]{1,64}", participant):
            raise HTTPException(400, "Your Prolific id is missing. Open the study from Prolific.")
        worker = work.prolific_worker(db, participant)
    return _enter(market, worker)


@router.get("/")
def home(market: State, request: Request) -> Response:
    """The set in hand, an offer of one, or goodbye. Looking takes no work from the pool."""
    with market.database.transaction() as db:
        now, worker = market.clock(), _signed_in(market, db, market.cookie(request, ROLE))
        shared = {
            "worker": worker,
            "done": work.texts_done(db, worker["id"]),
            "quota": market.quota if worker["prolific"] else None,
            "csrf": market.csrf(request, ROLE),
        }
        assignment = work.current(db, worker["id"], now)
        offer = None
        if not assignment and _may_take_more(market, db, worker):
            hit = work.next_hit(db, worker["id"], now)
            offer = hit and work.payload_of(db, hit["number"])
    if assignment:
        return page("work", 200, assignment=assignment, task=assignment.payload.task, **shared)
    if offer:
        return page("welcome", 200, task=offer.task, **shared)
    completion_url = market.completion_url if worker["prolific"] else None
    return page("done", 200, completion_url=completion_url, **shared)


@router.post("/work")
def act(market: State, request: Request, form: Form) -> Response:
    """Hand in the set that the form names, if any; then stop, or take the next."""
    with market.database.transaction() as db:
        now, worker = market.clock(), _signed_in(market, db, market.cookie(request, ROLE))
        market.check_csrf(request, ROLE, form)
        if "assignment" in form:
            try:
                if worker["blocked"]:
                    raise work.Lapsed
                work.submit(db, worker["id"], form["assignment"], form, now)
            except InputError as error:
                raise HTTPException(400, str(error)) from None
            except work.Lapsed:
                message = "Sorry: this set is no longer open, so these answers were not counted."
                raise HTTPException(409, message) from None
        if "stop" in form:
            work.give_back(db, worker["id"])
        elif _may_take_more(market, db, worker):
            work.claim(db, worker["id"], now)
    return RedirectResponse("/", 303)
