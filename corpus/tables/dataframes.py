"""A pandas DataFrame as a table. Nothing here imports pandas."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from corpus.errors import InputError
from corpus.progress import tracked
from corpus.tables.cells import as_text
from corpus.tables.formats import NumberedCells, RowSource
from corpus.tables.formats.header_row import unique_names
from corpus.tables.formats.totals_and_survey_rows import only_records
from corpus.tables.formula_guard import unguard_formula
from corpus.tables.size_limits import measure
from corpus.tables.table import Table

_NAME = Path("The DataFrame")  # what messages call it, where they would name a file
_EXACT = 2**53  # a float holds every whole number up to this


def frame_table(frame: Any, *, expect: Sequence[str] = ()) -> Table:
    """Rows are numbered by position, from 1. A named index counts as a column."""
    if not (hasattr(frame, "iloc") and hasattr(frame, "columns")):
        raise InputError(f"Expected a pandas DataFrame, not a {type(frame).__name__}.")
    named = [
        (name, frame.index.get_level_values(level))
        for level, name in enumerate(frame.index.names)
        if name is not None and name not in frame.columns
    ]
    named += [(name, frame.iloc[:, place]) for place, name in enumerate(frame.columns)]
    names = [as_text(name).strip().strip("\ufeff") for name, _ in named]
    columns = unique_names(names)

    def rows() -> NumberedCells:
        each = zip(*(_cells(column) for _, column in named), strict=True)
        for number, cells in enumerate(tracked(each, "Reading a DataFrame", "rows", len(frame)), 1):
            if len(cells) == 1 or any(as_text(cell).strip() for cell in cells):
                measure(_NAME, number, cells)
                yield number, dict(zip(columns, cells, strict=True))

    repeated = frozenset(name for name, uses in Counter(names).items() if uses > 1)
    return Table(_NAME, RowSource(columns, only_records(_NAME, columns, expect, rows), repeated))


def _cells(column: Any) -> list[Any]:
    pairs = zip(column.tolist(), column.isna().tolist(), strict=True)
    return [None if is_missing else _as_in_file(value) for value, is_missing in pairs]


def _as_in_file(value: Any) -> Any:
    """Undo what `read_csv` does otherwise than our reader, so that a record is the same record.

    One empty cell makes pandas turn a column's 7 into 7.0, and it keeps a formula's guard.
    """
    if isinstance(value, float) and value.is_integer() and abs(value) <= _EXACT:
        return int(value)
    return unguard_formula(value) if isinstance(value, str) else value
