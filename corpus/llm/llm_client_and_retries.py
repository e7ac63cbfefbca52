"""One model at one endpoint, through the `openai` client.

Errors name the endpoint and the status. They never repeat a server's message, which may quote the
prompt or the key.
"""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import parse_qsl, urlsplit

from corpus.errors import CrowdveilError, InputError, Unreachable
from corpus.llm.llm_replies import Reply, Usage, read_reply
from corpus.loopback import is_loopback

if TYPE_CHECKING:
    import openai

KEY_VARIABLE = "CROWDVEIL_LLM_KEY"
Messages = Sequence[Mapping[str, str]]

# Providers agree on no codes for these, so their messages are searched.
_FLAGGED = re.compile(r"content[_ ](filter|policy)|invalid_prompt|moderation|flagged", re.I)
_RAN_OUT = re.compile(r"output limit was reached|max_tokens_exceeded", re.I)
_TOO_LONG = re.compile(r"context[_ ](length|size|window)|too[_ ]long|max_\w*tokens", re.I)
_UNSUPPORTED = re.compile(r"unsupported|not supported", re.I)


class Rejected(InputError):
    """The endpoint would not take this request, though it may take another."""


class TooLong(Rejected):
    """The prompt and `max_tokens` are more than the model has room for."""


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
        attempts: int = 8,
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
        self._url = urlsplit(self.endpoint)
        self._local = is_loopback(self._url.hostname or "")
        self._unsupported: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if opened := vars(self).pop("_openai", None):
            opened.close()

    def check_key(self) -> None:
        """Raise InputError if the key cannot be sent safely. Nothing is sent."""
        self._headers()

    def complete(
        self,
        messages: Messages,
        *,
        max_tokens: int,
        temperature: float | None = None,
        on_lost: Callable[[], None] = lambda: None,
    ) -> Reply:
        """The model's reply to `messages`, each of which has a "role" and a "content".

        Raises Unreachable when the attempts run out, and InputError when trying again cannot help.
        `on_lost` is called after each attempt that may have been billed though no reply came; it
        can raise to stop the next attempt.
        """
        import openai

        from corpus.llm.llm_http_statuses import CALL, Call

        CALL.set(Call(self._headers(), on_lost))
        while True:
            limit = "max_completion_tokens" if "max_tokens" in self._unsupported else "max_tokens"
            request: dict[str, Any] = {"model": self.model, "messages": messages, limit: max_tokens}
            if temperature is not None and "temperature" not in self._unsupported:
                request["temperature"] = temperature
            try:
                # Other providers' replies do not all fit the client's own types.
                body = self._openai.post("/chat/completions", body=request, cast_to=object)
                return read_reply(body, max_tokens)
            except openai.APITimeoutError:
                raise self._unreachable(f"within its timeout of {self._timeout:g} s") from None
            except openai.APIConnectionError as error:
                raise self._unreachable(type(error.__cause__).__name__) from None
            except openai.APIStatusError as error:
                status, said = error.status_code, str(error.body)
                pause = error.response.headers.get("retry-after", "")
            if status not in (400, 403, 413, 422):
                raise self._failure(status, pause)
            if _FLAGGED.search(said):
                return Reply(None, Usage(0, 0))
            if _RAN_OUT.search(said):
                return Reply("", None, cut_short=True)
            if (option := _unsupported_option(said)) not in request:
                raise self._rejection(status, said)
            self._unsupported.add(option)

    @cached_property
    def _openai(self) -> "openai.OpenAI":
        import openai  # which takes two seconds

        from corpus.llm.llm_http_statuses import Transport

        return openai.OpenAI(
            base_url=self.endpoint.partition("?")[0],
            default_query=dict(parse_qsl(self._url.query)),
            api_key="sent-by-the-transport",
            max_retries=self._attempts - 1,
            # A proxy has no business with this machine's own traffic.
            http_client=Transport(seconds=self._timeout, use_proxy=not self._local),
        )

    def _headers(self) -> dict[str, str]:
        headers = {"Content-Type": "application/json"}
        key = os.environ.get(self._key_variable, "").strip()
        if not key:
            return headers
        if not re.fullmatch(r"[!-~]+", key):
            raise InputError(f"${self._key_variable} holds a space or a character that no key has.")
        if not self._local and self._url.scheme != "https":
            raise InputError(
                f"The key in ${self._key_variable} would cross the network unencrypted. "
                "Use an https:// endpoint, or unset the variable if the server needs no key."
            )
        if self._url.query:  # Azure's versioned API looks for the key here
            headers["api-key"] = key
        return headers | {"Authorization": f"Bearer {key}"}

    def _unreachable(self, cause: str) -> Unreachable:
        return Unreachable(f"{self.endpoint} did not answer ({cause}). Run again to continue.")

    def _failure(self, status: int, pause: str) -> CrowdveilError:
        if status in (408, 409, 425, 429) or status >= 500:
            asked = f"; it asks for a pause of {pause} s" if pause.isdecimal() else ""
            return self._unreachable(f"status {status}{asked}")
        return InputError(self._refusal(status))

    def _rejection(self, status: int, said: str) -> Rejected:
        if "credit balance" in said:  # Anthropic's 400
            return Rejected(self._refusal(status, like=402))
        if status == 413 or (status != 403 and _TOO_LONG.search(said)):
            return TooLong(self._refusal(status, like=413))
        return Rejected(self._refusal(status))

    def _refusal(self, status: int, *, like: int | None = None) -> str:
        """`like` is the status that says what went wrong, where the endpoint sent another."""
        key = f"Put a key that may use {self.model} in ${self._key_variable}."
        url = f"Check that it serves {self.model}, and whether its URL should end in /v1."
        remedy = {
            401: key,
            402: "The account is out of credit.",
            403: key,
            413: f"The prompt and max_tokens are more than {self.model} has room for.",
        }.get(like or status, url)
        if status < 400:
            remedy = "That is a redirect, which is never followed. Set endpoint to the final URL."
        return f"{self.endpoint} refused the request (status {status}). {remedy}"


def _unsupported_option(said: str) -> str:
    """Models that reason take no temperature, and OpenAI's know `max_tokens` by another name."""
    if "temperature" in said.lower():
        return "temperature"
    return "max_tokens" if "max_tokens" in said and _UNSUPPORTED.search(said) else ""


def checked_endpoint(endpoint: str) -> str:
    """The base URL, with Azure's `?api-version=`. A bad one is not quoted: it may hold a key."""
    address, mark, query = endpoint.strip().partition("?")
    base = address.rstrip("/").removesuffix("/chat/completions")
    try:
        parts = urlsplit(base)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        valid = valid and parts.username is None and base.isprintable()
        valid = valid and not re.search("[# ]", base)
        (parts.hostname or "").encode("idna")  # which raises for a name that no host can have
    except ValueError:
        valid = False
    if not valid or (mark and not re.fullmatch(r"api-version=[\w.-]+", query)):
        raise InputError(
            "endpoint must be the base URL of an OpenAI-compatible server, such as "
            '"http://127.0.0.1:8000/v1", with no password in it, and no query but Azure\'s '
            "api-version. There is no default."
        )
    return base + mark + query


def describe_model(endpoint: str, model: str) -> str:
    """A model as a recipient of text, for a page that may be shared: no folder and no URL path."""
    parts = urlsplit(checked_endpoint(endpoint))
    is_path = model.startswith(("/", ".", "~")) or "\\" in model
    name = re.split(r"[/\\]", model.rstrip("/\\"))[-1] if is_path else model
    return f"the language model {name}, and whoever runs {parts.netloc}"
