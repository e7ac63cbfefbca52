"""Keep small linear algebra on one thread."""

from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For a fit of many small steps, as a `with` block or a decorator.

    Such steps are too small to share out, so other threads only spin while they wait. That wastes
    CPU time, and on a busy machine makes the fit several times as slow. The limit reaches only the
    libraries that have been imported by now.
    """
    with threadpool_limits(1, user_api="blas"):
        yield
