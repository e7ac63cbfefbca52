"""An OpenAI-compatible chat endpoint on loopback.

`with FakeChat(lambda request: "a reply") as fake` serves at `fake.url`. `answer` gets the request's
JSON and returns a text, a `Raw` response or `HANG_UP`. Whatever is in `fake.script` is used up
first. `fake.requests`, `fake.headers` and `fake.paths` record what came.
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import patch

HANG_UP = object()


@dataclass
class Raw:
    status: int
    body: object = None
    headers: dict = field(default_factory=dict)


def completion(text, *, finish="stop", usage=(100, 2), **message):
    choice = {"message": {"role": "assistant", "content": text, **message}, "finish_reason": finish}
    names = ("prompt_tokens", "completion_tokens", "total_tokens")
    counts = usage and dict(zip(names, usage, strict=False))
    return Raw(200, {"object": "chat.completion", "choices": [choice], "usage": counts})


def failure(status, code=None, *, headers=None, **error):
    return Raw(status, {"error": {"code": code, **error}}, headers or {})


def after_thinking(tokens, answer):
    """An `answer` from a model that thinks for so many tokens first, as Ollama serves one."""

    def reply(request):
        room = request["max_tokens"]
        if room <= tokens:
            return completion("1. First I read the request", finish="length", usage=(100, room))
        thought = "1. First I read the request\n2. Then I answer\n</think>\n\n"
        return completion(thought + answer(request), usage=(100, tokens + 2))

    return reply


class FakeChat:
    def __init__(self, answer=lambda request: "ok"):
        self.answer = answer
        self.script, self.requests, self.headers, self.paths = [], [], [], []
        # The client's pauses between attempts, which would add up to half a minute.
        self._no_pauses = patch("openai._base_client.INITIAL_RETRY_DELAY", 0.0001)
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        self._no_pauses.start()
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._no_pauses.stop()
        self._server.shutdown()
        self._server.server_close()

    def respond(self, request, headers):
        with self._lock:
            self.requests.append(request)
            self.headers.append(headers)
            answer = self.script.pop(0) if self.script else self.answer
        answer = answer(request) if callable(answer) else answer
        return completion(answer) if isinstance(answer, str) else answer


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = Raw(404)
        self.server.fake.paths.append(self.path)
        if self.path.partition("?")[0] == "/v1/chat/completions":
            answer = self.server.fake.respond(request, dict(self.headers))
        if answer is HANG_UP:
            return
        body = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        with suppress(ConnectionError):  # the client may have given up
            self.send_response(answer.status)
            for name, value in {"Content-Length": len(body), **answer.headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass
