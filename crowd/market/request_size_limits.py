"""A request's body or form, if it is not too large, too slow or from another site."""

import asyncio
from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import Depends, HTTPException, Request
from starlette.requests import ClientDisconnect

MAX_REQUEST_BYTES = 512 * 1024
MAX_FORM_BYTES = 16 * 1024
BODY_SECONDS = 30


async def _read(request: Request, limit: int) -> bytes:
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > limit:
                    raise HTTPException(413, "The request is too large.")
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, "The request did not arrive in time.") from None
    return bytes(body)


async def _body(request: Request) -> bytes:
    return await _read(request, MAX_REQUEST_BYTES)


async def _form(request: Request) -> dict[str, str]:
    if request.headers.get("sec-fetch-site", "same-origin") not in ("same-origin", "none"):
        raise HTTPException(403, "This form was sent from another site.")
    return dict(parse_qsl((await _read(request, MAX_FORM_BYTES)).decode(errors="replace")))


Body = Annotated[bytes, Depends(_body)]
Form = Annotated[dict[str, str], Depends(_form)]
