"""The pages that workers see."""

import re
import secrets
import sqlite3
from collections.abc import Callable, Mapping
from functools import partial

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import PlainTextResponse, RedirectResponse

from corpus.errors import InputError
from corpus.sqlite.connection import StorageError
from crowd.market import work
from crowd.market.keys import same
from crowd.market.shortcuts import MOST_KEYS, shortcuts
from crowd.market.standing import HOLD_SECONDS, Standing, has_completed, standing
from crowd.market.web import Form, Market, State, page

router = APIRouter()
ROLE = "worker"
NOT_INVITED = "You need an invitation link to work here. Ask whoever runs this site for one."
NOT_VALID = "This invitation link is not valid any more. Ask for a new one."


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
        if not re.fullmatch("[A-Za-z0-9]{1,64}", participant):
            raise HTTPException(400, "Your Prolific id is missing. Open the study from Prolific.")
        worker, is_new = work.prolific_worker(db, participant, study)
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


def _page(
    market: Market, request: Request, worker: sqlite3.Row, state: Standing
) -> Callable[..., Response]:
    """`page`, with what every page of a worker shows."""
    return partial(
        page,
        worker=worker,
        done=state.done,
        phase=state.phase,
        quota=market.quota if worker["prolific"] else None,
        csrf=market.csrf(request, ROLE),
    )


def _set_page(
    market: Market,
    request: Request,
    assignment: str,
    *,
    sent: Mapping[str, str] | None = None,
    earlier: work.SentElsewhere | None = None,
) -> Response:
    """With `earlier`, the answers that this page has `sent` are shown beside the saved ones."""
    with market.database.transaction() as db:
        now, worker = market.clock(), _signed_in(market, db, request)
        show = _page(market, request, worker, _standing(market, db, worker, now))
        try:
            payload = work.set_of(db, worker["id"], assignment, now)
        except work.Closed as reason:
            return show("closed", 409, reason=reason, assignment=assignment)
    return show(
        "work",
        409 if earlier else 200,
        assignment=assignment,
        task=payload.task,
        items=payload.items,
        keys=shortcuts(payload.task.labels),
        most_keys=MOST_KEYS,
        send=secrets.token_hex(4),
        sent=sent or {},
        earlier=earlier,
    )


@router.get("/")
def home(market: State, request: Request) -> Response:
    """The set in hand, an offer of one, or no work. Looking takes no work from the pool."""
    with market.database.transaction() as db:
        now, worker = market.clock(), _signed_in(market, db, request)
        state = _standing(market, db, worker, now)
        show = _page(market, request, worker, state)
        if state.hit:
            return show("welcome", task=work.payload_of(db, state.hit["number"]).task)
        if state.phase == "wait":
            return show("wait", minutes=HOLD_SECONDS // 60)
        if state.phase == "end":
            urls = _completion_urls(market, db, worker) if has_completed(db, worker) else []
            return show("done", completion_urls=urls)
        assignment = work.in_hand(db, worker["id"], now)
    return _set_page(market, request, assignment or "")


def _completion_urls(market: Market, db: sqlite3.Connection, worker: sqlite3.Row) -> list[str]:
    """That of their study, and the market's own if it may be a correction of that one."""
    studies = dict(db.execute("SELECT id, completion_url FROM studies ORDER BY rowid"))
    own = studies.get(worker["study"])
    is_superseded = own and list(studies)[-1] != worker["study"]
    urls = [own, None if is_superseded else market.completion_url]
    return [url for url in dict.fromkeys(urls) if url]


@router.get("/set/{assignment}")
def unconfirmed_set(market: State, request: Request, assignment: str) -> Response:
    """Where a browser returns if it sent a set and never heard that its last answers were saved."""
    return _set_page(market, request, assignment)


@router.get("/phase")
def phase(market: State, request: Request) -> Response:
    """What a waiting page asks, to learn whether it is out of date."""
    with market.database.transaction() as db:
        worker = _signed_in(market, db, request)
        return PlainTextResponse(_standing(market, db, worker, market.clock()).phase)


@router.post("/work")
def act(market: State, request: Request, form: Form) -> Response:
    """Hand in the set that the form names, if any; then `stop`, `stay`, or take the next."""
    try:
        with market.database.transaction() as db:
            now, worker = market.clock(), _signed_in(market, db, request)
            market.check_csrf(request, ROLE, form)
            show = _page(market, request, worker, _standing(market, db, worker, now))
            is_first = "assignment" in form and work.submit(db, worker, form, now)
            if "stop" in form:
                work.give_back(db, worker["id"])
            state = _standing(market, db, worker, now)
            # A set that was left in another tab can come in on top of a full quota.
            if is_first and worker["prolific"] and state.done > market.quota:
                raise work.Closed(work.LAPSED)
            if state.hit and not form.keys() & {"stop", "stay"}:
                work.claim(db, worker, state.hit, now)
    except StorageError:
        raise  # the market's fault, so the page keeps the answers and tries again
    except InputError as error:
        raise HTTPException(400, str(error)) from None
    except work.Closed as reason:
        return show("closed", 409, reason=reason, assignment=form["assignment"])
    except work.SentElsewhere as earlier:
        return _set_page(market, request, form["assignment"], sent=form, earlier=earlier)
    return RedirectResponse("/", 303)
