"""The answers in a table of the inbox, before they are checked against the task."""

import logging
import math
import os
import re
import unicodedata
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from corpus.tables.table import Table, open_table
from corpus.vote_exports.tool_exports import VoteColumns, find_votes


class Answer(NamedTuple):
    place: str  # the file and row, for messages
    item: str
    worker: str
    label: Any  # the cell, which may be a list
    seconds: float | None = None
    status: str = ""  # such as "rejected"; see `corpus.vote_exports.rejected_votes`


def parse_seconds(value: Any) -> float | None:
    """The time that a vote took, or None if the value makes no sense. No label depends on it."""
    if isinstance(value, str):  # a spreadsheet may write 4,5
        value = re.sub(r",(?=\d\d?\s*$)", ".", unicodedata.normalize("NFKC", value))
    try:
        seconds = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return seconds if math.isfinite(seconds) and seconds >= 0 else None


def read_table(path: Path, encoding: str | None) -> Iterator[Answer]:
    """Our own `item,worker,label`, or any export that the `aggregate` command reads."""
    table = open_table(path, expect=VoteColumns().expected(), encoding=encoding)
    unfinished = _unfinished_row(table)
    for vote in find_votes(table):
        if vote.number != unfinished:
            place, seconds = f"{path}, row {vote.number}", parse_seconds(vote.seconds)
            yield Answer(place, vote.item, vote.worker, vote.label, seconds, vote.status)


def _unfinished_row(table: Table) -> int | None:
    """A last line that is still being written lacks cells and its line end."""
    if _ends_in_mid_line(table):
        for last in deque(table, maxlen=1):
            if len(last.cells) < len(table.columns):
                logging.getLogger(__name__).warning(
                    "%s, row %d is cut short, and is not counted until it is whole.",
                    *(table.path, last.number),
                )
                return last.number
    return None


def _ends_in_mid_line(table: Table) -> bool:
    if table.path.suffix.lower() not in (".csv", ".tsv"):
        return False
    with table.path.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - 4, 0))
        return not file.read().rstrip(b"\0").endswith((b"\n", b"\r"))
