"""The owner's records, and public texts, from files."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from corpus.columns.names import is_common
from corpus.columns.nested_fields import field_reader
from corpus.errors import InputError
from corpus.tables.dataframes import frame_table
from corpus.tables.encodings import fallback, unix_lines
from corpus.tables.globs_and_gzip import find_files
from corpus.tables.size_limits import MAX_TEXT, too_long
from corpus.tables.table import Row, Table, open_table

logger = logging.getLogger(__name__)

Place = tuple[Path, int]


@dataclass(frozen=True, slots=True, repr=False)
class Record:
    """One private text. Its `repr` shows no value, so that a log or a traceback cannot."""

    id: str
    text: str
    gold: str | None = None
    person: str | None = None
    known: str | None = None

    def __repr__(self) -> str:
        return "Record(...)"


class Records(list[Record]):
    """Records in input order. `id_column` is None if their ids are only their positions.

    `encoding` and `separator` are settings that read all of their files as these were read.
    A record's text has no apostrophe before = + - or @, so that it is the same record whether or
    not a program has guarded its formulas. `as_written` has, by id, each text that lost one.
    """

    def __init__(
        self,
        records: Iterable[Record],
        *,
        id_column: str | None = None,
        places: Sequence[Place] = (),
        encoding: str | None = None,
        separator: str | None = None,
        as_written: dict[str, str] | None = None,
    ) -> None:
        super().__init__(records)
        self._places, self.as_written = places, as_written or {}
        self.id_column, self.encoding, self.separator = id_column, encoding, separator

    def where(self, index: int) -> str:
        """The file and row of a record, for a message that may not quote its id."""
        if not self._places:
            return f"record {index + 1}"
        return _describe(self._places[index])

    def __repr__(self) -> str:
        return f"<{len(self)} records>"


def _describe(place: Place) -> str:
    return f"{place[0]}, row {place[1]}"


def _names(text: str | Sequence[str]) -> list[str]:
    if not text:
        raise InputError("No text column is named. Name at least one.")
    return [text] if isinstance(text, str) else list(text)


def _joined_text(table: Table, row: Row, columns: Sequence[str]) -> str:
    text = unix_lines("\n".join(part for c in columns if (part := row.text(c)).strip()))
    if len(text) > MAX_TEXT:
        raise too_long(table.path, row.number, MAX_TEXT)
    return text


def _required(table: Table, row: Row, cell: str, role: str) -> str:
    if value := cell.strip():
        return value
    raise InputError(
        f"{table.path}, row {row.number}: the {role} is empty. Give every row one, or delete the "
        "row if it holds only units or a note."
    )


def _warn_of_empty(path: Path, rows: list[int], outcome: str) -> None:
    if rows:
        listed = ", ".join(map(str, rows[:10])) + (", ..." if len(rows) > 10 else "")
        count = "1 row has" if len(rows) == 1 else f"{len(rows):,} rows have"
        logger.warning("%s: %s an empty text (row %s); %s.", path, count, listed, outcome)


def _id_columns(tables: list[Table], name: str | None) -> list[str | None]:
    if name is None and not any(table.find("id") for table in tables):
        return [None] * len(tables)
    return [table.column("id" if name is None else name) for table in tables]


def read_records(
    pattern: Path,
    *,
    text: Sequence[str] = ("text",),
    id: str | None = None,
    gold: str | None = None,
    person: str | None = None,
    known: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
) -> Records:
    """Read a file, every file that a glob matches, or a folder of .txt and .eml files.

    `text`, `id`, `gold`, `person` and `known` name columns.

    Several text columns are joined by line breaks. Without `id`, a column called "id" is used if
    there is one, and otherwise the ids are "1", "2", ... A row with an empty text is kept.
    """
    text = _names(text)
    expect = [*text, id or "id", *filter(None, (gold, person, known))]
    tables = [
        open_table(path, expect=expect, encoding=encoding, separator=separator)
        for path in find_files(pattern)
    ]
    return _records(tables, text, id, gold, person, known)


def read_frame(
    frame: Any,
    *,
    text: Sequence[str] = ("text",),
    id: str | None = None,
    gold: str | None = None,
    person: str | None = None,
    known: str | None = None,
) -> Records:
    """As `read_records`, for a pandas DataFrame. A named index counts as a column."""
    return _records(
        [frame_table(frame, expect=_names(text))], _names(text), id, gold, person, known
    )


def _records(tables: list[Table], text: list[str], id: str | None, *named: str | None) -> Records:
    """`named` are the columns of gold labels, persons and known labels."""
    text_columns = [[table.column(name) for name in text] for table in tables]
    id_columns = _id_columns(tables, id)
    records: list[Record] = []
    places: dict[str, Place] = {}
    as_written: dict[str, str] = {}
    for table, texts, id_column in zip(tables, text_columns, id_columns, strict=True):
        gold, person, known = (
            None if name is None else field_reader(table, name) for name in named
        )
        before, empty = len(records), []
        for row in _below_units(table, [id_column, *texts]) if id_column else table:
            record = Record(
                _required(table, row, row.text(id_column), "id")
                if id_column
                else str(len(records) + 1),
                _joined_text(table, row, texts),
                (gold(row).strip() or None) if gold else None,
                _required(table, row, person(row), "person") if person else None,
                (known(row).strip() or None) if known else None,
            )
            if record.id in places:
                raise InputError(
                    f"{table.path}, row {row.number}: the id is repeated from "
                    f"{_describe(places[record.id])}. Give each row an id of its own."
                )
            places[record.id] = (table.path, row.number)
            records.append(record)
            if (whole := row.as_written()) is not row:
                as_written[record.id] = _joined_text(table, whole, texts)
            if not record.text:
                empty.append(row.number)
        if len(records) == before:
            raise InputError(f"{table.path} is empty: it has no rows. Add some, or remove it.")
        _warn_of_empty(table.path, empty, "kept")
    separators = {table.separator for table in tables} - {None}
    return Records(
        records,
        id_column=id_columns[0],
        places=list(places.values()),
        encoding=_shared_encoding(tables),
        separator=separators.pop() if len(separators) == 1 else None,
        as_written=as_written,
    )


def _below_units(table: Table, columns: Sequence[str]) -> Iterator[Row]:
    """A first row that has neither an id nor a text, such as one of units, cannot be a record."""
    for place, row in enumerate(table):
        if place or any(row.text(column).strip() for column in columns):
            yield row
        else:
            logger.warning(
                "%s: row %d has no id or text, so it is left out.", table.path, row.number
            )


def _shared_encoding(tables: list[Table]) -> str | None:
    """Unicode files are read as such whatever is named, so only the others must agree."""
    legacy = {name: table.path for table in tables if (name := fallback(table.encoding))}
    if len(legacy) > 1:
        found = ", and ".join(f"{path} seems to be {name}" for name, path in legacy.items())
        raise InputError(
            f"{found}. Save them as UTF-8, or name their encoding with --encoding or data.encoding."
        )
    return next(filter(None, [*legacy, *(table.encoding for table in tables)]), None)


def _text_columns(table: Table, names: list[str], *, or_only: bool = False) -> list[str]:
    if not all(map(table.find, names)):
        if column := table.find("text"):
            return [column]
        if or_only and len(table.columns) == 1:
            return table.columns
    return [table.column(name) for name in names]


def stream_records(
    tables: Iterable[Table],
    *,
    text: Sequence[str] | None,
    id: str | None,
    usual_text: Sequence[str] = ("text",),
) -> Iterator[tuple[int, Record]]:
    """Each record with its row's number, in constant memory, so repeated ids pass unnoticed.

    Where no column is named, `usual_text` serves if the table has it, and else "text" and "id".
    A table's only column does not serve: it may hold ids, or its heading may be the first record.
    """
    count = 0
    for table in tables:
        if text:
            texts = [table.column(name) for name in _names(text)]
        else:
            texts = _text_columns(table, list(usual_text))
        ids = table.column(id) if id else table.find("id")
        for row in table:
            count += 1
            name = row.text(ids).strip() if ids else str(count)
            yield row.number, Record(name, _joined_text(table, row, texts))


def read_texts(
    path: Path, *, text: Sequence[str] = ("text",), encoding: str | None = None
) -> list[str]:
    """Public texts from a file or a glob: the columns named, else "text", else the only column.

    Empty texts are left out.
    """
    text, texts = _names(text), []
    for file in find_files(path):
        table = open_table(file, expect=[*text, "text"], encoding=encoding)
        columns = _text_columns(table, text, or_only=True)
        if not any(map(table.find, text)) and " " in columns[0] and not is_common(columns[0]):
            texts.append(unix_lines(columns[0]))  # a list of sentences with no header
        found = {row.number: _joined_text(table, row, columns) for row in table}
        _warn_of_empty(file, [number for number in found if not found[number]], "left out")
        texts += filter(None, found.values())
    if not texts:
        raise InputError(f"{path} is empty: it has no texts. Add some.")
    return texts
