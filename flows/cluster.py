"""Run work in shards on a Dask cluster, as Prefect tasks. Its workers see private text.

Workers only compute. The store and the ledger are written here, once, so a shard that Dask
repeats after losing a worker cannot be released twice.
"""

import logging
import os
import secrets
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import Context
from pathlib import Path
from typing import Any

import numpy as np

from corpus import CrowdveilError, Encoder, InputError
from corpus.errors import require
from flows import shard_work
from flows.prefect_server import connect
from flows.settings.tables import ComputeSettings

IN_FLIGHT = 2
"""Shards queued for each worker: enough to keep it busy, and few enough to bound memory."""


class Cluster:
    def __init__(self, runner: Any, shard_size: int) -> None:
        from prefect import task
        from prefect.cache_policies import NO_CACHE

        self._runner, self._shard_size = runner, shard_size
        self._task = task(name="shard", cache_policy=NO_CACHE, persist_result=False)(
            shard_work.run_shard
        )

    def apply(self, work: shard_work.Work, tool: Any, texts: Sequence[str]) -> Iterator[Any]:
        """The result for each text, in order, from work that returns a list."""
        size = self._shard_size
        shards = (list(texts[start : start + size]) for start in range(0, len(texts), size))
        for results in self.map(work, tool, shards):
            yield from results

    def map(self, work: shard_work.Work, tool: Any, shards: Iterable[list[str]]) -> Iterator[Any]:
        token, pending = secrets.token_hex(), deque[Any]()
        window = IN_FLIGHT * max(len(self._runner.client.nthreads()), 1)
        for texts in shards:
            shard = shard_work.Shard(work, token, tool, texts)
            # Outside the calling task's context, which Prefect would pickle, open store and all.
            pending.append(Context().run(self._runner.submit, self._task, {"shard": shard}))
            if len(pending) >= window:
                yield _result(pending.popleft())
        while pending:
            yield _result(pending.popleft())


class ShardedEncoder(Encoder):
    """Keeps its cache on this machine, and has the cluster encode what the cache lacks."""

    def __init__(self, name: str, *, cache: Path, cluster: Callable[[], Cluster]) -> None:
        """`cluster` is a function that returns one, so that a full cache starts none."""
        super().__init__(name, cache=cache)
        self._cluster = cluster

    def __reduce__(self) -> tuple[Any, ...]:
        """A rewriter that is sent to a worker takes a plain encoder with it."""
        return Encoder, (self.name,)

    def _embed(self, chunks: list[list[str]], *, alone: bool) -> Iterator[np.ndarray]:
        if chunks:
            work = shard_work.encode_each if alone else shard_work.encode
            yield from self._cluster().map(work, Encoder(self.name), chunks)


@contextmanager
def open_cluster(settings: ComputeSettings, scratch: Path) -> Iterator[Cluster]:
    connect()
    runner_class = require("prefect_dask", extra="dask").DaskTaskRunner
    logging.getLogger("distributed").setLevel(logging.ERROR)
    if settings.dask == "local":
        options = {
            "n_workers": settings.workers or os.cpu_count(),
            "threads_per_worker": 1,
            "host": "127.0.0.1",
            "dashboard_address": None,
            "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
            "local_directory": str(scratch),
            "silence_logs": logging.ERROR,
        }
        runner = runner_class(cluster_kwargs=options)
    else:
        runner = runner_class(address=settings.dask)
    with runner:
        try:
            runner.client.nthreads()
        except (OSError, ValueError):
            raise InputError(
                f"No Dask scheduler answers at {settings.dask}. Start one, or change compute.dask."
            ) from None
        yield Cluster(runner, settings.shard_size)


def _result(future: Any) -> Any:
    outcome = future.result()
    if isinstance(outcome, shard_work.Failed):
        error = InputError if outcome.bad_input else CrowdveilError
        raise error(f"On a Dask worker: {outcome.message}")
    return outcome.value
