"""Run work in shards on a Dask cluster, as Prefect tasks. Its workers see private text.

Workers only compute. The store and the ledger are written here, once, so a shard that Dask
repeats after losing a worker cannot be released twice.
"""

import logging
import os
import secrets
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import Context
from functools import cached_property
from pathlib import Path
from typing import Any

from corpus.errors import CrowdveilError, InputError, require
from crowdveil.settings.compute import ComputeSettings
from crowdveil.shards import Work
from flows.prefect_session import connection

IN_FLIGHT = 2
"""Shards queued for each worker: enough to keep it busy, and few enough to bound memory."""


class DaskExecutor:
    """It starts or joins the cluster when the first shard comes, so a full cache starts none."""

    def __init__(self, settings: ComputeSettings, scratch: Path, resources: ExitStack) -> None:
        self.shard_size = settings.shard_size
        self._settings, self._scratch, self._resources = settings, scratch, resources

    def map(self, work: Work, tool: Any, shards: Iterable[list[str]]) -> Iterator[Any]:
        from flows.shard_task import Shard

        token, pending = secrets.token_hex(), deque[Any]()
        for texts in shards:
            window = IN_FLIGHT * max(len(self._runner.client.nthreads()), 1)
            # Outside the calling task's context, which Prefect would pickle, open store and all.
            pending.append(Context().run(self._submit, Shard(work, token, tool, texts)))
            if len(pending) >= window:
                yield _result(pending.popleft())
        while pending:
            yield _result(pending.popleft())

    def _submit(self, shard: Any) -> Any:
        from flows.shard_task import shard_task

        with self._prefect.model_copy():
            return self._runner.submit(shard_task, {"shard": shard})

    @cached_property
    def _runner(self) -> Any:
        self._prefect = self._resources.enter_context(connection())
        runner_class = require("prefect_dask", extra="dask").DaskTaskRunner
        logging.getLogger("distributed").setLevel(logging.ERROR)
        if (address := self._settings.dask) == "local":
            options = {
                "n_workers": self._settings.workers or os.cpu_count(),
                "threads_per_worker": 1,
                "host": "127.0.0.1",
                "dashboard_address": None,
                "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
                "local_directory": str(self._scratch),
                "silence_logs": logging.ERROR,
            }
            runner = self._resources.enter_context(runner_class(cluster_kwargs=options))
        else:
            runner = self._resources.enter_context(runner_class(address=address))
        try:
            runner.client.nthreads()
        except (OSError, ValueError):
            raise InputError(
                f"No Dask scheduler answers at {address}. Start one, or change compute.dask."
            ) from None
        return runner


@contextmanager
def open_executor(settings: ComputeSettings, scratch: Path) -> Iterator[DaskExecutor]:
    with ExitStack() as resources:
        yield DaskExecutor(settings, scratch, resources)


def _result(future: Any) -> Any:
    outcome = future.result()
    if outcome.failure is not None:
        error = InputError if outcome.bad_input else CrowdveilError
        raise error(f"On a Dask worker: {outcome.failure}")
    return outcome.value
