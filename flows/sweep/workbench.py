"""Measure cells with the stages of a real run, doing no work twice.

The work store holds the records, their redactions and the latest draw. Votes are cast in a copy of
it, so that one draw serves every number of votes, and one set of votes every method.
"""

import random
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple
from functools import cached_property
from importlib.metadata import version
from typing import Any

import aggregation
from corpus import InputError
from crowd import SimulatedBackend, ZeroShotReader
from flows.backends import open_reader
from flows.job import Job
from flows.report import summary
from flows.settings.project import Project
from flows.stages.exchange import collect, publish
from flows.stages.label import label
from flows.stages.release import release
from flows.store import Store
from flows.sweep.grid import WITHOUT_CROWD, Cell
from flows.sweep.memory import Memory, RememberingReader

VOTES_NAME = "votes.sqlite"
ZERO_SHOT_RECORDS = 500
NO_SENTENCES = "no sentence survived the noise"
MEASURES = ("f1", "precision", "recall", "accuracy")

Result = dict[str, Any]


class Workbench:
    def __init__(self, base: Job, memory: Memory, projects: dict[Cell, Project]) -> None:
        """`base` holds the records and loads what all cells share; its own settings go unused."""
        self.base, self._memory, self._projects = base, memory, projects
        self.gold = [record for record in base.store.records() if record["gold"]]
        self._inputs = memory.hash(
            version("crowdveil"),
            base.store.get("records"),
            base.public,
            base.controls,
            repr(base.task),
            base.target,
            self._reader_identity,
        )
        self._pii: dict[str, str] = {}

    def recall(self, cell: Cell) -> Result | None:
        return self._memory.recall(self._key(cell))

    def measure(self, cell: Cell) -> None:
        result = self._without_crowd(cell) if cell.system in WITHOUT_CROWD else self._run(cell)
        self._memory.keep({self._key(cell): result})

    def _key(self, cell: Cell, *ignored: str) -> str:
        """A hash of all that decides the cell's result, but for its `ignored` settings."""
        if cell.system in WITHOUT_CROWD:
            return self._memory.hash(self._inputs, cell.system)
        project = self._projects[cell]
        if project.privacy.pii not in self._pii:
            self._pii[project.privacy.pii] = Job(project, self.base.store).pii_fingerprint
        settings = {
            key: value
            for table in (project.privacy, project.crowd, project.labels)
            for key, value in table.model_dump(mode="json").items()
            if key not in ("reader", "controls", "vector_cache", *ignored)
        }
        pii = self._pii[project.privacy.pii]
        return self._memory.hash(self._inputs, cell.system, pii, settings)

    def _run(self, cell: Cell) -> Result:
        drawn = self._job(cell, self.base.store)
        if not self._draw(cell, drawn):
            nothing = _scores({}, _gold_labels(self.gold), drawn.target)
            return nothing | _shown(drawn) | {"note": NO_SENTENCES}
        with self._voted(cell) as job:
            label(job)
            labels = dict(job.store.db.execute("SELECT handle, label FROM labels"))
            return _scores(labels, _gold_labels(self.gold), job.target) | _shown(job)

    def _draw(self, cell: Cell, job: Job) -> bool:
        """Leave the cell's draw in the work store, and say whether it has any text."""
        store, key = job.store, self._key(cell, "votes", "max_votes", "method")
        if store.get("drawn") != key:
            store.put("drawn", None)
            store.start_over()
            try:
                release(job)
            except InputError:
                if not store.releases() or _has_texts(store):
                    raise
            store.put("drawn", key)
        return _has_texts(store)

    @contextmanager
    def _voted(self, cell: Cell) -> Iterator[Job]:
        """A copy of the work store, with all the cell's votes in."""
        # A pool's later rounds depend on how the earlier votes were aggregated.
        key = self._key(cell) if self._projects[cell].privacy.pooled else self._key(cell, "method")
        path = self.base.run_dir / VOTES_NAME
        with Store(path) as copy:
            if copy.get("voted") != key:
                self.base.store.db.backup(copy.db)
        with Store(path) as copy:  # again, since the copy has brought its own hashing key
            job = self._job(cell, copy)
            if copy.get("voted") != key:
                while publish(job):
                    collect(job)
                copy.put("voted", key)
            yield job

    def _job(self, cell: Cell, store: Store) -> Job:
        base, project = self.base, self._projects[cell]
        job = Job(project, store)
        job.dataset, job.public, job.encoder = base.dataset, base.public, base.encoder
        if project.compute.dask:
            job.cluster = base.cluster
        seed = cell.seed or 0
        job.backend = SimulatedBackend(base.task, self._reader, journal=store.path, seed=seed)
        if cell.system == "random-public":
            size = min(project.max_texts or 0, len(base.public))
            job.public = random.Random(seed).sample(base.public, size)
        return job

    @cached_property
    def _reader_identity(self) -> str:
        return self._memory.hash(
            repr(self.base.task), [astuple(row) for row in self.base.reader_rows]
        )

    @cached_property
    def _reader(self) -> RememberingReader:
        reader = open_reader(self.base.project.crowd, self.base.task, self.base.reader_rows)
        return RememberingReader(reader, self._reader_identity, self._memory)

    def _without_crowd(self, cell: Cell) -> Result:
        records, task = self.gold, self.base.task
        if cell.system == "constant":
            commonest = Counter(record["gold"] for record in records).most_common(1)[0][0]
            answers = [self.base.target or commonest] * len(records)
        else:
            records = random.Random(0).sample(records, min(len(records), ZERO_SHOT_RECORDS))
            identity = self._memory.hash(repr(task), [])
            reader = RememberingReader(ZeroShotReader(task), identity, self._memory)
            answers = reader.read([record["text"] for record in records])
        gold = _gold_labels(records)
        scores = _scores(dict(zip(gold, answers, strict=True)), gold, self.base.target)
        return scores | {"true_epsilon": 0.0, "delta": 0.0, "texts": 0, "unchanged": 0}


def _gold_labels(records: list[sqlite3.Row]) -> dict[str, str]:
    return {record["handle"]: record["gold"] for record in records}


def _has_texts(store: Store) -> bool:
    return bool(store.column("SELECT 1 FROM items WHERE release IS NOT NULL LIMIT 1"))


def _scores(labels: dict[str, str], gold: dict[str, str], target: str | None) -> Result:
    scores = aggregation.score(labels, gold, target=target)
    low, high = scores.intervals["f1"]
    measures = {name: getattr(scores, name) for name in MEASURES}
    return measures | {"records": scores.items, "f1_low": low, "f1_high": high}


def _shown(job: Job) -> Result:
    """What a real run would have published, and under what guarantee."""
    public = summary.published(job)
    shown: Result = {"texts": public.texts, "unchanged": summary.private(job).unchanged}
    if (guarantee := public.guarantee) is None:
        return shown | {"guarantee": "none"}
    kind = f"{guarantee.model}, {guarantee.relation.replace('_', ' or ')} one {guarantee.unit}"
    return shown | {"guarantee": kind, "true_epsilon": guarantee.epsilon, "delta": guarantee.delta}
