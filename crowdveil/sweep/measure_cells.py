"""Measure cells with the stages of a real run, doing no work twice.

The work store holds the records, their redactions and the latest draw. Votes are cast in a copy of
it, so that one draw serves every number of votes, and one set of votes every method.
"""

import copy
import random
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple
from functools import cached_property
from importlib.metadata import version
from typing import Any

import aggregation
from crowd import SimulatedBackend, ZeroShotReader
from crowdveil.pipeline import collect, label, publish, release
from crowdveil.report import job_statistics
from crowdveil.settings.all_tables import JobSettings
from crowdveil.settings.crowd.simulated import Simulated
from crowdveil.stage_context import Job
from crowdveil.store.database import Store
from crowdveil.store.row_types import StoredRecord
from crowdveil.store.sweep_results import SweepResults
from crowdveil.sweep.cached_reader import CachedReader
from crowdveil.sweep.grid import WITHOUT_CROWD, Cell

VOTES_NAME = "votes.sqlite"
ZERO_SHOT_RECORDS = 500
MEASURES = ("f1", "precision", "recall", "accuracy")

Result = dict[str, Any]


class CellRunner:
    def __init__(
        self,
        base: Job,
        results: SweepResults,
        cells: Sequence[Cell],
        settings: dict[Cell, JobSettings],
    ) -> None:
        """`base` holds the records and loads what all cells share; its own rewriter goes unused."""
        assert isinstance(base.settings.crowd, Simulated)
        self.base, self._crowd, self._results = base, base.settings.crowd, results
        self._cells, self._settings = cells, settings
        self._task, self._target = base.inputs.task, base.inputs.target
        self.gold = [record for record in base.store.records.all() if record.gold]
        self.examples = self._crowd.examples(base.workplace)
        self._reader_identity = results.hash(repr(self._task), list(map(astuple, self.examples)))
        self._inputs = results.hash(
            version("crowdveil"),
            base.store.get("records"),
            base.inputs.public,
            base.inputs.controls,
            repr(self._task),
            self._target,
            self._reader_identity,
        )
        self._pii: dict[str, str] = {}
        self._turn = threading.Lock()

    def recall(self, cell: Cell) -> Result | None:
        return self._results.recall(self._key(cell))

    def measure(self, number: int) -> None:
        """Cells count from 1. They share the work store, so threads that call this take turns."""
        cell = self._cells[number - 1]
        with self._turn:
            result = self._without_crowd(cell) if cell.system in WITHOUT_CROWD else self._run(cell)
            self._results.keep({self._key(cell): result})

    def _key(self, cell: Cell, *ignored: str) -> str:
        """A hash of all that decides the cell's result, but for its `ignored` settings."""
        if cell.system in WITHOUT_CROWD:
            return self._results.hash(self._inputs, cell.system)
        settings = self._settings[cell]
        if (preset := settings.privacy.pii) not in self._pii:
            self._pii[preset] = Job(settings, self.base.store, self.base.inputs).pii.fingerprint
        values = {
            key: value
            for table in (settings.privacy, settings.crowd, settings.labels)
            for key, value in table.model_dump(mode="json").items()
            if key not in ("reader", "controls", "vector_cache", *ignored)
        }
        return self._results.hash(self._inputs, cell.system, self._pii[preset], values)

    def _run(self, cell: Cell) -> Result:
        self._draw(cell, self._job(cell, self.base.store))
        with self._voted(cell) as job:
            label(job)
            labels = {handle: found.label for handle, found in job.store.labels.by_handle().items()}
            return self._scores(labels, self.gold) | _shown(job)

    def _draw(self, cell: Cell, job: Job) -> None:
        """Leave the cell's draw in the work store."""
        store, key = job.store, self._key(cell, "votes", "max_votes", "method")
        if store.get("drawn") != key:
            store.put("drawn", None)
            store.start_over()
            release(job)
            store.put("drawn", key)

    @contextmanager
    def _voted(self, cell: Cell) -> Iterator[Job]:
        """A copy of the work store, with all the cell's votes in."""
        # A pool's later rounds depend on how the earlier votes were aggregated.
        key = self._key(cell) if cell.rewriter.pooled else self._key(cell, "method")
        path = self.base.store.folder / VOTES_NAME
        with Store(path) as voted:
            if voted.get("voted") != key:
                self.base.store.copy_to(voted)
        with Store(path) as voted:
            job = self._job(cell, voted)
            if voted.get("voted") != key:
                while publish(job):
                    collect(job)
                voted.put("voted", key)
            yield job

    def _job(self, cell: Cell, store: Store) -> Job:
        base, settings, seed = self.base, self._settings[cell], cell.seed or 0
        inputs = copy.copy(base.inputs)
        if cell.system == "random-public":
            size = min(settings.max_texts or 0, len(inputs.public))
            inputs.public = random.Random(seed).sample(inputs.public, size)
        job = Job(settings, store, inputs, executor=base.executor)
        job.offer(base.encoder)
        job.backend = SimulatedBackend(self._task, self._reader, journal=store.path, seed=seed)
        return job

    @cached_property
    def _reader(self) -> CachedReader:
        reader = self._crowd.open_reader(self._task, self.examples)
        return CachedReader(reader, self._reader_identity, self._results)

    def _without_crowd(self, cell: Cell) -> Result:
        records = self.gold
        if cell.system == "constant":
            commonest = Counter(str(record.gold) for record in records).most_common(1)[0][0]
            answers = [self._target or commonest] * len(records)
        else:
            records = random.Random(0).sample(records, min(len(records), ZERO_SHOT_RECORDS))
            identity = self._results.hash(repr(self._task), [])
            reader = CachedReader(ZeroShotReader(self._task), identity, self._results)
            answers = reader.read([record.text for record in records])
        labels = {record.handle: answer for record, answer in zip(records, answers, strict=True)}
        nothing_shown = {"true_epsilon": 0.0, "delta": 0.0, "texts": 0, "unchanged": 0}
        return self._scores(labels, records) | nothing_shown

    def _scores(self, labels: dict[str, str], records: Sequence[StoredRecord]) -> Result:
        gold = {record.handle: record.gold for record in records}
        scores = aggregation.score(labels, gold, target=self._target)
        low, high = scores.intervals["f1"]
        measures = {name: getattr(scores, name) for name in MEASURES}
        return measures | {"records": scores.items, "f1_low": low, "f1_high": high}


def _shown(job: Job) -> Result:
    """What a real run would have published, and under what guarantee."""
    public = job_statistics.published(job.store, job.settings)
    unchanged = job_statistics.private(job.store, job.account).unchanged
    shown: Result = {"texts": public.texts, "unchanged": unchanged}
    if (guarantee := public.guarantee) is None:
        return shown | {"guarantee": "none"}
    kind = f"{guarantee.model}, {guarantee.relation.replace('_', ' or ')} one {guarantee.unit}"
    return shown | {"guarantee": kind, "true_epsilon": guarantee.epsilon, "delta": guarantee.delta}
