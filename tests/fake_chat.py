"""An OpenAI-compatible chat endpoint on loopback.

`with FakeChat(lambda request: "a reply") as fake` serves at `fake.url`. `answer` gets the request's
JSON and returns a text, a `Raw` response or `HANG_UP`. Whatever is in `fake.script` is used up
first. `fake.requests` and `fake.headers` record what came.
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG_UP = object()


@dataclass
class Raw:
    status: int
    body: object = None
    headers: dict = field(default_factory=dict)


def completion(text, *, finish="stop", usage=(100, 2), **message):
    choice = {"message": {"role": "assistant", "content": text, **message}, "finish_reason": finish}
    counts = usage and {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
    return Raw(200, {"object": "chat.completion", "choices": [choice], "usage": counts})


def failure(status, code=None, *, headers=None, **error):
    return Raw(status, {"error": {"code": code, **error}}, headers or {})


class FakeChat:
    def __init__(self, answer=lambda request: "ok"):
        self.answer = answer
        self.script, self.requests, self.headers = [], [], []
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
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
        if self.path == "/v1/chat/completions":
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
