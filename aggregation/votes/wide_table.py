"""A row for each item and a column for each worker. The original MACE tool's CSV has no header."""

import csv
import logging
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from decimal import Decimal
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from aggregation.votes.from_frame import encode
from aggregation.votes.label_spellings import MAYBE_MISSING, respell
from corpus.columns.names import fold
from corpus.errors import InputError
from corpus.label_syntax import Choices, label_key
from corpus.safe_writing import atomic_path
from corpus.tables.cells import as_text
from corpus.tables.encodings import detect_encoding, numbered_lines
from corpus.tables.formats import Hints
from corpus.tables.formats.csv_and_tsv import Layout, find_layout
from corpus.tables.formula_guard import guard_formula

logger = logging.getLogger(__name__)

_NO_VOTES = "%s: the column %s is left out, since it holds no votes."
_FEW_ROWS = 10
_ITEM = ("item", "task", "id")
_REMARKS = re.compile(r"text|(remark|note|comment)s?")
_UNIT = re.compile(r"[-–—]*|\(.*\)|\[.*\]")
_NUMBER = re.compile(r"-?\d+(\.\d+)?([eE][-+]\d\d)?")


class _WideTable(NamedTuple):
    workers: list[str]
    items: list[str]
    numbers: list[int]  # of the rows, in the file
    rows: list[list[str]]


def read_wide(
    path: Path | str,
    *,
    labels: Sequence[str] | None = None,
    encoding: str | None = None,
    multiple: bool = False,
) -> tuple[pd.DataFrame, list[str]]:
    """Return the votes and all the items, with rows and columns named "1", "2", ...

    An empty row is an item without votes, so that results line up with the file, but blank lines
    at the end are none. A table with a header and a column of items, as pandas writes one, gives
    its own names to workers and items.
    """
    path = Path(path)
    encoding = detect_encoding(path, encoding)
    choices = Choices(tuple(labels or ()), multiple)
    named = _named_table(path, encoding, choices)
    workers, items, numbers, rows = named or _numbered_table(path, encoding, choices)
    cast = [(row, column) for row, cells in enumerate(rows) for column, c in enumerate(cells) if c]
    if not cast:
        raise InputError(f"{path} holds no votes. Add a row for each item.")

    def where(index: int) -> str:
        row, column = cast[index]
        return f"{path}, row {numbers[row]}, column {workers[column]}"

    given = [rows[row][column] for row, column in cast]
    has_gaps = len(cast) < len(workers) * len(rows)
    whole = _as_integers(given, labels or (), decimal_comma=not multiple)
    spelled = respell(whole, labels, where, multiple=multiple)
    if not (labels or has_gaps or multiple):
        _refuse_gap_words(spelled, where)
    frame = pd.DataFrame(
        {
            "item": [items[row] for row, _ in cast],
            "worker": [workers[column] for _, column in cast],
            "label": spelled,
        }
    )
    if not labels and not named:
        _refuse_names(path, frame[frame["label"].notna()], rows[0], workers[0])
    if not (labels or multiple):
        _refuse_notes(path, frame[frame["label"].notna()])
    # Every pair has a cell here, so a missing value is no vote. Only "?" is an abstention.
    is_vote = [label is not None or cell == "?" for label, cell in zip(spelled, given, strict=True)]
    return frame[is_vote].reset_index(drop=True), items


def write_wide(
    votes: pd.DataFrame,
    path: Path | str,
    *,
    items: Iterable[Hashable] | None = None,
    labels: Iterable[Hashable] | None = None,
) -> tuple[pd.Index, pd.Index]:
    """Write votes, and return the items and workers that the rows and columns stand for."""
    coded = encode(votes, items=items, labels=labels)
    ballots = coded.votes
    if ballots.has_versions or (ballots.weight < 1).any():
        raise InputError(
            "The wide format holds one answer from each worker on each item. "
            "Write each version to a file of its own, and keep one of any conflicting answers."
        )
    names = np.array([guard_formula(as_text(label)) for label in coded.labels], dtype=object)
    starts = np.searchsorted(ballots.item, np.arange(ballots.n_items + 1))
    with atomic_path(Path(path)) as scratch, scratch.open("w", encoding="utf-8", newline="") as out:
        writer = csv.writer(out, lineterminator="\n")
        for item in coded.shown:
            row = np.full(ballots.n_workers, "", dtype=object)
            own = slice(starts[item], starts[item + 1])
            row[ballots.worker[own]] = names[ballots.label[own]]
            # The csv module would write a lone empty cell as "", which MACE takes for a label.
            writer.writerow(row if len(row) > 1 or row.any() else [])
    return coded.items[coded.shown].infer_objects(), coded.workers.infer_objects()


def _numbered_table(path: Path, encoding: str, choices: Choices) -> _WideTable:
    """Each row is an item, but for a title, a code fence and a row of the workers' names."""
    rows = _rows(_layout(path, encoding, choices.multiple))
    if next(numbered_lines(path, encoding), (0, ""))[1].lower().lstrip('"').startswith("sep="):
        del rows[1]
    start, names = _start_of_votes(rows, choices)
    if start:
        rows = {number: cells for number, cells in rows.items() if number >= start}
        logger.warning("%s: row %d is item 1, since those above hold no label.", path, start)
    width = _common_width(path, rows)
    while width > 1 and len(rows[next(reversed(rows))]) < 2:  # it has no cell for each worker
        rows.popitem()
    if empty := [number for number in rows if not any(rows[number])]:
        logger.warning("%s: an empty row, such as row %d, counts as an item.", path, empty[0])
    workers, items = names or _numbers(width, start=1), _numbers(len(rows), start=1)
    columns = [[cells[n] for cells in (names, *rows.values()) if any(cells)] for n in range(width)]
    kept = [
        n for n in range(width) if width < 3 or not _holds_remarks(columns[n], columns, choices)
    ]
    for place in sorted(set(range(width)) - set(kept)):
        logger.warning(_NO_VOTES, path, columns[place][0])
    votes = [[cells[n] for n in kept] if any(cells) else [] for cells in rows.values()]
    return _WideTable([workers[n] for n in kept], items, list(rows), votes)


def _start_of_votes(rows: dict[int, list[str]], choices: Choices) -> tuple[int, list[str]]:
    """The first row below a title or the workers' names, and those names. 0 if that is not sure.

    Neither holds a label, which is one that is listed or, with no list, one that is repeated.
    """

    def keys(cell: str) -> list[str]:
        return [label_key(part) for part in (cell.split(";") if choices.multiple else [cell])]

    uses = Counter(key for cells in rows.values() for cell in cells if cell for key in keys(cell))
    listed = [label_key(label) for label in choices.labels]

    def is_vote(cell: str) -> bool:
        if listed:  # a misspelt label is a vote too, and gets its own error later
            is_label = choices.read(cell) or any(
                get_close_matches(k, listed, cutoff=0.8) for k in keys(cell)
            )
        else:
            is_label = any(uses[key] > 1 for key in keys(cell))
        return bool(is_label) or cell.casefold() in ("?", "nan", *MAYBE_MISSING)

    first = next((number for number in rows if any(map(is_vote, rows[number]))), 0)
    above = [number for number in rows if number < first and any(rows[number])]
    if not above or any(any(rows[number][1:]) for number in above[:-1]):
        return 0, []
    names, width = rows[above[-1]], len(rows[first])
    below = [[*filter(None, cells)] for n, cells in rows.items() if n >= first and any(cells)]
    stands_out = len(below) >= _FEW_ROWS and all(any(map(is_vote, cells)) for cells in below)
    if not any(names[1:]):
        # A row as wide as the table could be one vote for a rare label, unless a gap sets it off,
        # or the table has neither lone votes nor rare labels.
        is_title = above[-1] < first - 1 or all(len(rows[number]) < width for number in above)
        is_title |= stands_out and all(len(c) > 1 and all(map(is_vote, c)) for c in below)
        return first if is_title and width > 1 else 0, []
    are_names = len({name for name in names if fold(name) not in ("", *_ITEM)}) == width
    return (above[-1] + 1, names) if are_names and (choices.labels or stands_out) else (0, [])


def _named_table(path: Path, encoding: str, choices: Choices) -> _WideTable | None:
    """None unless a row names the workers and a column the items. Other rows are then no items."""
    layout, header = find_layout(path, Hints(_ITEM, encoding))
    if not (header and header.expected):  # pandas gives its index no name
        layout, header = _layout(path, encoding, choices.multiple), None
    every = {number: cells for number, cells in _rows(layout).items() if any(cells)}
    start = header.number if header else next((n for n in every if any(every[n][1:])), 0)
    filled = {number: cells for number, cells in every.items() if number >= start}
    if units := _row_of_units(filled, choices):
        del filled[units]
    if len(filled) < 3:
        return None
    top, *numbers = filled
    places = range(_common_width(path, filled))
    columns = [[cells[place] for cells in filled.values()] for place in places]
    columns = [column for column in columns if any(column)]
    row_numbers = _numbers(len(numbers), start=0)
    indexes = [column for column in columns if fold(column[0]) in _ITEM]
    indexes += [c for c in columns if not c[0] and _as_integers(c[1:]) == row_numbers]
    index = (indexes or columns)[0]
    columns.remove(index)
    remarks = [column for column in columns if _holds_remarks(column, columns, choices)]
    columns = [column for column in columns if column not in remarks]
    workers, items = [column[0] for column in columns], index[1:]
    if _as_integers(items) == row_numbers:
        items = row_numbers
    answers = {cell for column in columns for cell in column[1:]} | {""}
    if len(workers) < 2 or fold(index[0]) not in ("", *_ITEM):
        return None
    if not (_are_names(workers, answers) and _are_names(items, answers)):
        return None
    if min(every) < top:
        logger.warning("%s: the rows above row %d are taken for a title.", path, top)
    if units:
        logger.warning("%s: row %d has no item or label, so it is left out.", path, units)
    for name, *_ in remarks:
        logger.warning(_NO_VOTES, path, name)
    if items == row_numbers:
        items = _numbers(len(items), start=1)
        logger.warning(
            "%s: pandas' row numbers are left out, and the items are numbered from 1.", path
        )
    _, *rows = map(list, zip(*columns, strict=True))
    return _WideTable(workers, items, numbers, rows)


def _row_of_units(rows: dict[int, list[str]], choices: Choices) -> int:
    """The row below the header, if even its item is a dash or in brackets, as no vote is. Or 0."""
    if len(rows) < 2:
        return 0
    _, number, *later = rows
    units = set(filter(None, rows[number]))
    if not all(map(_UNIT.fullmatch, units)) or any(map(choices.read, units)):
        return 0
    return number if all(units.isdisjoint(rows[other]) for other in later) else 0


def _holds_remarks(column: list[str], columns: list[list[str]], choices: Choices) -> bool:
    """Its first cell must say so and be no label, and no other column may share a value."""
    name, *cells = column
    if not _REMARKS.fullmatch(fold(name)) or choices.read(name) or name in cells:
        return False
    others = {label_key(cell) for other in columns if other is not column for cell in other}
    return others.isdisjoint(map(label_key, filter(None, column)))


def _are_names(names: list[str], answers: set[str]) -> bool:
    is_distinct = len(set(names)) == len(names) and answers.isdisjoint(names)
    return is_distinct or names == _numbers(len(names), start=0)


def _rows(layout: Layout) -> dict[int, list[str]]:
    rows = ((number, [as_text(cell).strip() for cell in cells]) for number, cells in layout.rows())
    return {n: cells for n, cells in rows if not (len(cells) == 1 and cells[0].startswith("```"))}


def _common_width(path: Path, rows: dict[int, list[str]]) -> int:
    width = next((len(cells) for cells in rows.values() if any(cells)), 0)
    for number, cells in rows.items():
        if any(cells) and len(cells) != width:
            raise InputError(
                f"{path}, row {number}: {len(cells)} columns, but earlier rows have {width}. "
                "Give every worker a cell in each row, empty where they did not vote."
            )
    return width


def _layout(path: Path, encoding: str, multiple: bool) -> Layout:
    layouts = {mark: Layout(path, encoding, mark) for mark in ",;\t"}
    widths = {mark: [len(cells) for _, cells in layouts[mark].glance()] for mark in layouts}
    if multiple and max([0, *widths[","], *widths["\t"]]) > 1:
        widths[";"] = []  # which then joins the labels in a cell
    return layouts[max(layouts, key=lambda mark: sum(widths[mark]))]


def _numbers(count: int, *, start: int) -> list[str]:
    return [str(number) for number in range(start, start + count)]


def _as_integers(
    cells: list[str], labels: Sequence[str] = (), *, decimal_comma: bool = False
) -> list[str]:
    """pandas writes 1 as 1.0 or 1,0 in every column that has a gap, and NumPy as 1.000e+00."""
    numbers = {}
    for cell in set(cells) - set(labels):
        text = re.sub(r",(?=\d\d?$)", ".", cell) if decimal_comma else cell
        if (found := _NUMBER.fullmatch(text)) and found.lastindex:
            numbers[cell] = Decimal(text)
    if any(number != number.to_integral() for number in numbers.values()):  # a finer scale
        return cells
    return [str(int(numbers[cell])) if cell in numbers else cell for cell in cells]


def _refuse_gap_words(labels: list[str | None], where: Callable[[int], str]) -> None:
    for index, label in enumerate(labels):
        if label and label.casefold() in (*MAYBE_MISSING, "none"):
            raise InputError(
                f"{where(index)}: {label} may be a label, or a missing vote. "
                "List the labels with --label."
            )


def _refuse_notes(path: Path, votes: pd.DataFrame) -> None:
    """A column of remarks would pass for a worker, who alone never gives another's label."""
    is_shared = votes.groupby("label")["worker"].transform("nunique") > 1
    agrees = is_shared.groupby(votes["worker"]).any()
    if agrees.any() and not agrees.all():
        raise InputError(
            f"{path}: the column {agrees.idxmin()} shares no label with the others. "
            "Remove it or, if it does hold votes, list the labels with --label."
        )


def _refuse_names(path: Path, votes: pd.DataFrame, first: list[str], leftmost: str) -> None:
    """A title, a header or a column of ids would pass for votes, though none is ever repeated."""
    once = ~votes["label"].duplicated(keep=False)
    corner, *names = first or [""]
    may_be_header = fold(corner) in _ITEM or (not corner and len(names) > 1 and all(names))
    if once.empty or (once.all() and not may_be_header):
        return
    row = votes["item"] == votes["item"].iloc[0]
    column = votes["worker"] == leftmost
    width = votes["worker"].nunique()
    is_numbered = len(first) > 2 and first == _numbers(len(first), start=0)
    is_full = row.sum() >= max(width - 1, min(width, 2))  # pandas gives its index no name
    if is_numbered or (once[row].all() and (is_full or column[row].all())):
        place = "its first row looks like a header or a title"
    elif once[column].all() and column.sum() == votes["item"].nunique() >= _FEW_ROWS:
        place = "column 1 looks like item ids"
    else:
        return
    raise InputError(
        f"{path}: {place}, but may hold votes. "
        "Remove it, or list the labels with --label if it does."
    )
