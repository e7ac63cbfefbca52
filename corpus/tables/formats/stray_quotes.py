"""Tell a quoted text of several lines from rows that lie between two stray quotes.

To a CSV parser they are the same. Other rows may get the file refused, but never change how one
is read.
"""

import logging
import re
from pathlib import Path

from corpus.errors import InputError

logger = logging.getLogger(__name__)

_CODE = re.compile(r"\s*\S*\d\S*\s*")  # an id, a number or a date
_MANY_LINES = 5
_PROOFS = 3  # so many quoted texts of several lines show that a program put the quotes there


class QuoteCheck:
    """Follows one reading of a file whose header has `width` cells, or 0 if it is not known."""

    def __init__(self, path: Path, separator: str, width: int, *, spaced: bool) -> None:
        self._path, self._separator, self._width, self._spaced = path, separator, width, spaced
        self._is_often_bare = width == 1 or separator == "\t"
        self._doubt, self._proofs = "", 0
        self.has_bare = False  # whether a text that needed quotes went without

    def read(self, number: int, lines: list[str], cells: list[str]) -> None:
        """Take in a row, which these lines made."""
        first = lines[0]
        if '"' in first or len(cells) == 1:
            needy = [cell for cell in cells if '"' in cell or self._separator in cell]
            if len(lines) > 1:
                self._proofs += 1
            elif any('"{}"'.format(cell.replace('"', '""')) not in first for cell in needy):
                self.has_bare = True
            elif needy:
                self._proofs += _PROOFS
        if len(lines) > 1 and not _ends_otherwise(lines):
            self._judge(number, lines)

    def settle(self) -> None:
        """Refuse a row in doubt, unless the file shows that it quotes every text that needs it."""
        if self._doubt and (self.has_bare or self._proofs < _PROOFS):
            if self.has_bare or self._is_often_bare:
                raise InputError(self._doubt)
            logger.warning("%s It is read as one text.", self._doubt)

    def _judge(self, number: int, lines: list[str]) -> None:
        width, filled = self._width, (line.rstrip("\r\n") for line in lines if line.strip())
        split = [line.split(self._separator) if width > 1 else [line] for line in filled]
        opens = f"{self._path}, row {number}: a double quote opens a text of {len(lines):,} lines"
        remedy = "name the file .txt" if width == 1 else "remove that quote"
        doubt = (
            f"{opens}, which could also be rows of their own. If they are rows, {remedy}. If they "
            "are one text, save the file as .xlsx or .jsonl."
        )
        if width and self._is_often_bare:
            first, *middle, last = map(len, split)
            if first == last == width or (max(first, last) <= width and width in middle):
                self._doubt = self._doubt or doubt
        elif len(split[0]) >= width > 1 and _are_rows(split, width):
            # The first line may be as prose has it, such as "Hi," or "Yes, it broke".
            if len(split) > 2 or self._spaced or split[0][-1][:1].strip():
                raise InputError(doubt)
            self._doubt = self._doubt or doubt


def _ends_otherwise(lines: list[str]) -> bool:
    """Spreadsheets, and our own writer, end a row otherwise than the lines of its text."""
    *inner, end = (line[len(line.rstrip("\r\n")) :] for line in lines)
    is_all_quoted = lines[0].startswith('"') and lines[-1].endswith('"\n')
    return bool(end) and (end not in inner or (is_all_quoted and "\r\n" in inner))


def _are_rows(lines: list[list[str]], width: int) -> bool:
    """Whether most lines below the first are divided as rows are, and not as prose is.

    Rows have ids or numbers where the first has them. Prose has a space after each comma.
    """
    first, *rest = lines
    quoted = next((n for n, cell in enumerate(first) if cell.lstrip().startswith('"')), 0)
    beside = [*range(quoted), *range(quoted + 1 - width, 0)]  # the text may hold a comma
    coded = [place for place in beside if _CODE.fullmatch(first[place])]
    whole = [cells for cells in rest if len(cells) == width > quoted and cells[quoted].strip()]
    rows = [cells for cells in whole if not any(cell[:1] == " " for cell in cells)]
    if coded and len(rows) < _MANY_LINES:
        rows = [cells for cells in whole if all(_CODE.fullmatch(cells[n]) for n in coded)]
    return 2 * len(rows) > len(rest)
