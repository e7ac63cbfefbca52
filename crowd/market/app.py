"""The web application: the requester's endpoint, the two sites, and headers for all of them."""

import json
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from crowd.market import owner_site, requester_api, sign_in, worker_site
from crowd.market.aws_signature import is_signed
from crowd.market.cookies_and_forms import Body, MarketState, State, page

TARGET = "MTurkRequesterServiceV20170117."
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}


def create_app(market: MarketState) -> FastAPI:
    app = FastAPI(
        openapi_url=None,
        redirect_slashes=False,
        # The environment could otherwise have FastAPI export paths, which hold invitation tokens.
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    app.state.market = market
    app.post("/")(_requester_call)
    app.include_router(sign_in.router)
    app.include_router(worker_site.router)
    app.include_router(owner_site.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.exception_handler(HTTPException)(_problem)
    app.add_middleware(_Headers)
    return app


def _requester_call(market: State, request: Request, body: Body) -> Response:
    headers = {name: ",".join(request.headers.getlist(name)) for name in request.headers}
    signed = is_signed(headers, body, market.keys.secret, now=market.clock())
    if not market.admit(request, signed and not request.url.query):
        return _reply({"__type": "InvalidSignatureException", "Message": "Not signed."}, 403)
    try:
        message = json.loads(body)
    except (ValueError, RecursionError):
        message = None
    operation = headers["x-amz-target"].removeprefix(TARGET)
    try:
        with market.database.transaction() as db:
            reply = requester_api.perform(db, operation, message, market.clock())
    except requester_api.RequestError as error:
        failure = {"__type": "RequestError", "Message": str(error), "TurkErrorCode": error.code}
        return _reply(failure, 400)
    if operation == "DeleteHIT":
        market.database.scrub()
    return _reply(reply, 200)


def _reply(message: requester_api.Message, status: int) -> Response:
    return JSONResponse(message, status, media_type="application/x-amz-json-1.1")


async def _problem(request: Request, error: HTTPException) -> Response:
    response = page("problem", error.status_code, message=error.detail)
    response.headers.update(error.headers or {})
    return response


class _Headers:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        await self._app(scope, receive, send_with_headers)
