"""Flows and tasks that tell Prefect nothing private.

Prefect stores every exception that crosses a task or a flow, and may be another party's server. So
a failure reaches it as a bare `StageFailed`, and the real one is kept in this process. Results are
neither persisted nor cached, and no log is uploaded.
"""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import wraps
from typing import Any

from corpus.errors import Unreachable
from crowdveil.unexpected_errors import describe
from flows.environment_and_telemetry import no_tracking
from flows.prefect_session import connection, withheld
from flows.task_retries import ServiceUnreachable, StageFailed, retry_options

with no_tracking():
    from prefect import flow, task
    from prefect.cache_policies import NO_CACHE
    from prefect.settings import PREFECT_LOGGING_TO_API_ENABLED, temporary_settings

logger = logging.getLogger(__name__)

Function = Callable[..., Any]


def private_flow(name: str, **options: Any) -> Callable[[Function], Any]:
    def define(function: Function) -> Any:
        with no_tracking():
            decorate = flow(name=name, persist_result=False, retries=0, log_prints=False, **options)
            return decorate(_guarded(name, function))

    return define


def private_task(function: Function, **options: Any) -> Any:
    """A task that is tried again only if it could not reach a service."""
    return task(
        _guarded(function.__name__, function),
        cache_policy=NO_CACHE,
        persist_result=False,
        log_prints=False,
        on_completion=[_note_end],
        on_failure=[_note_end],
        **retry_options(),
        **options,
    )


def _guarded(name: str, function: Function) -> Function:
    @wraps(function)
    def guarded(*arguments: Any, **keywords: Any) -> Any:
        with _no_log_upload():
            try:
                return function(*arguments, **keywords)
            except StageFailed:
                raise
            except Exception as error:
                _keep(error)
                kind = ServiceUnreachable if isinstance(error, Unreachable) else StageFailed
        # Raised out here, it has no link to the real error, which Prefect would follow.
        raise kind(f"{name} failed; the cause is on the owner's terminal")

    return guarded


def _no_log_upload() -> AbstractContextManager[Any]:
    """A deployment may have it on, and a warning can tell what kinds of record there are."""
    return temporary_settings({PREFECT_LOGGING_TO_API_ENABLED: False})


def _keep(error: Exception) -> None:
    """Apart from `guarded`, which Prefect pickles with its globals to run it in a child process."""
    if (failures := withheld.get()) is None:
        logger.error(describe(error))
    else:
        failures.append(error)


def _note_end(task: Any, task_run: Any, state: Any) -> None:
    connection.last_task_run = task_run.id
