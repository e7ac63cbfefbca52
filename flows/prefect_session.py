"""Which Prefect server a flow talks to, and what the client is set to while it does.

A flow uses the server that $PREFECT_API_URL names, with the key of the user's profile, or that of
the flow that called it. Otherwise it uses a private one. An address in a profile or a .env file is
ignored, so that an old login to Prefect Cloud cannot redirect a run. Whatever is changed here is
put back afterwards.
"""

import atexit
import logging
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from typing import Any
from uuid import UUID

from corpus.errors import InputError, Unreachable
from corpus.progress import estimated
from flows.environment_and_telemetry import no_tracking, variables
from flows.prefect_server import PrivateServer

_SECRETIVE = {
    "cloud.enable_orchestration_telemetry": False,
    "logging.to_api.enabled": False,
    "logging.log_prints": False,
    "results.persist_by_default": False,
}
_LOGGERS = ("prefect", "prefect.flow_runs", "prefect.task_runs")
_SECONDS_TO_RECORD = 30

withheld: ContextVar[list[Exception] | None] = ContextVar("withheld", default=None)
"""Where a flow puts the errors that it keeps from Prefect, if its caller is waiting for them."""


class _Connection:
    """Shared by all the threads that run a flow at one time. A private server outlives it."""

    def __init__(self) -> None:
        self._lock, self._users, self._undo = threading.Lock(), 0, ExitStack()
        self._servers: dict[bool, PrivateServer] = {}
        self._context: Any = None
        self.last_task_run: UUID | None = None

    @contextmanager
    def __call__(self, *, scheduler: bool = False) -> Iterator[Any]:
        """Yields the settings context in which to run flows."""
        with self._lock:
            if not self._users:
                with estimated("Starting Prefect", 15), ExitStack() as undo:
                    self._open(undo, scheduler=scheduler)
                    self._undo = undo.pop_all()
            self._users += 1
        try:
            yield self._context.model_copy()
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._undo.close()

    def _open(self, undo: ExitStack, *, scheduler: bool) -> None:
        undo.enter_context(no_tracking())
        in_a_flow = _in_a_flow()
        named = in_a_flow or os.environ.get("PREFECT_API_URL")
        server = None if named else self._private_server(scheduler=scheduler)
        from prefect import flow  # noqa: F401  (this sets up the logging, which is changed below)
        from prefect.context import SettingsContext, get_settings_context
        from prefect.events.worker import EventsWorker

        caller = get_settings_context()
        updates = _SECRETIVE | (_private_settings(server) if server else {})
        settings = caller.settings.copy_with_update(updates)
        self._context = SettingsContext(profile=caller.profile, settings=settings)
        if in_a_flow:
            return
        if "PREFECT_LOGGING_LEVEL" not in os.environ:
            undo.enter_context(_quiet())
        # One worker sends all of a process's events, to the server that it first connected to.
        EventsWorker.drain_all(timeout=_SECONDS_TO_RECORD)
        if server:
            undo.enter_context(_no_proxy_for_loopback())
            undo.callback(self._wait_for_task_runs)
        else:
            with self._context.model_copy():
                _check_access()
        undo.callback(EventsWorker.drain_all, timeout=_SECONDS_TO_RECORD)

    def _private_server(self, *, scheduler: bool) -> PrivateServer:
        if scheduler not in self._servers or not self._servers[scheduler].is_running():
            self._servers[scheduler] = PrivateServer(scheduler=scheduler)
            atexit.register(self._servers[scheduler].stop)
        return self._servers[scheduler]

    def _wait_for_task_runs(self) -> None:
        """The server records them in order, but late, and drops what is left when it stops."""
        import httpx
        from prefect import get_client
        from prefect.exceptions import ObjectNotFound

        last, self.last_task_run = self.last_task_run, None
        deadline = time.monotonic() + _SECONDS_TO_RECORD
        context = self._context.model_copy()
        with suppress(httpx.HTTPError), context, get_client(sync_client=True) as client:
            while last and time.monotonic() < deadline:
                with suppress(ObjectNotFound):
                    if (state := client.read_task_run(last).state) and state.is_final():
                        return
                time.sleep(0.05)


connection = _Connection()


@contextmanager
def connected(*, scheduler: bool = False) -> Iterator[None]:
    """Connect, and if a flow fails in this block, raise the error that it kept from Prefect."""
    failures: list[Exception] = []
    token = withheld.set(failures)
    try:
        with connection(scheduler=scheduler) as context, context:
            yield
        return
    except Exception:
        if not failures:
            raise
    finally:
        withheld.reset(token)
    raise failures[-1]


def _in_a_flow() -> bool:
    context = sys.modules.get("prefect.context")
    return context is not None and context.FlowRunContext.get() is not None


def _private_settings(server: PrivateServer) -> dict[str, Any]:
    return {
        "home": server.home,
        "results.local_storage_path": server.home / "storage",
        "api.url": server.url(),
        "api.auth_string": server.password,
        "api.key": None,
    }


def _check_access() -> None:
    import httpx
    from prefect import get_client

    instead = "or unset PREFECT_API_URL to use a private server."
    try:
        with get_client(sync_client=True) as client:
            client.read_flow_runs(limit=1)
    except httpx.HTTPStatusError as error:
        if (status := error.response.status_code) not in (401, 403):
            raise InputError(
                f"The server in PREFECT_API_URL answered with status {status}. Check the address, "
                f"which for your own server ends in /api, {instead}"
            ) from None
        raise InputError(
            f"The Prefect server in PREFECT_API_URL refused access (status {status}). Set "
            "PREFECT_API_KEY for Prefect Cloud, or PREFECT_API_AUTH_STRING for your own server, in "
            f"the environment or in your Prefect profile; {instead}"
        ) from None
    except httpx.HTTPError:
        raise Unreachable(
            f"No Prefect server answers at the address in PREFECT_API_URL. Start it, {instead}"
        ) from None


@contextmanager
def _quiet() -> Iterator[None]:
    """Keep Prefect's account of each task off the terminal, in child processes too."""
    levels = {name: logging.getLogger(name).level for name in _LOGGERS}
    try:
        for name in levels:
            logging.getLogger(name).setLevel(logging.CRITICAL)
        with variables(PREFECT_LOGGING_LEVEL="CRITICAL"):
            yield
    finally:
        for name, level in levels.items():
            logging.getLogger(name).setLevel(level)


@contextmanager
def _no_proxy_for_loopback() -> Iterator[None]:
    names = ("NO_PROXY", "no_proxy")
    bypass = ",".join(filter(None, ["127.0.0.1", *map(os.environ.get, names)]))
    with variables(**dict.fromkeys(names, bypass)):
        yield
