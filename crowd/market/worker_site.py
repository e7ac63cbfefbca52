"""The pages that workers see once they are signed in."""

import secrets
import sqlite3
from collections.abc import Callable, Mapping
from functools import partial

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import PlainTextResponse, RedirectResponse

from corpus.errors import InputError
from corpus.sqlite.connection import StorageError
from crowd.market import answers, assign_hits
from crowd.market.csrf import check_csrf, csrf_token
from crowd.market.keyboard_shortcuts import MOST_KEYS, shortcuts
from crowd.market.render_page import page
from crowd.market.request_size_limits import Form
from crowd.market.state import MarketState, State
from crowd.market.wait_or_finish import HOLD_SECONDS, Standing, completion_urls, standing
from crowd.market.worker_sign_in import ROLE, signed_in

router = APIRouter()


def _standing(
    market: MarketState, db: sqlite3.Connection, worker: sqlite3.Row, now: float
) -> Standing:
    return standing(db, worker, quota=market.quota, now=now)


def _page(
    market: MarketState, request: Request, worker: sqlite3.Row, state: Standing
) -> Callable[..., Response]:
    """`page`, with what every page of a worker shows."""
    return partial(
        page,
        worker=worker,
        done=state.done,
        phase=state.phase,
        quota=market.quota if worker["prolific"] else None,
        csrf=csrf_token(market, request, ROLE),
    )


def _set_page(
    market: MarketState,
    request: Request,
    assignment: str,
    *,
    sent: Mapping[str, str] | None = None,
    earlier: answers.SentElsewhere | None = None,
) -> Response:
    """The page of a set. With `earlier`, it shows the answers `sent` beside the saved ones."""
    with market.database.transaction() as db:
        now, worker = market.clock(), signed_in(market, db, request)
        show = _page(market, request, worker, _standing(market, db, worker, now))
        try:
            payload = answers.set_of(db, worker["id"], assignment, now)
        except answers.Closed as reason:
            return show("closed", 409, reason=reason, assignment=assignment)
    return show(
        "labelling_page",
        409 if earlier else 200,
        assignment=assignment,
        task=payload.task,
        items=payload.items,
        keys=shortcuts(payload.task.labels, multiple=payload.task.multiple),
        most_keys=MOST_KEYS,
        send=secrets.token_hex(4),
        sent=sent or {},
        earlier=earlier,
        saved={
            item: answers.form_value(answer, payload.task.choices)
            for item, answer in (earlier.answers if earlier else {}).items()
        },
    )


@router.get("/")
def home(market: State, request: Request) -> Response:
    """The set in hand, an offer of one, or no work. Looking takes no work from the pool."""
    with market.database.transaction() as db:
        now, worker = market.clock(), signed_in(market, db, request)
        state = _standing(market, db, worker, now)
        show = _page(market, request, worker, state)
        if state.hit:
            return show("welcome", task=assign_hits.payload_of(db, state.hit["number"]).task)
        if state.phase == "wait":
            return show("wait", minutes=HOLD_SECONDS // 60)
        if state.phase == "end":
            return show("done", completion_urls=completion_urls(db, worker, market.completion_url))
        assignment = assign_hits.in_hand(db, worker["id"], now)
    return _set_page(market, request, assignment or "")


@router.get("/set/{assignment}")
def unconfirmed_set(market: State, request: Request, assignment: str) -> Response:
    """Where a browser returns if it holds answers to a set that are not known to be saved."""
    return _set_page(market, request, assignment)


@router.get("/phase")
def phase(market: State, request: Request) -> Response:
    """What a waiting page asks, to learn whether it is out of date."""
    with market.database.transaction() as db:
        worker = signed_in(market, db, request)
        return PlainTextResponse(_standing(market, db, worker, market.clock()).phase)


@router.post("/work")
def act(market: State, request: Request, form: Form) -> Response:
    """Hand in the set that the form names, if any; then `stop`, `stay`, or take the next."""
    try:
        with market.database.transaction() as db:
            now, worker = market.clock(), signed_in(market, db, request)
            check_csrf(market, request, ROLE, form)
            show = _page(market, request, worker, _standing(market, db, worker, now))
            if "assignment" in form:
                answers.submit(db, worker, form, now)
            if "stop" in form:
                assign_hits.give_back(db, worker["id"])
            state = _standing(market, db, worker, now)
            if state.hit and not form.keys() & {"stop", "stay"}:
                assign_hits.claim(db, worker, state.hit, now)
    except StorageError:
        raise  # the market's fault, so the page keeps the answers and tries again
    except InputError as error:
        raise HTTPException(400, str(error)) from None
    except answers.Closed as reason:
        return show("closed", 409, reason=reason, assignment=form["assignment"])
    except answers.SentElsewhere as earlier:
        return _set_page(market, request, form["assignment"], sent=form, earlier=earlier)
    return RedirectResponse("/", 303)
