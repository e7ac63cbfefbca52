"""The HTTP layer under the `openai` client: what each attempt sends, and whether it is retried.

The client does the retrying. Alone, it would send another service's key, take an error that comes
with status 200 for a reply, and hide the lost attempts that may be billed. The tests in
`tests/corpus/llm/` cover each.
"""

import json
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import httpx2

from corpus.llm.llm_replies import read_reply

_LARGEST_REPLY = 4 << 20
_MAY_HAVE_RUN = (502, 504, 524)  # a gateway gave up, and the model behind it may have gone on
_NOT_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout, httpx2.ProxyError)


@dataclass(frozen=True, repr=False)
class Call:
    """What the attempts of one request share."""

    headers: Mapping[str, str]
    on_lost: Callable[[], None]


CALL: ContextVar[Call] = ContextVar("call")


class Transport(httpx2.Client):
    """Sends the headers of `CALL` and no others.

    The `openai` client adds keys and headers from the OPENAI_* variables, which are meant for
    another service.
    """

    def __init__(self, *, seconds: float, use_proxy: bool) -> None:
        super().__init__(follow_redirects=False, trust_env=use_proxy)
        self._seconds = seconds

    def send(self, request: httpx2.Request, **_: Any) -> httpx2.Response:
        call = CALL.get()
        timeout = httpx2.Timeout(self._seconds, connect=min(self._seconds, 10))
        request = self.build_request(
            "POST", request.url, content=request.content, headers=call.headers, timeout=timeout
        )
        try:
            response, body = self._receive(request)
        except httpx2.RequestError as fault:
            if not isinstance(fault, _NOT_SENT):
                call.on_lost()
            raise
        status, error = _true_status(response.status_code, body)
        if status in _MAY_HAVE_RUN or (response.is_success and status >= 500):
            call.on_lost()
        headers = {name: value for name, value in response.headers.items() if "retry" in name}
        if "insufficient_quota" in str(error):  # OpenAI's 429 for an account with no credit
            status, headers = 402, {}
        elif status == 402 and "retry-after" in headers:  # OpenRouter, until other requests end
            status = 429
        content = json.dumps(body if status < 300 else {"error": error})
        headers["content-type"] = "application/json"
        return httpx2.Response(status, headers=headers, content=content, request=request)

    def _receive(self, request: httpx2.Request) -> tuple[httpx2.Response, Any]:
        """A gateway may send blanks to keep the connection open, so the whole reply is timed."""
        deadline, content = time.monotonic() + self._seconds, bytearray()
        with closing(super().send(request, stream=True)) as response:
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > _LARGEST_REPLY or time.monotonic() > deadline:
                    raise httpx2.ReadTimeout("The reply did not end.", request=request)
        try:
            return response, json.loads(content)
        except (ValueError, RecursionError):
            return response, content.decode(errors="replace")


def _true_status(status: int, body: Any) -> tuple[int, Any]:
    """The status and the error. OpenRouter sends 200 first, and puts a later error in the body."""
    if status >= 300:
        return status, body
    match body:
        case {"error": dict(error)} | {"choices": [{"error": dict(error)}, *_]} if error:
            code = str(error.get("code"))
            return int(code) if code.isdecimal() and 400 <= int(code) < 600 else 502, error
        case {"choices": [{"finish_reason": "error" | "insufficient_system_resource"}, *_]}:
            return 502, None
    try:
        read_reply(body, max_tokens=0)
    except ValueError:
        return 502, None
    return status, None
