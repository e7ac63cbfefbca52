"""A client for an OpenAI-compatible chat endpoint. What is sent has left the owner's machine.

Errors name the endpoint and the status. They never repeat a server's message, which may quote the
prompt or the key.
"""

import json
import os
import random
import re
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, Self
from urllib.parse import urlsplit

import httpx

from corpus.errors import InputError, Unreachable
from corpus.loopback import is_loopback

KEY_VARIABLE = "CROWDVEIL_LLM_KEY"
_LONGEST_WAIT = 60.0
_LARGEST_REPLY = 4 << 20
_BUSY = (408, 409, 425, 429)
_GATEWAY_GAVE_UP = (502, 504, 524)
_NOT_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)
_ABOUT_THE_PROMPT = re.compile(
    r"content[_ ](filter|policy)|invalid_prompt|context[_ ](length|size|window)|moderation", re.I
)


@dataclass(frozen=True)
class Usage:
    """The tokens that the endpoint says it used."""

    prompt_tokens: int
    completion_tokens: int


@dataclass(frozen=True)
class Reply:
    """`text` is None if the model or its filter refused, or if the prompt was too long for it.

    `usage` is None if the endpoint reported none. `cut_short` means that `max_tokens` ran out.
    """

    text: str | None = field(repr=False)
    usage: Usage | None
    cut_short: bool = False


class _TryAgain(Exception):
    """One attempt failed. If its reply was `lost`, the model may have run and been paid for."""

    def __init__(self, cause: str, *, lost: bool = False, wait: float | None = None) -> None:
        super().__init__(cause)
        self.lost = lost
        self.wait = wait


class ChatClient:
    """One `model` at `endpoint`, such as "http://127.0.0.1:8000/v1". Threads may share a client.

    The key is read from the environment variable `key_variable`; a local server needs none.
    Redirects are never followed. A request is tried `attempts` times, each for `timeout` seconds.
    """

    def __init__(
        self,
        endpoint: str,
        model: str,
        *,
        key_variable: str = KEY_VARIABLE,
        timeout: float = 120,
        attempts: int = 6,
        first_wait: float = 1,
    ) -> None:
        self.endpoint = checked_endpoint(endpoint)
        self.model = model
        if not model.strip():
            raise InputError("model is empty. Name a model that the endpoint serves.")
        if timeout <= 0 or attempts < 1:
            raise InputError("timeout must be above 0, and attempts at least 1.")
        self._key_variable = key_variable
        self._timeout = timeout
        self._attempts = attempts
        self._first_wait = first_wait
        self._local = is_loopback(urlsplit(self.endpoint).hostname or "")
        self._http = httpx.Client(
            timeout=httpx.Timeout(timeout, connect=min(timeout, 10)),
            follow_redirects=False,
            trust_env=not self._local,  # a proxy has no business with this machine's own traffic
        )
        self._lock = threading.Lock()
        self._quiet_until = 0.0
        self._unsupported: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def check_key(self) -> None:
        """Raise InputError if the key cannot be sent safely. Nothing is sent."""
        self._headers()

    def complete(
        self,
        messages: Sequence[Mapping[str, str]],
        *,
        max_tokens: int,
        temperature: float | None = None,
        seed: int | None = None,
        on_lost: Callable[[], None] = lambda: None,
    ) -> Reply:
        """The model's reply to `messages`, each of which has a "role" and a "content".

        Raises Unreachable when the attempts run out, and InputError when trying again cannot help.
        `on_lost` is called after each attempt that may have been billed though no reply came; it
        can raise to stop the next attempt.
        """
        options = {"max_tokens": max_tokens, "temperature": temperature, "seed": seed}
        cause = ""
        for attempt in range(self._attempts):
            time.sleep(max(0, self._quiet_until - time.monotonic()))
            try:
                return self._attempt(messages, options)
            except _TryAgain as failure:
                cause = str(failure)
                if failure.lost:
                    on_lost()
                wait = failure.wait or self._first_wait * 2**attempt * random.uniform(0.5, 1)
                if failure.wait and wait > _LONGEST_WAIT:
                    cause += f"; it asks for a pause of {wait:,.0f} s"
                    break
                if attempt + 1 < self._attempts:
                    self._pause(min(wait, _LONGEST_WAIT))
        raise Unreachable(f"{self.endpoint} did not answer ({cause}). Run again to continue.")

    def _pause(self, seconds: float) -> None:
        """A rate limit is the account's, so every thread waits."""
        with self._lock:
            self._quiet_until = max(self._quiet_until, time.monotonic() + seconds)

    def _attempt(self, messages: Sequence[Mapping[str, str]], options: dict[str, Any]) -> Reply:
        unsupported = set(self._unsupported)
        sent = {k: v for k, v in options.items() if v is not None and k not in unsupported}
        if "max_tokens" in unsupported:
            sent["max_completion_tokens"] = options["max_tokens"]
        body = {"model": self.model, "messages": list(map(dict, messages)), "stream": False}
        response, content = self._post(body | sent)
        if response.is_success:
            return _parse_reply(content)
        error = _parse_error(content)
        # Reasoning models take no temperature, and know the limit on tokens by another name.
        refused = str(error.get("param"))
        if str(error.get("code")).startswith("unsupported") and refused in sent.keys() & options:
            self._unsupported.add(refused)
            return self._attempt(messages, options)
        if response.status_code in (400, 413, 422) and _ABOUT_THE_PROMPT.search(str(error)):
            return Reply(None, Usage(0, 0))
        raise self._failure(response, error)

    def _post(self, body: dict[str, Any]) -> tuple[httpx.Response, bytes]:
        url, deadline = f"{self.endpoint}/chat/completions", time.monotonic() + self._timeout
        request = {"content": json.dumps(body).encode(), "headers": self._headers()}
        try:
            with self._http.stream("POST", url, **request) as response:  # type: ignore[arg-type]
                content = bytearray()
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > _LARGEST_REPLY or time.monotonic() > deadline:
                        raise _TryAgain("its reply did not end", lost=True)
                return response, bytes(content)
        except httpx.RequestError as error:
            raise _TryAgain(type(error).__name__, lost=not isinstance(error, _NOT_SENT)) from None

    def _headers(self) -> dict[str, str]:
        headers = {"Content-Type": "application/json"}
        key = os.environ.get(self._key_variable, "").strip()
        if not key:
            return headers
        if not re.fullmatch(r"[!-~]+", key):
            raise InputError(f"${self._key_variable} holds a space or a character that no key has.")
        if not self._local and not self.endpoint.startswith("https:"):
            raise InputError(
                f"The key in ${self._key_variable} would cross the network unencrypted. "
                "Use an https:// endpoint, or unset the variable if the server needs no key."
            )
        return headers | {"Authorization": f"Bearer {key}"}

    def _failure(self, response: httpx.Response, error: dict[str, Any]) -> Exception:
        status = response.status_code
        if status == 402 or "insufficient_quota" in (error.get("code"), error.get("type")):
            remedy = "The account is out of credit."
        elif status in _BUSY or status >= 500:
            wait = _seconds_until(response.headers.get("Retry-After", ""))
            return _TryAgain(f"status {status}", lost=status in _GATEWAY_GAVE_UP, wait=wait)
        elif status < 400:
            remedy = "That is a redirect, which is never followed. Set endpoint to the final URL."
        elif status in (401, 403):
            remedy = f"Put a key that may use {self.model} in ${self._key_variable}."
        else:
            remedy = f"Check that it serves {self.model}, and whether its URL should end in /v1."
        return InputError(f"{self.endpoint} refused the request (status {status}). {remedy}")


def checked_endpoint(endpoint: str) -> str:
    """The base URL, ready for "/chat/completions". A bad one is not quoted: it may hold a key."""
    base = endpoint.strip().rstrip("/").removesuffix("/chat/completions")
    try:
        parts = urlsplit(base)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        valid = valid and parts.username is None and not re.search(r"[?#\s]", base)
        httpx.URL(base)
    except (ValueError, httpx.InvalidURL):
        valid = False
    if not valid:
        raise InputError(
            "endpoint must be the base URL of an OpenAI-compatible server, such as "
            '"http://127.0.0.1:8000/v1", with no password or query in it. There is no default.'
        )
    return base


def describe_model(endpoint: str, model: str) -> str:
    """A model as a recipient of text, for a page that may be shared: no folder and no URL path."""
    parts = urlsplit(checked_endpoint(endpoint))
    is_path = model.startswith(("/", ".", "~")) or "\\" in model
    name = re.split(r"[/\\]", model.rstrip("/\\"))[-1] if is_path else model
    return f"the language model {name}, and whoever runs {parts.netloc}"


def _parse_reply(content: bytes) -> Reply:
    try:
        body = json.loads(content)
        choice = body["choices"][0]
        text, reason = choice["message"].get("content"), choice.get("finish_reason")
        if isinstance(text, list):
            text = "".join(part["text"] for part in text if part.get("type") == "text")
        refused = choice["message"].get("refusal") or reason == "content_filter"
        # A lone surrogate is valid JSON, but no file or database would take it.
        text = None if refused else (text or "").encode(errors="replace").decode()
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise _TryAgain("its reply was not a chat completion", lost=True) from None
    return Reply(text, _parse_usage(body.get("usage")), cut_short=reason == "length")


def _parse_usage(usage: Any) -> Usage | None:
    match usage:
        case {"prompt_tokens": int(read), "completion_tokens": int(written)}:
            return Usage(read, written) if read > 0 and written >= 0 else None
    return None


def _parse_error(content: bytes) -> dict[str, Any]:
    try:
        body = json.loads(content)
    except (ValueError, RecursionError):
        return {}
    error = body.get("error", body) if isinstance(body, dict) else body
    return error if isinstance(error, dict) else {"message": error}


def _seconds_until(retry_after: str) -> float | None:
    """Retry-After holds either seconds or a date."""
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after):
        return float(retry_after)
    try:
        return max(0, (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds())
    except (ValueError, TypeError):
        return None
