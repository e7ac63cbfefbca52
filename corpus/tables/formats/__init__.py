"""A module for each kind of file, with the same two functions.

`read(path, hints)` returns a `RowSource`, and `write(path, scratch, columns, rows)` fills
`scratch`, naming `path` in its errors. `emails_and_folders` only reads. The other
modules here serve those. `corpus.tables.table` says which extension is whose.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

NumberedCells = Iterator[tuple[int, dict[str, Any]]]


@dataclass(frozen=True)
class Hints:
    """What the caller knows of a file. `expect` names the columns hoped for, the main one first."""

    expect: Sequence[str] = ()
    encoding: str | None = None
    separator: str | None = None


@dataclass(frozen=True, repr=False)
class RowSource:
    """A file's columns, and a function that reads its rows from the start."""

    columns: list[str]
    rows: Callable[[], NumberedCells]
    repeated: frozenset[str] = frozenset()  # names that the header gives to several columns
    header_row: int = 0  # 0 if the format names the columns; a headerless file has a record there
    encoding: str | None = None
    separator: str | None = None
    # All the cells by column, from row 2 on; or None, if the file needs reading row by row.
    at_once: Callable[[], dict[str, list[str]] | None] = lambda: None
