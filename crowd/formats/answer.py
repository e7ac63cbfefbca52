"""An answer as found in a file, before it is checked against the task."""

import logging
import math
import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from corpus import Row, Table


class Answer(NamedTuple):
    place: str  # the file and row, for messages
    item: str
    worker: str
    label: str
    seconds: float | None = None


def parse_seconds(value: Any) -> float | None:
    """A working time, which is only advice, so one that makes no sense is left out."""
    try:
        seconds = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return seconds if math.isfinite(seconds) and seconds >= 0 else None


def whole_rows(table: Table) -> Iterator[Row]:
    """All but a last line that is still being written: one that lacks cells and its line end."""
    last = None
    for row in table:
        if last is not None:
            yield last
        last = row
    if last is None:
        return
    if len(last.cells) < len(table.columns) and _ends_in_mid_line(table):
        logging.getLogger(__name__).warning(
            "%s, row %d is cut short, and is not counted until it is whole.",
            table.path,
            last.number,
        )
    else:
        yield last


def _ends_in_mid_line(table: Table) -> bool:
    if table.path.suffix.lower() not in (".csv", ".tsv"):
        return False
    with table.path.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - 4, 0))
        return not file.read().rstrip(b"\0").endswith((b"\n", b"\r"))
