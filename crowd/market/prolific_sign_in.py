"""How a Prolific participant comes in, by the study's URL."""

import re
import sqlite3

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from crowd.market.assign_hits import give_back
from crowd.market.database import new_id
from crowd.market.render_page import page
from crowd.market.secret_tokens import same
from crowd.market.state import MarketState, State
from crowd.market.wait_or_finish import completion_urls, has_completed, standing
from crowd.market.worker_sign_in import NEW_WORKER, check_invitation, count_join, enter, visitor

router = APIRouter()


def prolific_worker(db: sqlite3.Connection, participant: str, study: str) -> tuple[str, bool]:
    """The participant, whose work from now on counts towards `study`, and whether they are new.

    A link that names no study leaves them in the one that they were in.
    """
    is_new = bool(db.execute(NEW_WORKER, (new_id("A"), participant, True)).rowcount)
    query = "SELECT id, study FROM workers WHERE name = ? AND prolific"
    worker, earlier = db.execute(query, (participant,)).fetchone()
    if study and study != earlier:
        give_back(db, worker)
        db.execute("UPDATE workers SET study = ? WHERE id = ?", (study, worker))
    return worker, is_new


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
        known = visitor(market, db, request)
        if known and known["prolific"] and (known["name"], known["study"]) == (participant, study):
            return RedirectResponse("/", 303)
        if ending := _ending_by_replaced_url(market, db, request, token, (participant, study)):
            return ending
        check_invitation(market, db, request, "prolific", token)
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
            count_join(market, request)
    return enter(market, worker)
