"""Environment variables that hold for a while, and are then put back."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager


@contextmanager
def variables(**values: str) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in values}
    os.environ.update(values)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


def no_tracking() -> AbstractContextManager[None]:
    """Prefect reports home when it is imported, and when a flow is first defined or run."""
    return variables(DO_NOT_TRACK="1")
