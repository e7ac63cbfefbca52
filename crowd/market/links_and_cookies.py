"""What every route shares: the market's state, links, cookies and form tokens."""

import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.responses import HTMLResponse, RedirectResponse

from crowd.market.database import MarketDatabase
from crowd.market.rate_limit import Limiter, new_workers, wrong_keys
from crowd.market.secret_tokens import Keys, same
from crowd.render_templates import render

COOKIE_SECONDS = 90 * 86_400
_PROLIFIC_QUERY = "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}"


@dataclass(frozen=True)
class MarketState:
    database: MarketDatabase
    keys: Keys
    url: str  # as workers reach it
    completion_url: str | None = None
    quota: int = 50  # texts for each Prolific participant
    clock: Callable[[], float] = time.time
    joins: Limiter = field(default_factory=new_workers)
    wrong_keys: Limiter = field(default_factory=wrong_keys)

    def invitation(self, db: sqlite3.Connection, kind: str) -> str:
        """The token of the shared link of this kind: "join" or "prolific"."""
        generations = db.execute("SELECT generation AS 'join', prolific FROM invitation").fetchone()
        return self.keys.token(kind, generations[kind])

    def admit(self, request: Request, is_right: bool) -> bool:
        """Return `is_right`, but refuse a network address that has sent too many wrong keys."""
        self.wrong_keys.check(request, self.clock())
        if not is_right:
            self.wrong_keys.count(request, self.clock())
        return is_right

    def admit_cookie(self, request: Request, role: str, is_right: bool) -> bool:
        """Those who are signed in are never locked out, and having no cookie is no guess."""
        return is_right or (bool(self.cookie(request, role)) and self.admit(request, False))

    def links(self) -> dict[str, str]:
        with self.database.transaction() as db:
            links = {
                "owner": f"{self.url}/owner/{self.keys.token('owner')}",
                "join": f"{self.url}/join/{self.invitation(db, 'join')}",
            }
            if self.completion_url:
                study = f"{self.url}/prolific/{self.invitation(db, 'prolific')}"
                links["prolific"] = study + _PROLIFIC_QUERY
        return links

    def cookie(self, request: Request, role: str) -> str:
        return request.cookies.get(self._cookie_name(role), "")

    def sign_in(self, role: str, token: str, path: str) -> RedirectResponse:
        """Move the token from the address bar into a cookie."""
        response = RedirectResponse(path, 303)
        response.set_cookie(
            self._cookie_name(role),
            token,
            max_age=COOKIE_SECONDS,
            httponly=True,
            samesite="lax",
            secure=self.url.startswith("https:"),
        )
        return response

    def csrf(self, request: Request, role: str) -> str:
        return self.keys.token("csrf", self.cookie(request, role))

    def check_csrf(self, request: Request, role: str, form: dict[str, str]) -> None:
        if not same(form.get("csrf", ""), self.csrf(request, role)):
            raise HTTPException(403, "This form is out of date. Go back and reload the page.")

    def _cookie_name(self, role: str) -> str:
        # Browsers share cookies between ports, so two markets on one host need different names.
        return f"{role}-{self.keys.token('cookie')[:8]}"


def page(template: str, status: int = 200, **values: object) -> HTMLResponse:
    return HTMLResponse(render(f"market/{template}.html", **values), status)


async def _market(request: Request) -> MarketState:
    return request.app.state.market


State = Annotated[MarketState, Depends(_market)]
