"""The owner's page: progress, workers and invitations."""

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from corpus.errors import InputError
from crowd.market import progress, work
from crowd.market.keys import same
from crowd.market.web import Form, Market, State, page

router = APIRouter(prefix="/owner")
ROLE = "owner"


def _check_owner(market: Market, token: str) -> None:
    if not same(token, market.keys.token(ROLE)):
        raise HTTPException(403, "Open the owner's link that `crowdveil market` prints.")


@router.get("/{token}")
def sign_in(market: State, token: str) -> Response:
    _check_owner(market, token)
    return market.sign_in(ROLE, token, "/owner")


@router.get("")
def overview(market: State, request: Request) -> Response:
    _check_owner(market, market.cookie(request, ROLE))
    with market.database.transaction() as db:
        projects, workers = progress.projects(db, market.clock()), progress.workers(db)
    return page(
        "owner",
        projects=projects,
        workers=workers,
        links=market.links(),
        personal={w.id: f"{market.url}/as/{market.keys.worker_token(w.id)}" for w in workers},
        csrf=market.csrf(request, ROLE),
    )


@router.post("")
def act(market: State, request: Request, form: Form) -> Response:
    _check_owner(market, market.cookie(request, ROLE))
    market.check_csrf(request, ROLE, form)
    with market.database.transaction() as db:
        if "block" in form:
            db.execute("UPDATE workers SET blocked = 1 WHERE id = ?", (form["block"],))
            work.give_back(db, form["block"])
        elif "unblock" in form:
            db.execute("UPDATE workers SET blocked = 0 WHERE id = ?", (form["unblock"],))
        elif "replace" in form:
            db.execute("UPDATE invitation SET generation = generation + 1")
        else:
            try:
                work.add_worker(db, form.get("invite", ""))
            except InputError as error:
                raise HTTPException(400, str(error)) from None
    return RedirectResponse("/owner", 303)
