"""Label new texts with an exported model."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from corpus import Encoder, InputError, Record, open_table, write_rows
from corpus.files import refuse_overwriting
from corpus.records import find_files, stream_records
from corpus.tables.frames import frame_table
from crowdveil.model.folder import ENCODER, PROBE, read_folder

if TYPE_CHECKING:
    import pandas as pd

# Records are labelled so many at a time, or so many characters' worth, whichever is less.
CHUNK_RECORDS, CHUNK_CHARACTERS = 4096, 1_000_000
SAME_ENCODER = 0.999  # the least cosine between the probe's vector here and at the export

Columns = str | Sequence[str] | None


class Model:
    """Use `load_model` to get one."""

    def __init__(self, folder: Path, encoder: str | None = None) -> None:
        self.folder = folder
        self._about, self._classifier = read_folder(folder)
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
        texts: "Iterable[str] | pd.DataFrame",
        *,
        text: Columns = None,
        id: str | None = None,
        probabilities: bool = False,
    ) -> "pd.DataFrame":
        """`id`, `label` and `confidence` for each text, and on request a column `p_LABEL` each.

        `texts` is a list, a Series or a DataFrame, whose index is kept. `text` and `id` name a
        DataFrame's columns, by default those that the job read. An empty text gets no label.
        """
        import pandas as pd

        if isinstance(texts, str | bytes | os.PathLike) or not isinstance(texts, Iterable):
            raise InputError("Give a list of texts or a DataFrame. For a file, use predict_file.")
        if not isinstance(texts, pd.DataFrame):
            column = texts if isinstance(texts, pd.Series) else pd.Series(list(texts), dtype=object)
            texts, text = column.to_frame("text"), "text"
        table, columns = frame_table(texts), self._columns(probabilities)
        numbered = dict(self._records([table], text, id))
        found = pd.DataFrame(self._rows(numbered.values(), columns), list(numbered), columns)
        found = found.reindex(range(1, len(texts) + 1)).astype(dict.fromkeys(columns[2:], float))
        found.index = texts.index
        own = id or table.find(self._about.id_column or "id") or table.find("id")
        if own in texts.columns:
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
        named = [text] if isinstance(text, str) else text or [*about.text_columns, "text"]
        expect = [*named, id or about.id_column or "id"]
        tables = (open_table(file, expect=expect, encoding=encoding) for file in files)

        def records() -> Iterator[Record]:
            nonlocal count
            for _, record in self._records(tables, text, id):
                count += 1
                yield record

        columns = self._columns(probabilities)
        write_rows(Path(out), columns, self._rows(records(), columns))
        return count

    @cached_property
    def _encoder(self) -> Encoder:
        encoder, about = Encoder(self._encoder_name), self._about
        (probe,) = encoder.encode([PROBE])
        if len(probe) != len(about.probe) or probe @ about.probe < SAME_ENCODER:
            wanted = "@".join(filter(None, (about.encoder, about.encoder_revision)))
            raise InputError(
                f"{self._encoder_name} is not the encoder that {self.folder} was fitted with, so "
                f"its labels would be wrong. Name a copy of {wanted} with --encoder."
            )
        return encoder

    def _columns(self, probabilities: bool) -> list[str]:
        extra = probability_columns(self.labels) if probabilities else []
        return ["id", "label", "confidence", *extra]

    def _records(
        self, tables: Iterable[Any], text: Columns, id: str | None
    ) -> Iterator[tuple[int, Record]]:
        usual_text, usual_id = self._about.text_columns, self._about.id_column
        return stream_records(tables, text=text, id=id, usual_text=usual_text, usual_id=usual_id)

    def _rows(self, records: Iterable[Record], columns: list[str]) -> Iterator[dict[str, Any]]:
        from aggregation.transfer.features import Texts

        labels = self.labels
        for chunk in _chunks(records):
            texts = [record.text for record in chunk if record.text]
            found = self._classifier.probabilities(Texts(self._encoder.encode(texts), texts))
            results = zip(found.argmax(axis=1).tolist(), found.round(4).tolist(), strict=True)
            for record in chunk:
                values = [None] * len(columns)
                if record.text:
                    best, row = next(results)
                    values = [labels[best], row[best], *row]
                yield dict(zip(columns, [record.id, *values], strict=False))


def load_model(folder: "str | os.PathLike[str]", *, encoder: str | None = None) -> Model:
    """Open a folder that `export` wrote. `encoder` names another copy of its sentence encoder."""
    return Model(Path(folder), encoder and str(encoder))


def probability_columns(labels: Sequence[str]) -> list[str]:
    """The prefix keeps a label called "id" or "label" apart from the column of that name."""
    return [f"p_{label}" for label in labels]


def _chunks(records: Iterable[Record]) -> Iterator[list[Record]]:
    chunk: list[Record] = []
    size = 0
    for record in records:
        chunk.append(record)
        size += len(record.text)
        if len(chunk) == CHUNK_RECORDS or size >= CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
