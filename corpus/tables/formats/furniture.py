"""Rows of an export that are not data: a survey's extra headers, and totals."""

import logging
import re
from collections.abc import Callable, Iterable
from itertools import chain, islice
from pathlib import Path
from typing import Any

from corpus.columns.names import fold
from corpus.errors import InputError
from corpus.tables.cells import as_text
from corpus.tables.formats import NumberedCells

logger = logging.getLogger(__name__)

_AMOUNT = r"[-+(]?[$€£¥]? ?\d[\d.,' \xa0]*\)? ?(?:[%$€£¥]|[a-z]+s)?"
_TOTAL = re.compile(
    r"(?=[A-Z])(?i:(?:grand |sub-? ?)?totals?|sum|summe|gesamt|totale|totaal)"
    rf"(?:(?: [a-z]+s)? ?:)?(?: {_AMOUNT})?"
)
_FIGURE = re.compile(rf"{_AMOUNT}|=(?:SUM|SUBTOTAL|COUNTA?|AVERAGE)\(.*\)|-?")
# Below Qualtrics' column names come their titles: these, and then the questions.
_QUALTRICS_TITLES = {"ResponseId": "responseid", "StartDate": "startdate", "V1": "responseid"}
_FILLED_BY_QUALTRICS = re.compile(r"ResponseId|(Start|End|Recorded)Date", re.IGNORECASE)
_IMPORT_ID = re.compile(r"""\{["']ImportId["']:""")


def without_furniture(
    path: Path, width: int, rows: Callable[[], NumberedCells]
) -> Callable[[], NumberedCells]:
    """Each row is judged by itself wherever it stands, so that no record decides another's fate."""
    reported: set[str] = set()

    def data() -> NumberedCells:
        rest = rows()
        start = list(islice(rest, 2))
        questions = _row_of_questions(path, start, width)
        for number, cells in chain(start, rest):
            kind = "a survey's header" if number == questions else _kind(cells, width)
            if kind is None:
                yield number, cells
            elif kind not in reported:
                reported.add(kind)
                logger.warning("%s: row %d is %s, so such rows are left out.", path, number, kind)

    return data


def _row_of_questions(
    path: Path, start: list[tuple[int, dict[str, Any]]], width: int
) -> int | None:
    """The first row, if the second shows it to be a header in a cell that no respondent fills."""
    if len(start) < 2 or not _is_import_ids(start[1][1]):
        return None
    (first, above), (second, ids) = start
    own = (as_text(ids[name]) for name in ids if _FILLED_BY_QUALTRICS.fullmatch(name))
    if _kind(above, width) or any(map(_IMPORT_ID.match, own)):
        return first
    raise InputError(
        f"{path}: row {second} looks like the last header row of a Qualtrics export, but no "
        f"column such as ResponseId confirms it. Delete it, and row {first} too if that holds the "
        "questions."
    )


def may_have_furniture(names: list[str], first_cells: Iterable[str]) -> bool:
    """False only if rows that start with these cells are surely all data."""
    return not _QUALTRICS_TITLES.keys().isdisjoint(names) or any(
        not cell.strip() or cell[0] == "{" or _TOTAL.fullmatch(cell.strip()) for cell in first_cells
    )


def _kind(cells: dict[str, Any], width: int) -> str | None:
    if width < 2 or not cells:  # in one column, "Total" may as well be a text
        return "a survey's header" if _is_import_ids(cells) else None
    values = iter(cells.values())
    for first in values:
        if first is not None and first != "":
            break
    if not isinstance(first, str):
        return None
    if first[:1].isdigit() and _QUALTRICS_TITLES.keys().isdisjoint(cells):
        return None  # most rows, which begin with a number or a date
    if _TOTAL.fullmatch(first.strip()) and all(
        _FIGURE.fullmatch(as_text(value).strip()) for value in values
    ):
        return "a total"
    if len(cells) == 1 and first.strip() == "```":  # the table was copied from Markdown
        return "a code fence"
    if first.startswith("{") and _is_import_ids(cells):
        return "a survey's header"
    for name, title in _QUALTRICS_TITLES.items():
        if name in cells and fold(as_text(cells[name])) == title:
            return "a survey's header"
    return None


def _is_import_ids(cells: dict[str, Any]) -> bool:
    marks = [_IMPORT_ID.match(as_text(value)) for value in cells.values()]
    return sum(map(bool, marks)) > len(marks) / 2
