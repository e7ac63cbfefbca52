"""Simulated workers, for experiments. Their results rank methods; they do not measure people."""

import hashlib
import random
import sqlite3
from collections.abc import Collection, Iterator
from dataclasses import astuple, dataclass
from decimal import Decimal
from itertools import count, islice
from pathlib import Path

from corpus.label_syntax import Choices
from crowd.interface import Batch, Item, Task, Vote
from crowd.journal import open_journal
from crowd.simulated.readers import Reader

COHORT = 20
SPAMMERS = 4
ACCURACY = (0.85, 0.98)
_SCHEMA = """
CREATE TABLE IF NOT EXISTS crowd_readings (
    item TEXT PRIMARY KEY, grp TEXT NOT NULL, digest TEXT NOT NULL, copy INTEGER NOT NULL,
    label TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS crowd_readings_grp ON crowd_readings (grp);
CREATE INDEX IF NOT EXISTS crowd_readings_digest ON crowd_readings (digest);
CREATE TABLE IF NOT EXISTS crowd_simulated_votes (
    item TEXT NOT NULL, worker TEXT NOT NULL, label TEXT NOT NULL, seconds REAL NOT NULL,
    batch TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS crowd_simulated_votes_item ON crowd_simulated_votes (item);
"""


@dataclass(frozen=True)
class _Worker:
    name: str
    accuracy: float | None  # None: a spammer, who does not read
    habit: str | None  # the label that a spammer always gives; None if they guess
    seconds: float

    def answer(self, reading: str, choices: Choices, rng: random.Random) -> str:
        labels = choices.labels
        if choices.multiple:
            return choices.join(self._ticks(choices.split(reading), labels, rng))
        if self.accuracy is None:
            return self.habit or rng.choice(labels)
        if rng.random() < self.accuracy:
            return reading
        return rng.choice([label for label in labels if label != reading])

    def _ticks(self, read: list[str], labels: tuple[str, ...], rng: random.Random) -> list[str]:
        """A reader overlooks each label, and adds a stray one, as often as they err."""
        if self.accuracy is None:
            return [self.habit] if self.habit else rng.sample(labels, rng.randint(0, 2))
        kept = [label for label in read if rng.random() < self.accuracy]
        return kept if rng.random() < self.accuracy else [*kept, rng.choice(labels)]


class SimulatedBackend:
    """Workers in cohorts of twenty: sixteen follow the reader 85-98% of the time, four spam.

    A vote depends on the seed, the text and the worker, never on an item's random id. Nobody sees
    a text twice or two versions of a record; a group that uses up a cohort gets another.
    """

    def __init__(self, task: Task, reader: Reader, *, journal: Path, seed: int = 0) -> None:
        self._task = task
        self._reader = reader
        self._seed = seed
        self._journal = journal
        self._cohorts: dict[int, list[_Worker]] = {}

    def check(self, batch: Batch) -> None:
        """Simulated workers take any batch."""

    def publish(self, batch: Batch) -> None:
        with open_journal(self._journal, _SCHEMA) as journal, journal:
            done = "SELECT 1 FROM crowd_simulated_votes WHERE batch = ?"
            if journal.execute(done, (batch.name,)).fetchone():
                return
            self._read(journal, batch.items)
            for item in batch.items:
                journal.executemany(
                    "INSERT INTO crowd_simulated_votes VALUES (?, ?, ?, ?, ?)",
                    [
                        (*astuple(vote), batch.name)
                        for vote in self._vote(journal, item, batch.votes)
                    ],
                )

    def collect(self) -> list[Vote]:
        with open_journal(self._journal, _SCHEMA) as journal:
            query = "SELECT item, worker, label, seconds FROM crowd_simulated_votes ORDER BY rowid"
            return [Vote(*row) for row in journal.execute(query)]

    def cancel(self) -> None:
        """Simulated workers answer at once, so no work is ever open."""

    def forget(self, items: Collection[str]) -> None:
        with open_journal(self._journal, _SCHEMA) as journal, journal:
            journal.executemany(
                "UPDATE crowd_readings SET digest = item WHERE item = ?", zip(items)
            )

    def cost(self, batch: Batch) -> Decimal | None:
        return None

    def _read(self, journal: sqlite3.Connection, items: tuple[Item, ...]) -> None:
        known = {item for (item,) in journal.execute("SELECT item FROM crowd_readings")}
        unread = [item for item in items if item.id not in known]
        labels = self._reader.read([item.text for item in unread])
        for item, label in zip(unread, labels, strict=True):
            # Equal texts are separate items, and `copy` keeps them from sharing their mistakes.
            digest = hashlib.sha256(ascii(item.text).encode()).hexdigest()
            journal.execute(
                "INSERT INTO crowd_readings SELECT ?, ?, ?, count(*), ? "
                "FROM crowd_readings WHERE digest = ?",
                (item.id, item.group, digest, label, digest),
            )

    def _vote(self, journal: sqlite3.Connection, item: Item, votes: int) -> Iterator[Vote]:
        versions = journal.execute(
            "SELECT item, digest, copy, label, "
            "(SELECT count(*) FROM crowd_simulated_votes v WHERE v.item = r.item) AS votes "
            "FROM crowd_readings r WHERE grp = ? ORDER BY rowid",
            (item.group,),
        ).fetchall()
        reading = next(version for version in versions if version["item"] == item.id)
        queue = self._queue((versions[0]["digest"], versions[0]["copy"]))
        used = sum(version["votes"] for version in versions)
        for worker in islice(queue, used, used + votes):
            rng = self._rng("vote", reading["digest"], reading["copy"], worker.name)
            label = worker.answer(reading["label"], self._task.choices, rng)
            seconds = round(worker.seconds * rng.lognormvariate(0, 0.3), 1)
            yield Vote(item.id, worker.name, label, seconds)

    def _queue(self, key: tuple[str, int]) -> Iterator[_Worker]:
        for number in count():
            if number not in self._cohorts:
                self._cohorts[number] = self._hire(number)
            yield from self._rng("order", key, number).sample(self._cohorts[number], COHORT)

    def _hire(self, number: int) -> list[_Worker]:
        rng = self._rng("cohort", number)
        workers = []
        for seat, rank in enumerate(rng.sample(range(COHORT), COHORT)):
            name = f"simulated-{number * COHORT + seat + 1:02}"
            if rank < SPAMMERS:
                habit = rng.choice(self._task.labels) if rank % 2 else None
                workers.append(_Worker(name, None, habit, rng.uniform(0.6, 2)))
            else:
                workers.append(_Worker(name, rng.uniform(*ACCURACY), None, rng.uniform(4, 10)))
        return workers

    def _rng(self, *parts: object) -> random.Random:
        # A str seed goes through SHA-512, so it does not vary between processes as hash() does.
        return random.Random(ascii((self._seed, *parts)))
