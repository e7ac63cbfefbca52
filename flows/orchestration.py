"""The Prefect flow. Prefect gets a path and some flags, and returns a Boolean.

It stores every exception that crosses a task or a flow, and may be another party's server. So a
failure reaches it as a bare `StageFailed`, and the real one is kept in this process.
"""

import logging
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, TypeVar

from flows import pipeline
from flows.failures import describe
from flows.job import Job, open_job
from flows.prefect_server import connect
from flows.settings.load import load_project

connect()

from prefect import flow, task  # noqa: E402  (its settings are read on import)
from prefect.cache_policies import NO_CACHE  # noqa: E402

logger = logging.getLogger(__name__)
T = TypeVar("T")

_failures: ContextVar[list[Exception] | None] = ContextVar("failures", default=None)


class StageFailed(Exception):
    """What Prefect is told of a failure."""


def guarded(name: str, work: Callable[[], T]) -> T:
    """Do the work inside a flow or task, letting no message or traceback of a failure through."""
    try:
        return work()
    except StageFailed:
        raise
    except Exception as error:
        if (failures := _failures.get()) is None:
            logger.error(describe(error))
        else:
            failures.append(error)
    raise StageFailed(f"{name} failed; the cause is on the owner's terminal")


def unguarded(run_flow: Callable[[], T]) -> T:
    """Run a flow, and raise the error that `guarded` kept from Prefect."""
    failures: list[Exception] = []
    token = _failures.set(failures)
    try:
        return run_flow()
    except Exception:
        if not failures:
            raise
    finally:
        _failures.reset(token)
    raise failures[0]


def as_task(stage: Callable[[Job], Any], job: Job) -> Any:
    name = stage.__name__

    @task(name=name, cache_policy=NO_CACHE, persist_result=False, retries=0)
    def run_stage() -> Any:
        return guarded(name, lambda: stage(job))

    return run_stage()


def run_job(project: str, *, finish: bool, confirmed: bool) -> bool:
    with open_job(load_project(project), confirmed=confirmed) as job:
        return (pipeline.finish if finish else pipeline.advance)(job, as_task)


@flow(name="crowdveil-run", persist_result=False, retries=0, log_prints=False)
def run_flow(project: str, finish: bool = False, confirmed: bool = False) -> bool:
    """Advance the job of a project file as far as it can go, and say whether it is done."""
    return guarded("the run", lambda: run_job(project, finish=finish, confirmed=confirmed))
