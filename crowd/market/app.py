"""The web application: the requester's endpoint, and the workers' and the owner's sites."""

import json
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from crowd.market import owner_site, prolific_sign_in, requester_api, worker_sign_in, worker_site
from crowd.market.aws_signature import is_signed
from crowd.market.render_page import page
from crowd.market.request_size_limits import Body
from crowd.market.security_headers import SecurityHeaders
from crowd.market.state import MarketState, State

TARGET = "MTurkRequesterServiceV20170117."


def create_app(market: MarketState) -> FastAPI:
    app = FastAPI(
        openapi_url=None,
        redirect_slashes=False,
        # The environment could otherwise have FastAPI export paths, which hold invitation tokens.
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    app.state.market = market
    app.post("/")(_requester_call)
    app.include_router(worker_sign_in.router)
    app.include_router(prolific_sign_in.router)
    app.include_router(worker_site.router)
    app.include_router(owner_site.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.exception_handler(HTTPException)(_problem)
    app.add_middleware(SecurityHeaders)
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
