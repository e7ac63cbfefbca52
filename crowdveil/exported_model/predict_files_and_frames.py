"""Label tables and files with an exported model."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from corpus import Encoder, write_rows
from corpus.errors import InputError
from corpus.progress import tracked
from corpus.records import Record, stream_records
from corpus.safe_writing import refuse_overwriting
from corpus.tables.dataframes import frame_table
from corpus.tables.globs_and_gzip import find_files
from corpus.tables.table import Table, open_table
from crowdveil.exported_model.folder import letter_classes
from crowdveil.exported_model.runtime.files import ENCODER, ModelError, read_model
from crowdveil.exported_model.runtime.no_label_fits_and_drift import Drift
from crowdveil.exported_model.runtime.onnx_encoder import GRAPH, OnnxEncoder
from crowdveil.exported_model.runtime.predictor import (
    AGAINST_DRIFT,
    NO_FIT,
    Predictor,
    count_unlike,
)

if TYPE_CHECKING:
    import pandas as pd

logger = logging.getLogger(__name__)

# Records are labelled so many at a time, or so many characters' worth, whichever is less.
CHUNK_RECORDS, CHUNK_CHARACTERS = 1024, 100_000

Columns = str | Sequence[str] | None


class Model:
    """Use `load_model` to get one."""

    def __init__(self, folder: Path, encoder: str | None = None, exact: bool = False) -> None:
        self.folder, self._exact = folder, exact
        self.unlabelled = 0
        """How many texts of the last call fitted no label."""
        self.drift: Drift | None = None
        """None unless the last call's texts were unlike those that the model learnt from."""
        with _as_input_error():
            self._about, self._arrays = read_model(folder)
        own = folder / ENCODER
        self._encoder_name = encoder or str(own if own.is_dir() else self._about.encoder)

    @property
    def question(self) -> str:
        return self._about.question

    @property
    def labels(self) -> list[str]:
        return list(self._about.labels)

    @property
    def shareable(self) -> bool:
        """If not, the model is as private as the records that it learnt from."""
        return self._about.shareable

    @property
    def voters(self) -> str:
        """Who cast the votes that it learnt from, unless it was people alone."""
        return self._about.voters

    def __repr__(self) -> str:
        kind = "shareable" if self.shareable else "private"
        return f"<Model in {self.folder}: {kind}, {len(self.labels)} labels>"

    def predict(
        self,
        texts: "Iterable[Any] | pd.DataFrame",
        *,
        text: Columns = None,
        id: str | None = None,
        probabilities: bool = False,
    ) -> "pd.DataFrame":
        """`id`, `label`, `confidence` and `source` for each text, and on request each `p_LABEL`.

        `texts` is a list of texts or of records, a dict of columns or of texts by id, a Series or a
        DataFrame, whose index is kept. `text` and `id` name columns, by default those that the job
        read. An empty text gets no label, and neither does one that no label fits.
        """
        import pandas as pd

        if not isinstance(texts, pd.DataFrame):
            texts, text = self._as_frame(texts, text)
        table = frame_table(texts, expect=self._text_names(text))
        columns = self._columns(probabilities)
        numbered = dict(self._records(table, text, id))
        records = (numbered.get(n) or Record(str(n), "") for n in range(1, len(texts) + 1))
        rows = tracked(self._rows(records, columns), "Predicting", "records", len(texts))
        found = pd.DataFrame(rows, columns=columns)
        found = found.astype(dict.fromkeys(["confidence", *columns[4:]], float))
        found.index = texts.index
        if (own := self._id_column(table, id)) in texts.columns:
            found["id"] = texts[own].array  # in its own type, which reading turned into text
        return found

    def predict_file(
        self,
        source: "str | os.PathLike[str]",
        out: "str | os.PathLike[str]",
        *,
        text: Columns = None,
        id: str | None = None,
        probabilities: bool = False,
        encoding: str | None = None,
    ) -> int:
        """As `predict`, from a file or a glob to a file, in constant memory. Counts the records."""
        files, about, count = find_files(Path(source)), self._about, 0
        refuse_overwriting([*files, *self.folder.iterdir()], [Path(out)])
        expect = [*self._text_names(text), id or about.id_column or "id"]
        tables = [open_table(file, expect=expect, encoding=encoding) for file in files]

        def records() -> Iterator[Record]:
            nonlocal count
            for table in tables:
                for _, record in self._records(table, text, id, after=count):
                    count += 1
                    yield record

        columns = self._columns(probabilities)
        total = sum(table.count_rows() for table in tables)
        rows = tracked(self._rows(records(), columns), "Predicting", "records", total)
        write_rows(Path(out), columns, rows)
        return count

    @cached_property
    def _predictor(self) -> Predictor:
        """An encoder that is not in ONNX, as in a model of format 1, runs as it does in a job."""
        place = Path(self._encoder_name)
        arrays = (
            self._arrays if "spaced_letters" in self._arrays else self._arrays | letter_classes()
        )
        with _as_input_error():
            encoder = (
                OnnxEncoder(place) if (place / GRAPH).exists() else Encoder(self._encoder_name)
            )
            return Predictor(self._about, arrays, encoder, self._exact)

    def _columns(self, probabilities: bool) -> list[str]:
        extra = probability_columns(self.labels) if probabilities else []
        return ["id", "label", "confidence", "source", *extra]

    def _as_frame(self, texts: Any, text: Columns) -> tuple["pd.DataFrame", Columns]:
        """The frame, and its columns of text."""
        import pandas as pd
        from pandas.api.types import is_list_like

        if isinstance(texts, Mapping):
            if any(name in texts for name in self._text_names(text)):
                sizes = {len(cells) for cells in texts.values() if is_list_like(cells)}
                if len(sizes) > 1:
                    raise InputError("The columns differ in length. Give each a value a text.")
                return pd.DataFrame(texts if sizes else [texts]), text
            texts = pd.Series(texts, dtype=object).rename_axis("id")
        elif not is_list_like(texts) or isinstance(texts, set | frozenset):
            raise InputError("Give a list of texts or a DataFrame. For a file, use predict_file.")
        column = texts if isinstance(texts, pd.Series) else pd.Series(list(texts), dtype=object)
        if len(column) and all(isinstance(row, Mapping) for row in column):
            return pd.DataFrame(list(column), index=column.index), text
        if any(map(is_list_like, column)):
            raise InputError(
                "Some of these texts are lists. If they are columns, name one with `text`."
            )
        return column.to_frame("text"), "text"

    def _text_names(self, text: Columns) -> Sequence[str]:
        return [text] if isinstance(text, str) else text or [*self._about.text_columns, "text"]

    def _id_column(self, table: Table, id: str | None) -> str | None:
        usual = table.find(self._about.id_column or "id") or table.find("id")
        return table.column(id) if id else usual

    def _records(
        self, table: Table, text: Columns, id: str | None, *, after: int = 0
    ) -> Iterator[tuple[int, Record]]:
        """Each record, after its place below the header.

        With no column of ids, that place is its id, counted on from `after`. A blank row is then an
        empty text, so that the result lines up with the table.
        """
        ids, last = self._id_column(table, id), 0
        usual = self._about.text_columns
        for number, record in stream_records([table], text=text, id=ids, usual_text=usual):
            place = number - table.header_row
            if ids is None:
                yield from ((n, Record(str(after + n), "")) for n in range(last + 1, place))
                record, last = Record(str(after + place), record.text), place
            yield place, record

    def _rows(self, records: Iterable[Record], columns: list[str]) -> Iterator[dict[str, Any]]:
        unlike = texts = unlabelled = 0
        for chunk in _chunks(records):
            answers = self._predictor.answers([record.text for record in chunk])
            more_unlike, more_texts = count_unlike(answers)
            unlike, texts = unlike + more_unlike, texts + more_texts
            for record, answer in zip(chunk, answers, strict=True):
                values: list[Any] = [record.id, None, None, answer.source]
                if answer.confidence is not None and answer.probabilities is not None:
                    values[1:3] = answer.label, round(answer.confidence, 4)
                    values += answer.probabilities.round(4).tolist()
                unlabelled += answer.source == NO_FIT
                yield dict.fromkeys(columns) | dict(zip(columns, values, strict=False))
        self.unlabelled = unlabelled
        self.drift = self._predictor.drift_of(unlike, texts) if texts else None
        if self.drift:
            logger.warning("%s %s", self.drift, AGAINST_DRIFT)


def load_model(
    folder: "str | os.PathLike[str]", *, encoder: str | None = None, exact: bool = False
) -> Model:
    """Open a folder that `export` wrote. `encoder` names another copy of its sentence encoder.

    With `exact` the model is slower, and takes no shortcut, even where there is no doubt.
    """
    return Model(Path(folder), encoder and str(encoder), exact)


def probability_columns(labels: Sequence[str]) -> list[str]:
    """The prefix keeps a label called "id" or "label" apart from the column of that name."""
    return [f"p_{label}" for label in labels]


@contextmanager
def _as_input_error() -> Iterator[None]:
    try:
        yield
    except ModelError as error:
        raise InputError(str(error)) from None


def _chunks(records: Iterable[Record]) -> Iterator[list[Record]]:
    """The first is small, so that a bar can soon tell the time left."""
    chunk: list[Record] = []
    size, share = 0, 1 / 8
    for record in records:
        chunk.append(record)
        size += len(record.text)
        if len(chunk) >= share * CHUNK_RECORDS or size >= share * CHUNK_CHARACTERS:
            yield chunk
            chunk, size, share = [], 0, 1
    if chunk:
        yield chunk
