"""Read and write rows, in the format that a file's extension names."""

import errno
import gzip
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

from corpus.columns.names import describe_columns, fold
from corpus.errors import InputError
from corpus.safe_writing import NO_ROOM, atomic_path
from corpus.tables.cells import as_text
from corpus.tables.formats import (
    Hints,
    NumberedCells,
    RowSource,
    csv_and_tsv,
    emails_and_folders,
    json_rows,
    parquet,
    txt,
    xlsx,
)
from corpus.tables.formula_guard import Unguarded
from corpus.tables.globs_and_gzip import extension, find_files, is_gzip, open_binary
from corpus.tables.join_columns import join_columns

_FORMATS = {
    ".csv": csv_and_tsv,
    ".tsv": csv_and_tsv,
    ".tab": csv_and_tsv,
    ".jsonl": json_rows,
    ".ndjson": json_rows,
    ".json": json_rows,
    ".parquet": parquet,
    ".xlsx": xlsx,
    ".txt": txt,
}
_NAME_A_COLUMN = "Name a column that it has, or add a header row if it has none."
_BAD_PLACE = (errno.EACCES, errno.EROFS, errno.ENOTDIR, errno.EEXIST, errno.ENAMETOOLONG)


class _Cells(dict[str, Any]):
    """A column that this row lacks reads as None, yet stays absent when the row is written."""

    def __missing__(self, column: str) -> None:
        return None


@dataclass(frozen=True, slots=True)
class Row:
    """`number` is the row as a spreadsheet shows it, the line, or the place in a list."""

    number: int
    cells: dict[str, Any] = field(repr=False)

    def text(self, column: str) -> str:
        """A cell as text, empty if it is missing. `column` is spelt as in `Table.columns`."""
        return as_text(self.cells.get(column))

    def as_written(self) -> "Row":
        """With every apostrophe that was taken for a formula's guard. If none was, this row."""
        whole = {name: f"'{cell}" for name, cell in self.cells.items() if type(cell) is Unguarded}
        return Row(self.number, _Cells(self.cells | whole)) if whole else self


class Table:
    """A file's rows, read from the start each time that it is iterated. Empty rows are skipped."""

    def __init__(self, path: Path, source: RowSource) -> None:
        self.path = path
        self.columns = source.columns
        self.repeated = source.repeated
        self.header_row = source.header_row
        self.encoding, self.separator = source.encoding, source.separator
        self._source = source

    def find(self, name: str) -> str | None:
        """The file's own spelling of a column, ignoring case, spaces and underscores."""
        found = [column for column in self.columns if fold(column) == fold(name)]
        if name in found:
            found = [name]
        if len(found) > 1 or self.repeated.intersection(found):
            raise InputError(f"{self.path} has several columns called {name!r}. Rename the others.")
        return found[0] if found else None

    def column(self, name: str, *, remedy: str = _NAME_A_COLUMN) -> str:
        """As `find`, but a missing column is an error."""
        if (found := self.find(name)) is not None:
            return found
        if not self.columns:
            raise InputError(f"{self.path} is empty. It needs a column {name!r}, and rows.")
        raise InputError(
            f"{self.path} has no column {name!r}. {describe_columns(self.columns, name)} {remedy}"
        )

    def cells(self, columns: Sequence[str]) -> tuple[Sequence[int], list[list[Any]]]:
        """The rows' numbers, and the cells of each of these columns. For a long table."""
        if (found := self._source.at_once()) is not None:
            return range(2, len(found[self.columns[0]]) + 2), [found[name] for name in columns]
        numbers: list[int] = []
        cells: list[list[Any]] = [[] for _ in columns]
        for number, row in self._source.rows():
            numbers.append(number)
            for name, column in zip(columns, cells, strict=True):
                column.append(row.get(name))
        return numbers, cells

    def count_rows(self) -> int:
        """This reads the whole file, so a fault in its last row shows before slow work begins.

        It also gives a progress bar its time left. It reads over 50,000 short rows a second, where
        PII removal and the encoder manage about 100.
        """
        return sum(1 for _ in self._source.rows())

    def __iter__(self) -> Iterator[Row]:
        for number, cells in self._source.rows():
            yield Row(number, _Cells(cells))


def _format(path: Path) -> ModuleType:
    found = _FORMATS.get(extension(path))
    if found in (parquet, xlsx) and is_gzip(path):
        raise InputError(f"{path}: this format is compressed already. Unpack it, or drop the .gz.")
    if found:
        return found
    if extension(path) == ".zip":
        raise InputError(f"{path} is a zip archive. Unpack it, and name what it holds.")
    raise InputError(
        f"{path}: the extension names no format that crowdveil knows. "
        "Use .csv, .tsv, .jsonl, .json, .parquet, .xlsx or .txt; .eml and .mbox can be read too."
    )


def guards_formulas(path: Path) -> bool:
    """Whether writing this file puts an apostrophe before each text that could be a formula."""
    return _format(path) is csv_and_tsv


def open_table(
    path: Path,
    *,
    expect: Sequence[str] = (),
    encoding: str | None = None,
    separator: str | None = None,
) -> Table:
    """Open a table. `expect` names columns hoped for, which help to find the header and separator.

    A file with nothing in it has no columns and no rows. A folder has a row for each .txt or .eml
    file. A glob has the rows of all its files. `encoding` is for a text file that is not Unicode.
    """
    path = Path(path)
    hints = Hints(expect, encoding, separator)
    if (files := find_files(path)) != [path]:
        return Table(path, _joined(path, [_read(file, hints) for file in files]))
    return Table(path, _read(path, hints))


def _read(path: Path, hints: Hints) -> RowSource:
    if path.is_dir():
        return emails_and_folders.read(path, hints)
    with open_binary(path) as file:
        is_empty = not file.read(1)
    kind = emails_and_folders if extension(path) in (".eml", ".mbox") else _format(path)
    return RowSource([], lambda: iter(())) if is_empty else kind.read(path, hints)


def _joined(pattern: Path, sources: list[RowSource]) -> RowSource:
    """The rows of several files, numbered from 1. `Text` in one and `text` in another are one."""
    columns, doubtful = join_columns(pattern, (source.columns for source in sources))

    def rows() -> NumberedCells:
        for number, (_, cells) in enumerate((row for s in sources for row in s.rows()), 1):
            yield number, {columns[name]: value for name, value in cells.items()}

    repeated = doubtful.union(*(source.repeated for source in sources))
    return RowSource(list(dict.fromkeys(columns.values())), rows, repeated)


def _compress(scratch: Path) -> None:
    with tempfile.TemporaryFile(dir=scratch.parent) as plain, scratch.open("rb+") as file:
        shutil.copyfileobj(file, plain)
        plain.seek(0)
        file.seek(0)
        file.truncate()
        with gzip.GzipFile(filename="", mode="wb", fileobj=file, mtime=0) as packed:
            shutil.copyfileobj(plain, packed)


def write_rows(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    """Write `columns` of each row as it comes. The file appears whole, for its owner only, or not
    at all, and no text in it can become a spreadsheet's formula.
    """
    path = Path(path)
    kind = _format(path)
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a folder or a pipe. Name a file to write.")
    try:
        with atomic_path(path) as scratch:
            kind.write(path, scratch, list(columns), rows)
            if is_gzip(path):
                _compress(scratch)
    except OSError as error:
        if error.errno in NO_ROOM and error.filename == str(path):
            raise InputError(
                f"{path} cannot be written: {error.strerror}. Free some space, and try again."
            ) from None
        # `rows` may do work of its own, so take only the errors that are about this place.
        is_ours = (
            error.filename and Path(error.filename).absolute().parent in path.absolute().parents
        )
        if error.errno in _BAD_PLACE and is_ours:
            raise InputError(
                f"{path} cannot be written: {error.strerror}. "
                "Choose another place, or get access to this one."
            ) from None
        raise
