"""The owner's page: progress, workers and invitations."""

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from corpus.errors import InputError
from crowd.market import progress, work
from crowd.market.keys import same
from crowd.market.web import Form, Market, State, page

router = APIRouter(prefix="/owner")
ROLE = "owner"
NOT_THE_OWNER = "Open the owner's link that `crowdveil market` prints."
_ACCESS = {
    "block": "blocked = 1, set_aside = 0",
    "set-aside": "blocked = 1, set_aside = 1",
    "unblock": "blocked = 0, set_aside = 0",
}


def _check_owner(market: Market, request: Request) -> None:
    is_right = same(market.cookie(request, ROLE), market.keys.token(ROLE))
    if not market.admit_cookie(request, ROLE, is_right):
        raise HTTPException(403, NOT_THE_OWNER)


@router.get("/{token}")
def sign_in(market: State, request: Request, token: str) -> Response:
    if not market.admit(request, same(token, market.keys.token(ROLE))):
        raise HTTPException(403, NOT_THE_OWNER)
    return market.sign_in(ROLE, token, "/owner")


@router.get("")
def overview(market: State, request: Request) -> Response:
    _check_owner(market, request)
    with market.database.transaction() as db:
        projects, workers = progress.projects(db, market.clock()), progress.workers(db)
    return page(
        "owner",
        projects=projects,
        workers=workers,
        quota=market.quota,
        links=market.links(),
        personal={w.id: f"{market.url}/as/{market.keys.worker_token(w.id)}" for w in workers},
        csrf=market.csrf(request, ROLE),
    )


@router.post("")
def act(market: State, request: Request, form: Form) -> Response:
    _check_owner(market, request)
    market.check_csrf(request, ROLE, form)
    with market.database.transaction() as db:
        if action := next((name for name in _ACCESS if name in form), None):
            db.execute(f"UPDATE workers SET {_ACCESS[action]} WHERE id = ?", (form[action],))
            if action != "unblock":
                work.give_back(db, form[action])
        elif form.get("replace") == "prolific":
            db.execute("UPDATE invitation SET prolific = prolific + 1")
        elif "replace" in form:
            db.execute("UPDATE invitation SET generation = generation + 1")
        else:
            try:
                work.add_worker(db, form.get("invite", ""))
            except InputError as error:
                raise HTTPException(400, str(error)) from None
    return RedirectResponse("/owner", 303)
