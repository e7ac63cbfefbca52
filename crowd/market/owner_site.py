"""The owner's page: progress, workers and invitations."""

import sqlite3

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from corpus.errors import InputError
from crowd.market import assign_hits, owner_statistics
from crowd.market.csrf import check_csrf, csrf_token
from crowd.market.render_page import page
from crowd.market.request_size_limits import Form
from crowd.market.secret_tokens import same
from crowd.market.sign_in_cookie import admit_cookie, cookie, sign_in
from crowd.market.state import MarketState, State
from crowd.market.worker_sign_in import add_worker

router = APIRouter(prefix="/owner")
ROLE = "owner"
NOT_THE_OWNER = "Open the owner's link that `crowdveil market` prints."
VOTES_SET_ASIDE = "This worker's votes are set aside. Reload your page to see what you can do."
_PAUSE_REPLACEMENTS = """
    UPDATE hits SET paused = 1
    WHERE received < wanted AND created >= :set_aside_at AND number IN (
        SELECT later.hit FROM hit_groups later WHERE (grp, item) IN (
            SELECT grp, item FROM assignments JOIN hit_groups USING (hit)
            WHERE worker = :id AND submitted IS NOT NULL
        )
    )
"""


def _check_owner(market: MarketState, request: Request) -> None:
    is_right = same(cookie(market, request, ROLE), market.keys.token(ROLE))
    if not admit_cookie(market, request, ROLE, is_right):
        raise HTTPException(403, NOT_THE_OWNER)


@router.get("/{token}")
def owner_link(market: State, request: Request, token: str) -> Response:
    if not market.admit(request, same(token, market.keys.token(ROLE))):
        raise HTTPException(403, NOT_THE_OWNER)
    return sign_in(market, ROLE, token, "/owner")


@router.get("")
def overview(market: State, request: Request) -> Response:
    _check_owner(market, request)
    with market.database.transaction() as db:
        projects = owner_statistics.projects(db, market.clock())
        workers = owner_statistics.workers(db)
    return page(
        "owner",
        projects=projects,
        workers=workers,
        quota=market.quota,
        links=market.links(),
        personal={w.id: f"{market.url}/as/{market.keys.worker_token(w.id)}" for w in workers},
        csrf=csrf_token(market, request, ROLE),
    )


@router.post("")
def act(market: State, request: Request, form: Form) -> Response:
    _check_owner(market, request)
    check_csrf(market, request, ROLE, form)
    with market.database.transaction() as db:
        if actions := form.keys() & {"block", "unblock", "set-aside", "count", "count-and-unblock"}:
            _moderate(db, action := actions.pop(), form[action], market.clock())
        elif form.get("replace") == "prolific":
            db.execute("UPDATE invitation SET prolific = prolific + 1")
        elif "replace" in form:
            db.execute("UPDATE invitation SET generation = generation + 1")
        else:
            try:
                add_worker(db, form.get("invite", ""))
            except InputError as error:
                raise HTTPException(400, str(error)) from None
    return RedirectResponse("/owner", 303)


def _moderate(db: sqlite3.Connection, action: str, worker_id: str, now: float) -> None:
    """Votes that were set aside count again only by an action that says so."""
    worker = db.execute("SELECT * FROM workers WHERE id = ?", (worker_id,)).fetchone()
    if worker is None:
        raise HTTPException(404, "There is no such worker.")
    if not worker["set_aside"]:
        if action == "set-aside":
            query = "UPDATE workers SET set_aside = 1, set_aside_at = ? WHERE id = ?"
            db.execute(query, (now, worker_id))
    elif action == "unblock":
        raise HTTPException(409, VOTES_SET_ASIDE)
    elif action.startswith("count"):
        db.execute(_PAUSE_REPLACEMENTS, dict(worker))
        db.execute("UPDATE workers SET set_aside = 0 WHERE id = ?", (worker_id,))
    if action != "count":
        is_blocked = not action.endswith("unblock")
        db.execute("UPDATE workers SET blocked = ? WHERE id = ?", (is_blocked, worker_id))
        if is_blocked:
            assign_hits.give_back(db, worker_id)
