"""Open a market's folder and serve it."""

import logging
import os
import socket
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import uvicorn

from corpus.errors import InputError
from corpus.loopback import is_loopback
from crowd.market.app import create_app
from crowd.market.database import MarketDatabase
from crowd.market.secret_tokens import Keys
from crowd.market.state import MarketState
from crowd.mturk.request_limits import service_model

logger = logging.getLogger(__name__)

MAX_CONNECTIONS = 900


def serve(
    folder: Path,
    *,
    host: str,
    port: int,
    url: str | None,
    completion_url: str | None,
    quota: int,
    on_ready: Callable[[MarketState], None],
) -> None:
    """Serve until interrupted. `on_ready` is called once connections are accepted."""
    if url is not None:
        _check_url("--url", url, root=True)
    elif host in ("0.0.0.0", "::", ""):
        raise InputError("To listen on every address, give --url: the one that workers will use.")
    if completion_url is not None:
        _check_url("--completion-url", completion_url, root=False)
    service_model()
    with _listen(host, port) as listener:
        name = f"[{host}]" if ":" in host else host
        url = (url or f"http://{name}:{listener.getsockname()[1]}").rstrip("/")
        if not is_loopback(host) and not url.startswith("https:"):
            logger.warning("Without TLS, anyone on the network can read the texts and the links.")
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        with closing(MarketDatabase(folder / "market.sqlite")) as database:
            market = MarketState(database, Keys.load(folder / "key"), url, completion_url, quota)
            on_ready(market)
            web_server(market).run(sockets=[listener])


def web_server(market: MarketState) -> uvicorn.Server:
    config = uvicorn.Config(
        create_app(market),
        access_log=False,  # paths hold invitation tokens
        log_level="warning",
        server_header=False,
        lifespan="off",
        http="h11",  # which bounds the size of a request's headers
        ws="none",
        limit_concurrency=MAX_CONNECTIONS,
        timeout_graceful_shutdown=5,
    )
    return uvicorn.Server(config)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=MAX_CONNECTIONS)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown host"
        raise InputError(
            f"Cannot listen on {host}:{port} ({cause}). Choose another --host or --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _check_url(option: str, url: str, *, root: bool) -> None:
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise InputError(f"{option} must be a whole URL that starts with https:// or http://.")
    if root and (parts.path.strip("/") or parts.query or parts.fragment):
        raise InputError(f"{option} must have no path: the market needs a host name of its own.")
