"""`backend = "simulated"`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from corpus import read_records
from corpus.errors import InputError
from corpus.records import Record
from crowd import LearntReader, SimulatedBackend, Task, ZeroShotReader
from crowd.simulated.readers import Reader
from crowdveil.settings.crowd.every_backend import Backend, Workplace
from crowdveil.settings_base import ProjectPath


class Simulated(Backend):
    """Simulated workers on this machine, for experiments."""

    name = "simulated"
    leaves_machine = False
    simulated = True
    stands_in = True
    harmless_keys = frozenset({"reader"})

    reader: ProjectPath | None = None

    def open(self, place: Workplace) -> SimulatedBackend:
        reader = self.open_reader(place.task, self.examples(place))
        return SimulatedBackend(place.task, reader, seed=place.seed, journal=place.journal)

    def recipients(self) -> list[str]:
        return ["simulated workers on the owner's machine"]

    def votes_digest(self, run_dir: Path) -> str:
        return ""  # the workers answer at once, so no vote arrives between runs

    def examples(self, place: Workplace) -> Sequence[Record]:
        """The labelled texts from which the workers learn to read; none if they read zero-shot."""
        if self.reader is None:
            return place.examples()
        rows = read_records(self.reader, gold="label", encoding=place.encoding)
        return [replace(row, gold=place.renamed(row.gold or "") or row.gold) for row in rows]

    def open_reader(self, task: Task, examples: Sequence[Record]) -> Reader:
        if not examples:
            return ZeroShotReader(task)
        texts, labels = [], []
        for number, row in enumerate(examples, start=1):
            if not (row.gold or "").strip():
                continue
            label = task.choices.read(row.gold)
            if label is None:
                raise InputError(
                    f"{self.reader or 'The pretraining split'}, record {number}: unknown label. "
                    f"Use {task.choices.expected}."
                )
            texts.append(row.text)
            labels.append(label)
        return LearntReader(texts, labels, task.choices)
