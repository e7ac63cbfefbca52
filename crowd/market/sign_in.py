"""How a worker comes in: by the shared link, by a personal one, or from Prolific."""

import re
import sqlite3

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from corpus.errors import InputError
from crowd.market.assign_hits import give_back
from crowd.market.cookies_and_forms import Form, MarketState, State, page
from crowd.market.database import new_id
from crowd.market.secret_tokens import same
from crowd.market.wait_or_finish import completion_urls, has_completed, standing

router = APIRouter()
ROLE = "worker"
NOT_INVITED = "You need an invitation link to work here. Ask whoever runs this site for one."
NOT_VALID = "This invitation link is not valid any more. Ask for a new one."
MAX_NAME = 64
_NEW_WORKER = "INSERT OR IGNORE INTO workers (id, name, prolific) VALUES (?, ?, ?)"


def add_worker(db: sqlite3.Connection, name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME or not name.isprintable():
        raise InputError(f"Please give a name of 1 to {MAX_NAME} ordinary characters.")
    worker = new_id("A")
    if not db.execute(_NEW_WORKER, (worker, name, False)).rowcount:
        raise InputError(
            "Someone has that name already. If it is you, go back to the browser you used "
            "before, or ask for your personal link."
        )
    return worker


def prolific_worker(db: sqlite3.Connection, participant: str, study: str) -> tuple[str, bool]:
    """The participant, whose work from now on counts towards `study`, and whether they are new.

    A link that names no study leaves them in the one that they were in.
    """
    is_new = bool(db.execute(_NEW_WORKER, (new_id("A"), participant, True)).rowcount)
    query = "SELECT id, study FROM workers WHERE name = ? AND prolific"
    worker, earlier = db.execute(query, (participant,)).fetchone()
    if study and study != earlier:
        give_back(db, worker)
        db.execute("UPDATE workers SET study = ? WHERE id = ?", (study, worker))
    return worker, is_new


def _worker(market: MarketState, db: sqlite3.Connection, token: str) -> sqlite3.Row | None:
    query = "SELECT * FROM workers WHERE id = ?"
    return db.execute(query, (market.keys.worker_of(token),)).fetchone()


def _visitor(market: MarketState, db: sqlite3.Connection, request: Request) -> sqlite3.Row | None:
    return _worker(market, db, market.cookie(request, ROLE))


def signed_in(market: MarketState, db: sqlite3.Connection, request: Request) -> sqlite3.Row:
    worker = _visitor(market, db, request)
    market.admit_cookie(request, ROLE, worker is not None)
    if worker is None:
        raise HTTPException(403, NOT_INVITED)
    return worker


def _check_invitation(
    market: MarketState, db: sqlite3.Connection, request: Request, kind: str, token: str
) -> None:
    if not market.admit(request, same(token, market.invitation(db, kind))):
        raise HTTPException(403, NOT_VALID)


def _count_join(market: MarketState, request: Request) -> None:
    """Over the limit this raises, which undoes the join with its transaction."""
    market.joins.check(request, market.clock())
    market.joins.count(request, market.clock())


def _enter(market: MarketState, worker: str) -> Response:
    return market.sign_in(ROLE, market.keys.worker_token(worker), "/")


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
            worker = add_worker(db, form.get("name", ""))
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


def _ending_by_replaced_url(
    market: MarketState, db: sqlite3.Connection, request: Request, token: str, who: tuple[str, str]
) -> Response | None:
    """A study URL that was replaced still gives its completion link to whoever has earned it.

    It signs nobody in, since it may have been replaced for having leaked.
    """
    market.wrong_keys.check(request, market.clock())
    (present,) = db.execute("SELECT prolific FROM invitation").fetchone()
    if not any(same(token, market.keys.token("prolific", old)) for old in range(1, present)):
        return None
    query = "SELECT * FROM workers WHERE prolific AND name = ? AND ? IN ('', study)"
    if (worker := db.execute(query, who).fetchone()) is None:
        return None
    state = standing(db, worker, quota=market.quota, now=market.clock())
    urls = completion_urls(db, worker, market.completion_url)
    shown = {"done": state.done, "phase": state.phase, "quota": market.quota}
    return page("done", 200, worker=worker, completion_urls=urls, **shown) if urls else None


@router.get("/prolific/{token}")
def from_prolific(market: State, request: Request, token: str) -> Response:
    participant, study = (request.query_params.get(k, "") for k in ("PROLIFIC_PID", "STUDY_ID"))
    study = study if re.fullmatch("[A-Za-z0-9_-]{1,64}", study) else ""  # an unfilled placeholder
    with market.database.transaction() as db:
        known = _visitor(market, db, request)
        if known and known["prolific"] and (known["name"], known["study"]) == (participant, study):
            return RedirectResponse("/", 303)
        if ending := _ending_by_replaced_url(market, db, request, token, (participant, study)):
            return ending
        _check_invitation(market, db, request, "prolific", token)
        if not re.fullmatch("[A-Za-z0-9]{1,64}", participant):
            raise HTTPException(400, "Your Prolific id is missing. Open the study from Prolific.")
        worker, is_new = prolific_worker(db, participant, study)
        entered = db.execute("SELECT * FROM workers WHERE id = ?", (worker,)).fetchone()
        if not has_completed(db, entered):
            if not market.completion_url:
                raise HTTPException(403, "This study is not open at the moment.")
            # The market may be restarted for another study, which has another completion code.
            db.execute(
                "REPLACE INTO studies VALUES (?, ?)", (entered["study"], market.completion_url)
            )
        if is_new:
            _count_join(market, request)
    return _enter(market, worker)
