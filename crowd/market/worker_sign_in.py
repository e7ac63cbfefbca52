"""How a worker comes in: by the shared link, or by a personal one."""

import sqlite3

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from corpus.errors import InputError
from crowd.market.database import new_id
from crowd.market.render_page import page
from crowd.market.request_size_limits import Form
from crowd.market.secret_tokens import same
from crowd.market.sign_in_cookie import admit_cookie, cookie, sign_in
from crowd.market.state import MarketState, State

router = APIRouter()
ROLE = "worker"
NOT_INVITED = "You need an invitation link to work here. Ask whoever runs this site for one."
NOT_VALID = "This invitation link is not valid any more. Ask for a new one."
MAX_NAME = 64
NEW_WORKER = "INSERT OR IGNORE INTO workers (id, name, prolific) VALUES (?, ?, ?)"


def add_worker(db: sqlite3.Connection, name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME or not name.isprintable():
        raise InputError(f"Please give a name of 1 to {MAX_NAME} ordinary characters.")
    worker = new_id("A")
    if not db.execute(NEW_WORKER, (worker, name, False)).rowcount:
        raise InputError(
            "Someone has that name already. If it is you, go back to the browser you used "
            "before, or ask for your personal link."
        )
    return worker


def _worker(market: MarketState, db: sqlite3.Connection, token: str) -> sqlite3.Row | None:
    query = "SELECT * FROM workers WHERE id = ?"
    return db.execute(query, (market.keys.worker_of(token),)).fetchone()


def visitor(market: MarketState, db: sqlite3.Connection, request: Request) -> sqlite3.Row | None:
    return _worker(market, db, cookie(market, request, ROLE))


def signed_in(market: MarketState, db: sqlite3.Connection, request: Request) -> sqlite3.Row:
    worker = visitor(market, db, request)
    admit_cookie(market, request, ROLE, worker is not None)
    if worker is None:
        raise HTTPException(403, NOT_INVITED)
    return worker


def check_invitation(
    market: MarketState, db: sqlite3.Connection, request: Request, kind: str, token: str
) -> None:
    if not market.admit(request, same(token, market.invitation(db, kind))):
        raise HTTPException(403, NOT_VALID)


def count_join(market: MarketState, request: Request) -> None:
    """Over the limit this raises, which undoes the join with its transaction."""
    market.joins.check(request, market.clock())
    market.joins.count(request, market.clock())


def enter(market: MarketState, worker: str) -> Response:
    return sign_in(market, ROLE, market.keys.worker_token(worker), "/")


@router.get("/join/{token}")
def join_form(market: State, request: Request, token: str) -> Response:
    """Whoever has joined may come back by the link that they have, even once it is replaced."""
    with market.database.transaction() as db:
        if visitor(market, db, request):
            return RedirectResponse("/", 303)
        check_invitation(market, db, request, "join", token)
    return page("join", error="")


@router.post("/join/{token}")
def join(market: State, request: Request, token: str, form: Form) -> Response:
    with market.database.transaction() as db:
        if visitor(market, db, request):
            return RedirectResponse("/", 303)
        check_invitation(market, db, request, "join", token)
        try:
            worker = add_worker(db, form.get("name", ""))
        except InputError as error:
            return page("join", 400, error=error)
        count_join(market, request)
    return enter(market, worker)


@router.get("/as/{token}")
def personal_link(market: State, request: Request, token: str) -> Response:
    with market.database.transaction() as db:
        worker = _worker(market, db, token)
    market.admit(request, worker is not None)
    if worker is None:
        raise HTTPException(403, NOT_INVITED)
    return enter(market, worker["id"])
