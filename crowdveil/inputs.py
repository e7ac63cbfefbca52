"""What a job reads from its owner's files: the records, the task, public texts and controls."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import fields
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel

from corpus import load_dataset, read_records
from corpus.columns.guess_person import PersonColumn, person_columns
from corpus.columns.names import fold
from corpus.errors import InputError
from corpus.records import Record, Records, read_frame, read_texts
from corpus.tables.dataframes import frame_table
from corpus.tables.globs_and_gzip import find_files
from corpus.tables.table import Table, open_table
from crowd import Task
from crowdveil.file_digests import digest_files
from crowdveil.gold_and_known_labels import is_gap, read_labels
from crowdveil.settings.all_tables import JobSettings
from crowdveil.store.database import Store
from crowdveil.store.label_history import Edition, LabelHistory
from crowdveil.store.ledger.text_fingerprints import is_telling
from dprewrite.label_topics_and_rest import topic

if TYPE_CHECKING:
    import pandas as pd

    from corpus.paper_datasets import Dataset


_NOT_INPUTS = {"run_dir", "ledger", "vector_cache", "sweep"}


class Inputs:
    """Each part is read when it is first needed."""

    def __init__(self, settings: JobSettings, frame: "pd.DataFrame | None" = None) -> None:
        self._settings, self._frame = settings, frame
        self.encoding = settings.data.encoding
        """The data's encoding: as it is named, or else as it was found at the first reading."""
        self.as_written: dict[str, str] = {}
        """By id, the texts that lost an apostrophe at the last reading. See `Records`."""
        self.editions: Sequence[Edition] | None = None
        """The sets of labels that the job has had, once they have been reconciled."""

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

    def keep_encoding(self, store: Store | None) -> None:
        """Once texts are drawn, a later record may not change how the others are decoded."""
        if self._settings.data.encoding is None and store and store.releases.all():
            # A store that names none read every file that was not Unicode as Windows-1252.
            self.encoding = store.encoding or "cp1252"

    def read_records(self) -> tuple[Records, str | None]:
        """The private records, and the name of the column that their ids came from."""
        data = self._settings.data
        if self.dataset is not None:
            return Records(self.dataset.crowd, id_column=None), f"{data.dataset} id"
        read = (
            partial(read_records, data.path, encoding=self.encoding, separator=data.separator)
            if data.path
            else partial(read_frame, self._frame)
        )
        records = read(
            text=data.text_columns,
            id=None if data.id == "id" else data.id,
            gold=data.gold,
            person=data.person,
            known=data.known,
        )
        self.encoding, self.as_written = self.encoding or records.encoding, records.as_written
        return records, records.id_column and records.id_column.strip().casefold()

    def unnamed_persons(self) -> PersonColumn | None:
        """A column that seems to give one person several records, if `person` is not written."""
        data = self._settings.data
        if data.dataset or "person" in self._settings.tables["data"]:
            return None
        besides = [*data.text_columns, data.id, data.gold, data.known]
        found = person_columns(self._tables(), besides=besides, labels=self.task.labels)
        return next((column for column in found if column.most_records > 1), None)

    @cached_property
    def other_texts(self) -> set[str]:
        """The telling cells outside the text's columns, such as the text before it was cleaned."""
        data, texts = self._settings.data, set[str]()
        own = set(map(fold, filter(None, (*data.text_columns, data.known))))
        with suppress(InputError):  # `forget` and the reports also work once the data is gone
            for table in () if data.dataset else self._tables():
                names = [n for n in table.columns if fold(n) not in own and n not in table.repeated]
                cells = (row.text(name) for row in (table if names else ()) for name in names)
                texts.update(filter(is_telling, cells))
        return texts

    def _tables(self) -> list[Table]:
        data = self._settings.data
        expect = [*data.text_columns, "from"]  # an email has only the columns asked for
        return [
            open_table(file, expect=expect, encoding=self.encoding, separator=data.separator)
            for file in (find_files(data.path) if data.path else ())
        ] or [frame_table(self._frame, expect=data.text_columns)]

    @cached_property
    def dataset(self) -> "Dataset | None":
        data = self._settings.data
        return load_dataset(data.dataset, source=data.path) if data.dataset else None

    @cached_property
    def task(self) -> Task:
        if (task := self._settings.task) is not None:
            return Task(**task.model_dump(include={field.name for field in fields(Task)}))
        assert self.dataset is not None
        return Task(self.dataset.question, tuple(self.dataset.labels))

    @property
    def label_history(self) -> LabelHistory:
        return self.history_of(self.editions or [Edition(self.task.labels)])

    def history_of(self, editions: Sequence[Edition]) -> LabelHistory:
        task, table = self.task, self._settings.task
        catch_alls = [label for label in task.labels if topic(task, label) is None]
        return LabelHistory(editions, task.multiple, catch_alls, table.successors if table else {})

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
        for number, row in enumerate(rows, start=1):
            if not row.text.strip() or (is_gap(row.gold) and not self.task.choices.read(row.gold)):
                raise InputError(
                    f"{path}, record {number}: a control question needs a text, and as its label "
                    f"{self.task.choices.expected}."
                )
        answers = read_labels(
            [row.gold for row in rows],
            self.label_history,
            "control",
            lambda row: f"{path}, record {row + 1}",
        )
        return {row.text: answer for row, answer in zip(rows, answers, strict=True) if answer}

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
        files = [file for path in input_paths(self._settings) for file in find_files(path)]
        digests: list[object] = [(str(file), digest_files(file)) for file in files]
        if self._frame is not None:
            digests += [(r.id, r.text, r.gold, r.person, r.known) for r in self.read_records()[0]]
        return digests


def input_paths(value: object) -> Iterator[Path]:
    """Every file, folder or glob that these settings name as something to read."""
    if isinstance(value, Path):
        yield value
    elif isinstance(value, list):
        for element in value:
            yield from input_paths(element)
    elif isinstance(value, BaseModel):
        for name, field in type(value).model_fields.items():
            if not field.exclude and name not in _NOT_INPUTS:
                yield from input_paths(getattr(value, name))
