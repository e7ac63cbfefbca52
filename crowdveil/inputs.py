"""What a job reads from its owner's files: the records, the task, public texts and controls."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel

from corpus import (
    InputError,
    Record,
    Records,
    load_dataset,
    match_label,
    read_frame,
    read_records,
    read_texts,
)
from corpus.records import find_files
from crowd import Task
from crowdveil.digests import digest_files
from crowdveil.persons import warn_of_lookalikes
from crowdveil.settings import Settings
from crowdveil.store import Store

if TYPE_CHECKING:
    import pandas as pd

    from corpus.datasets import Dataset


_NOT_INPUTS = {"run_dir", "ledger", "vector_cache", "sweep"}


class Inputs:
    """Each part is read when it is first needed."""

    def __init__(self, settings: Settings, frame: "pd.DataFrame | None" = None) -> None:
        self._settings, self._frame = settings, frame

    @property
    def name(self) -> str:
        """How a message names the data."""
        data = self._settings.data
        return str(data.path or data.dataset or "The DataFrame")

    @property
    def source(self) -> str:
        """The data's name in the ledger. It leaves out the folder, which may move."""
        data = self._settings.data
        return data.dataset or (data.path.stem if data.path else "DataFrame")

    @property
    def encoding(self) -> str | None:
        return self._settings.data.encoding

    def read_records(self) -> tuple[Records, str | None]:
        """The private records, and the name of the column that their ids came from."""
        data = self._settings.data
        if self.dataset is not None:
            return Records(self.dataset.crowd, id_column=None), f"{data.dataset} id"
        read = (
            partial(read_records, data.path, encoding=data.encoding)
            if data.path
            else partial(read_frame, self._frame)
        )
        records = read(
            text=data.text_columns,
            id=None if data.id == "id" else data.id,
            gold=data.gold,
            person=data.person,
        )
        warn_of_lookalikes(records)
        return records, records.id_column and records.id_column.strip().casefold()

    @cached_property
    def dataset(self) -> "Dataset | None":
        data = self._settings.data
        return load_dataset(data.dataset, source=data.path) if data.dataset else None

    @cached_property
    def task(self) -> Task:
        if (task := self._settings.task) is not None:
            labels = tuple(task.labels)
            return Task(task.question, labels, task.instructions, task.descriptions, task.examples)
        assert self.dataset is not None
        return Task(self.dataset.question, tuple(self.dataset.labels))

    @property
    def target(self) -> str | None:
        source = self._settings.task or self.dataset
        return source.target if source else None

    @cached_property
    def public(self) -> list[str]:
        """The distinct texts that anyone may see, if there are any."""
        data = self._settings.data
        if self.dataset is not None:
            texts = [record.text for record in (*self.dataset.pretrain, *self.dataset.validation)]
        elif data.public:
            texts = read_texts(data.public, text=data.text_columns, encoding=data.other_encoding)
        else:
            texts = []
        return [text for text in dict.fromkeys(texts) if text.strip()]

    def labelled_public(self) -> Sequence[Record]:
        """The public texts that come with labels, as those of a named data set do."""
        return self.dataset.pretrain if self.dataset else ()

    @cached_property
    def controls(self) -> dict[str, str]:
        """The owner's control questions: public texts, and their right answers."""
        path, encoding = self._settings.crowd.controls, self._settings.data.other_encoding
        rows = read_records(path, gold="label", encoding=encoding) if path else ()
        answers = {}
        for number, row in enumerate(rows, start=1):
            answer = match_label(row.gold or "", self.task.labels)
            if answer is None or not row.text.strip():
                raise InputError(
                    f"{path}, record {number}: a control question needs a text and one of the "
                    f"labels {', '.join(self.task.labels)}."
                )
            answers[row.text] = answer
        return answers

    def frame_rows(self, store: Store) -> "pd.DataFrame | None":
        """The DataFrame's index, and its ids in their own type, if the store has its records."""
        if self._frame is None:
            return None
        records, _ = self.read_records()
        now = {position: (record.id, record.text) for position, record in enumerate(records, 1)}
        if any(
            now.get(stored.position) != (stored.id, stored.text) for stored in store.records.all()
        ):
            return None
        ids = [column for column in self._frame.columns if str(column) == records.id_column]
        return self._frame[ids[:1]].set_axis(["id"][: len(ids)], axis="columns")

    def digests(self) -> list[object]:
        """Values that change with the DataFrame, and with any file that the settings name."""
        files = [file for path in _paths(self._settings) for file in find_files(path)]
        digests: list[object] = [(str(file), digest_files(file)) for file in files]
        if self._frame is not None:
            digests += [(r.id, r.text, r.gold, r.person) for r in self.read_records()[0]]
        return digests


def _paths(value: object) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, list):
        for element in value:
            yield from _paths(element)
    elif isinstance(value, BaseModel):
        for name, field in type(value).model_fields.items():
            if not field.exclude and name not in _NOT_INPUTS:
                yield from _paths(getattr(value, name))
