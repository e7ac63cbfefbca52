"""The token that shows a form to come from a page that this browser was sent."""

from fastapi import HTTPException, Request

from crowd.market.secret_tokens import same
from crowd.market.sign_in_cookie import cookie
from crowd.market.state import MarketState


def csrf_token(market: MarketState, request: Request, role: str) -> str:
    return market.keys.token("csrf", cookie(market, request, role))


def check_csrf(market: MarketState, request: Request, role: str, form: dict[str, str]) -> None:
    if not same(form.get("csrf", ""), csrf_token(market, request, role)):
        raise HTTPException(403, "This form is out of date. Go back and reload the page.")
