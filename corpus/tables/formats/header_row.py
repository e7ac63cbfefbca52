"""Find the header in rows of cells, as CSV files and spreadsheets have them.

A library must be told which row that is. `benchmarks.operations.table_peers` shows how three of
them fare without.
"""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile, pairwise
from pathlib import Path
from statistics import median_high
from typing import Any

from corpus.columns.names import fold, is_common
from corpus.errors import InputError
from corpus.tables.cells import as_text
from corpus.tables.formats import NumberedCells, RowSource
from corpus.tables.formats.totals_and_survey_rows import only_records
from corpus.tables.size_limits import measure

logger = logging.getLogger(__name__)

GridRow = tuple[int, list[Any]]
_SAMPLE_ROWS = 100
_SAMPLE_SIZE = 200_000
_LONGEST_NAME = 200
_MOST_TITLES = 30


@dataclass(frozen=True, repr=False)
class Header:
    number: int
    names: list[str]
    expect: Sequence[str]
    expected: int  # how many of the columns hoped for it has
    has_main: bool  # whether it has the first of those, without which no record can be read
    common: int  # how many of its names are usual ones
    known: float  # the share of its names that are either
    fit: float  # the share of the sampled rows below that have as many cells
    titles: int  # how many filled rows are above it
    is_fenced: bool  # whether one of those opens a Markdown code fence
    rival: int = 0  # the number of another row that would do as the header too


def _extent(cells: Sequence[Any]) -> int:
    """The position of the last filled cell."""
    extent = len(cells)
    while extent and (cells[extent - 1] is None or not str(cells[extent - 1]).strip()):
        extent -= 1
    return extent


def sample(path: Path, rows: Iterator[GridRow]) -> Iterator[GridRow]:
    """The first filled rows: enough to find the header by."""
    taken = size = 0
    for number, cells in rows:
        if _extent(cells):
            yield number, cells
            taken += 1
            size += measure(path, number, cells)
            if taken == _SAMPLE_ROWS or (size > _SAMPLE_SIZE and taken > 5):
                return


def find_header(rows: Sequence[GridRow], expect: Sequence[str]) -> Header | None:
    """The row with the expected names, of those that have only titles above them.

    If it has the main name, no row above it does, so no record can take the header's place.
    """
    if not rows:
        return None
    width = median_high(_extent(cells) for _, cells in rows)
    wanted = list(map(fold, expect))
    headers = [_as_header(rows, n, expect, wanted) for n in range(len(rows))[:_MOST_TITLES]]
    first = next((header for header in headers if _spans(header.names, width)), headers[0])
    # Rows above the first full one are titles. It may be one too, but so may it be the header of
    # data in which a cell happens to say "text". A row below it needs more to show than that.
    later = headers[first.titles :]
    after_gap = next((h for above, h in pairwise(later) if h.number > above.number + 1), None)
    below = [
        header
        for header in ([] if first.has_main else later)
        if header.known > first.known
        and (header.expected > first.expected or not first.expected)
        and (header.known == 1 or header is after_gap)
        and (header.expected or header.titles < first.titles + 4)
    ]
    best = max([*below, first, *headers[: first.titles]], key=lambda h: (h.has_main, h.expected))
    # pandas gives its index no name, so the first column does not count as unnamed.
    named = {0, *_filled_places(best)}
    rivals = (
        header.number
        for header in headers
        if header.has_main and (header.number < best.number or _filled_places(header) - named)
    )
    return replace(best, rival=next(rivals, 0))


def _filled_places(header: Header) -> set[int]:
    return {place for place, name in enumerate(header.names) if name}


def _as_header(
    rows: Sequence[GridRow], index: int, expect: Sequence[str], wanted: list[str]
) -> Header:
    """`wanted` is `expect`, folded."""
    number, cells = rows[index]
    names = [as_text(cell).strip().strip("\ufeff") for cell in cells]
    short = [name for name in names if 0 < len(name) <= _LONGEST_NAME]
    folded, common = list(map(fold, short)), list(map(is_common, short))
    known = [is_usual or name in wanted for name, is_usual in zip(folded, common, strict=True)]
    found = set(wanted).intersection(folded)
    below = [len(other) == len(cells) for _, other in rows[index + 1 :]]
    return Header(
        number,
        names,
        expect,
        expected=len(found),
        has_main=not found.isdisjoint(wanted[:1]),
        common=sum(common),
        known=sum(known) / max(sum(map(bool, names)), 1),
        fit=sum(below) / max(len(below), 1),
        titles=index,
        is_fenced=any(as_text(above[0]).startswith("```") for _, above in rows[:index]),
    )


def _spans(names: list[str], width: int) -> bool:
    filled = sum(map(bool, names))
    return 3 * filled >= 2 * width or (_extent(names) >= width and 2 * filled >= width)


def unique_names(names: list[str]) -> list[str]:
    """A name for every column: an unnamed or repeated one is told apart by its position."""
    columns: dict[str, None] = {}
    taken = set(names)
    for position, name in enumerate(names, 1):
        if not name or name in columns:
            name = f"{name or 'column'} {position}"
            while name in taken or name in columns:
                name += "'"
        columns[name] = None
    return list(columns)


def read_grid(
    path: Path, header: Header | None, rows: Callable[[], Iterator[GridRow]], *, ragged: bool
) -> RowSource:
    """The rows below `header`. With `ragged`, a row may reach beyond it, as in a spreadsheet."""
    if header is None:
        return RowSource([], lambda: iter(()))
    if header.rival:
        first, second = sorted((header.rival, header.number))
        raise InputError(
            f"{path}: rows {first} and {second} could each be the header. Delete the "
            "rows above the true one or, if the second is a record, name every column or save the "
            "file as .jsonl."
        )
    if header.titles:
        logger.warning(
            "%s: the header is in row %d, so what is above it is left out.", path, header.number
        )

    def body() -> Iterator[GridRow]:
        return dropwhile(lambda row: row[0] <= header.number, rows())

    # Rows are judged by the header's own width, which no record can change.
    width = own_width = _extent(header.names)
    if len(header.names) > width or ragged:  # padding, or columns that nobody named
        used = max((_extent(cells) for _, cells in body()), default=0)
        width = max(width, used if ragged else min(used, len(header.names)))
    names = (header.names + [""] * width)[:width]
    columns = unique_names(names)

    def cells_by_column() -> NumberedCells:
        later_names = names[1:own_width]
        for number, cells in body():
            extent = _extent(cells)
            if extent > width:
                raise InputError(
                    f"{path}, row {number}: {extent} cells, but the header has {width}. "
                    "Put double quotes around a text that holds the separator."
                )
            if 1 < extent == own_width and cells[1:extent] == later_names and _same(cells, names):
                continue  # the header again
            # In a file of one column, a row of one empty cell is an empty text.
            if extent or (len(cells) == len(header.names) == 1 and not ragged):
                yield number, dict(zip(columns, cells, strict=False))

    repeated = frozenset(name for name, uses in Counter(names).items() if uses > 1)
    data = only_records(
        path, columns[:own_width], header.expect, cells_by_column, is_fenced=header.is_fenced
    )
    return RowSource(columns, data, repeated, header.number)


def _same(cells: list[Any], names: list[str]) -> bool:
    """Files that were joined end to end repeat the header, perhaps with its byte-order mark."""
    return as_text(cells[0]).lstrip("\ufeff") == names[0]
