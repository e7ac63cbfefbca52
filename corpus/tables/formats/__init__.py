"""A module for each kind of file, with the same two functions.

`read(path, expect, encoding)` returns a `RowSource`, and `write(path, scratch, columns, rows)`
fills `scratch`, naming `path` in its errors. `documents` only reads.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

NumberedCells = Iterator[tuple[int, dict[str, Any]]]


@dataclass(frozen=True, repr=False)
class RowSource:
    """A file's columns, and a function that reads its rows from the start."""

    columns: list[str]
    rows: Callable[[], NumberedCells]
    repeated: frozenset[str] = frozenset()  # names that the header gives to several columns
    from_first_row: bool = False  # in a file with no header, the columns are then a record
    # All the cells by column, from row 2 on; or None, if the file needs reading row by row.
    at_once: Callable[[], dict[str, list[str]] | None] = lambda: None
