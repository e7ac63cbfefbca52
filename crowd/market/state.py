"""What every route shares: the market's state, its links, and the count of wrong keys."""

import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, Request

from crowd.market.database import MarketDatabase
from crowd.market.rate_limit import Limiter, new_workers, wrong_keys
from crowd.market.secret_tokens import Keys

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


async def _market(request: Request) -> MarketState:
    return request.app.state.market


State = Annotated[MarketState, Depends(_market)]
