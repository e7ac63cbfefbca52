"""Rows of an export that are no records: a survey's extra headers, totals, and a code fence.

A row is left out only if its own cells show that it has no text. One in doubt stops the reading.
"""

import logging
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from corpus.columns.names import fold, names_a_record, names_text
from corpus.errors import InputError
from corpus.tables.cells import as_text
from corpus.tables.formats import NumberedCells

logger = logging.getLogger(__name__)

_AMOUNT = r"[-+(]?[$€£¥]? ?\d[\d.,' \xa0]*\)? ?(?:[%$€£¥]|rows|records|responses|items)?"
_TOTAL = re.compile(
    r"\s*(?=[A-Z])(?i:(?:grand |sub-? ?)?totals?|sum|summe|gesamt|totale|totaal)"
    rf"(?:(?: [a-z]+s)? ?:)?(?: {_AMOUNT})?\s*"
)
_FIGURE = re.compile(rf"{_AMOUNT}|=(?:SUM|SUBTOTAL|COUNTA?|AVERAGE)\(.*\)|-?")
# Below Qualtrics' column names come their titles: these, and then the questions.
_QUALTRICS_TITLES = {"ResponseId": "responseid", "StartDate": "startdate", "V1": "responseid"}
_FILLED_BY_QUALTRICS = re.compile(r"ResponseId|(Start|End|Recorded)Date", re.IGNORECASE)
_IMPORT_ID = re.compile(r"""\{["']ImportId["']:""")


def only_records(
    path: Path,
    columns: Sequence[str],
    expect: Sequence[str],
    rows: Callable[[], NumberedCells],
    *,
    is_fenced: bool = False,
) -> Callable[[], NumberedCells]:
    """`columns` are those that the header names, and `expect` those that the caller asked for."""
    asked, reported = set(map(fold, expect)), set[str]()
    texts = {c for c in columns if not names_a_record(c) and (names_text(c) or fold(c) in asked)}
    titles = [name for name in _QUALTRICS_TITLES if name in columns]

    def records() -> NumberedCells:
        rest, total = rows(), None
        start = list(islice(rest, 2))
        headers = _survey_headers(path, start)
        for number, cells in chain(start, rest):
            total, kind = _total_column(cells) if len(columns) > 1 else None, None
            if number in headers or (titles and _is_survey_header(cells, titles)):
                kind = "a survey's header"
            elif total and total not in texts and not all(as_text(cells.get(c)) for c in columns):
                total, kind = None, "a total"
            elif len(cells) == 1 and (is_fenced or len(columns) > 1) and "```" in cells.values():
                kind = "a code fence"
            if kind is None:
                yield number, cells
            elif kind not in reported:
                reported.add(kind)
                logger.warning("%s: row %d is %s, so such rows are left out.", path, number, kind)
        if total:
            raise InputError(
                f"{path}, row {number}: this last row may be a total or a record. Delete it if it "
                "is a total, or move it above another row if it is a record."
            )

    return records


def may_have_extra_rows(columns: Sequence[str], first_cells: Iterable[str]) -> bool:
    """False only if full rows that start with these cells, and have no quote, are all records."""
    is_survey = not _QUALTRICS_TITLES.keys().isdisjoint(columns)
    return is_survey or any(not cell.strip() or _TOTAL.fullmatch(cell) for cell in first_cells)


def _total_column(cells: dict[str, Any]) -> str | None:
    """The column that says "Total", in a row that otherwise holds only figures."""
    for name, first in cells.items():
        if first is not None and first != "":
            if not (isinstance(first, str) and _TOTAL.fullmatch(first)):
                return None
            others = (as_text(cells[other]).strip() for other in cells if other != name)
            return name if all(map(_FIGURE.fullmatch, others)) else None
    return None


def _survey_headers(path: Path, start: list[tuple[int, dict[str, Any]]]) -> list[int]:
    """The first two rows, if the second is Qualtrics' own in a cell that no respondent fills."""
    ids = {name: as_text(cell) for _, cells in start[1:] for name, cell in cells.items()}
    marked = [name for name in ids if _IMPORT_ID.match(ids[name])]
    if 2 * len(marked) <= len(ids):
        return []
    first, second = (number for number, _ in start)
    if any(map(_FILLED_BY_QUALTRICS.fullmatch, marked)):
        return [first, second]
    raise InputError(
        f"{path}: row {second} looks like the last header row of a Qualtrics export, but no "
        f"column such as ResponseId confirms it. Delete it, and row {first} too if that holds the "
        "questions."
    )


def _is_survey_header(cells: dict[str, Any], titles: list[str]) -> bool:
    own = {name: as_text(cells.get(name)) for name in titles}
    return any(fold(own[n]) == _QUALTRICS_TITLES[n] or _IMPORT_ID.match(own[n]) for n in own)
