"""Read a column of the owner's labels, which may have been filled in before the labels changed."""

import logging
import re
from collections.abc import Callable, Sequence
from itertools import chain

from corpus.errors import InputError
from corpus.label_syntax import NONE, Choices
from crowdveil.store.label_history import LabelHistory
from crowdveil.store.row_types import NO_FIT

logger = logging.getLogger(__name__)

_GAP = re.compile(r"\??|na|n/a|#n/a|nan|null|<na>|\\n", re.IGNORECASE)
"""How people and programs write an empty cell."""


def read_labels(
    cells: Sequence[str | None],
    history: LabelHistory,
    name: str,
    place: Callable[[int], str],
    *,
    in_use: Sequence[str] = (),
    is_kept_in_part: bool = False,
) -> list[str | None]:
    """Today's answer for each cell; None if it is empty, or a change has put it in doubt.

    For a message, `name` says what the labels are, and `place` where a cell is. `in_use` are
    labels that the writer of the cells is known to have had; see `LabelHistory.date_column`.
    """
    read = understand(cells, history, name, place, in_use)
    if doubtful := [row for row, cell in enumerate(cells) if read.get(cell or "", "") is None]:
        logger.warning(
            "%d %s labels are not used%s, since the labels have changed and they may not hold. "
            "Give them today's labels. The first is in %s.",
            *(len(doubtful), name, " for the new labels" * is_kept_in_part, place(doubtful[0])),
        )
    return [read.get(cell or "") for cell in cells]


def is_gap(cell: str | None) -> bool:
    return bool(_GAP.fullmatch(cell or ""))


def understand(
    cells: Sequence[str | None],
    history: LabelHistory,
    name: str,
    place: Callable[[int], str],
    in_use: Sequence[str] = (),
) -> dict[str, str | None]:
    """The answer for each cell that is not empty. An unknown label is an error."""
    # A column of numbers that has gaps comes back from pandas with 2.0 for 2.
    spellings = {cell: (cell, re.sub(r"\.0+$", "", cell)) for cell in set(cells) if cell}
    answers = history.read_column(chain(in_use, *spellings.values()))
    read = {
        cell: answers[one]
        for cell, both in spellings.items()
        for one in both[::-1]
        if one in answers
    }
    if name == "gold" and not history.multiple:
        read = {cell: NO_FIT for cell in spellings if cell.casefold() in (NONE, NO_FIT)} | read
    unknown = {cell for cell in spellings.keys() - read.keys() if not is_gap(cell)}
    if rows := [row for row, cell in enumerate(cells) if cell in unknown]:
        others = f" The same goes for {len(rows) - 1:,} later rows." if rows[1:] else ""
        if name == "gold" and not history.multiple:
            others = f' Write "{NONE}" where no label fits.{others}'
        raise InputError(
            f"{place(rows[0])}: the {name} label must be "
            f"{Choices(tuple(history.labels), history.multiple).expected}. Correct it, leave it "
            f"empty, or say under [task.old_labels] what it has become.{others}"
        )
    return read
