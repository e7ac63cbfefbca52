"""Which failures of a Prefect task are tried again, and how soon."""

from typing import Any

RETRY_SECONDS = [1, 5, 20]


class StageFailed(Exception):
    """What Prefect is told of a failure."""


class ServiceUnreachable(StageFailed):
    """A failure that may pass, so the task is tried again."""


def retry_options() -> dict[str, Any]:
    """Keywords for `prefect.task`."""
    return {
        "retries": len(RETRY_SECONDS),
        "retry_delay_seconds": RETRY_SECONDS,
        "retry_condition_fn": _may_pass,
    }


def _may_pass(task: Any, task_run: Any, state: Any) -> bool:
    return isinstance(state.data, ServiceUnreachable)
