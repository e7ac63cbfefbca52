"""The cookie that keeps a worker, or the owner, signed in."""

from fastapi import Request
from fastapi.responses import RedirectResponse

from crowd.market.state import MarketState

COOKIE_SECONDS = 90 * 86_400


def sign_in(market: MarketState, role: str, token: str, path: str) -> RedirectResponse:
    """Move the token from the address bar into a cookie."""
    response = RedirectResponse(path, 303)
    response.set_cookie(
        _cookie_name(market, role),
        token,
        max_age=COOKIE_SECONDS,
        httponly=True,
        samesite="lax",
        secure=market.url.startswith("https:"),
    )
    return response


def cookie(market: MarketState, request: Request, role: str) -> str:
    return request.cookies.get(_cookie_name(market, role), "")


def admit_cookie(market: MarketState, request: Request, role: str, is_right: bool) -> bool:
    """Those who are signed in are never locked out, and having no cookie is no guess."""
    return is_right or (bool(cookie(market, request, role)) and market.admit(request, False))


def _cookie_name(market: MarketState, role: str) -> str:
    # Browsers share cookies between ports, so two markets on one host need different names.
    return f"{role}-{market.keys.token('cookie')[:8]}"
