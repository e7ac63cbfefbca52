"""Tell a quoted text of several lines from rows that lie between two stray quotes.

To a CSV parser they are the same, so DuckDB and pandas join such rows in silence
(`benchmarks.operations.table_peers`). Other rows may get the file refused, but never change how
one is read.
"""

import logging
import math
import re
from pathlib import Path

from corpus.errors import InputError

logger = logging.getLogger(__name__)

_CODE = re.compile(r"\s*\S*\d\S*\s*")  # an id, a number or a date
_MANY_LINES = 5
_SAMPLE, _SHORT = 1000, 40  # rows, and characters
_PROOFS = (3, 20, math.inf)
"""So many quoted texts of several lines show that a program put the quotes there, against no sign
of rows but their shape, against one more sign, and against two."""


class QuoteCheck:
    """Follows one reading of a file whose header has `width` cells, or 0 if it is not known."""

    def __init__(self, path: Path, separator: str, width: int, *, spaced: bool) -> None:
        self._path, self._separator, self._width, self._spaced = path, separator, width, spaced
        self._is_often_bare = width == 1 or separator == "\t"
        self._proofs, self._has_quoted = 0, False
        self._doubts: dict[tuple[float, str | None], str] = {}
        """By the proofs that would lift each, and any blank that some row's last cell must have."""
        self._last_starts: set[str | None] = {None}
        self._short_cells: set[str] = set()  # such as labels and names
        self.has_bare = False  # whether a text that needed quotes went without

    def read(self, number: int, lines: list[str], cells: list[str]) -> None:
        """Take in a row, which these lines made."""
        first = lines[0]
        self._last_starts.add(cells[-1][:1] if cells else None)
        if number <= _SAMPLE:
            self._short_cells.update(cell for cell in cells if len(cell) <= _SHORT)
        if '"' in first or len(cells) == 1:
            needy = [cell for cell in cells if '"' in cell or self._separator in cell]
            if len(lines) > 1:
                self._proofs += 1
            elif any('"{}"'.format(cell.replace('"', '""')) not in first for cell in needy):
                self.has_bare = True
            elif needy:
                self._has_quoted = True
        if len(lines) > 1 and not _ends_otherwise(lines):
            self._judge(number, lines, cells)

    def settle(self) -> None:
        """Refuse a row in doubt, unless the file shows that it quotes every text that needs it.

        Even then the row is named, so that no rows are joined in silence.
        """
        proofs = self._proofs + _PROOFS[0] * self._has_quoted
        for (needed, start), doubt in self._doubts.items():
            if self.has_bare or (proofs < needed and start in self._last_starts):
                raise InputError(doubt)
        if lifted := [d for (_, start), d in self._doubts.items() if start in self._last_starts]:
            logger.warning(
                "%s It is read as one text, since the file is quoted with care.", lifted[0]
            )

    def _judge(self, number: int, lines: list[str], cells: list[str]) -> None:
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
                self._doubts.setdefault((_PROOFS[0], None), doubt)
        elif len(split[0]) >= width > 1:
            quoted = next((n for n, cell in enumerate(cells) if "\n" in cell or "\r" in cell), 0)
            rows, are_alike = self._rows_below(split, quoted)
            if 2 * rows < len(split):
                return
            # Prose has a space after each comma, but for those within a number.
            comma = re.escape(self._separator)
            is_tight = bool(re.search(rf"(?<!\d){comma}\d|{comma}[^\s\d]", cells[quoted]))
            signs = 2 if self._spaced or rows >= _MANY_LINES else is_tight + are_alike
            # "Hi," or "Yes, it broke" passes for a row only where some row ends as it does.
            start = split[0][-1][:1]
            is_prose = not signs and quoted < width - 1 and not start.strip()
            self._doubts.setdefault((_PROOFS[signs], start if is_prose else None), doubt)

    def _rows_below(self, lines: list[list[str]], quoted: int) -> tuple[int, bool]:
        """How many lines below the first are divided as rows are, and whether their cells fit.

        Rows have ids or numbers where the first has them, or else no space after a comma. Cells
        fit if they are ids of about one length, or if earlier rows have them too.
        """
        (first, *rest), width = lines, self._width
        left, right = range(min(quoted, width)), range(quoted + 1 - width, 0)
        coded = [place for place in (*left, *right) if _CODE.fullmatch(first[place])]
        whole = [cells for cells in rest if len(cells) >= width > quoted and cells[quoted].strip()]
        rows = [row for row in whole if len(row) == width and all(c[:1] != " " for c in row)]
        if coded and len(rows) < _MANY_LINES:
            rows = [row for row in whole if all(_CODE.fullmatch(row[n]) for n in coded)]
            return len(rows), all(abs(len(r[n]) - len(first[n])) <= 1 for r in rows for n in coded)
        inside = {*(first[n] for n in right), *(row[n] for row in rows for n in left)} - {""}
        return len(rows), bool(inside) and inside <= self._short_cells


def _ends_otherwise(lines: list[str]) -> bool:
    """Spreadsheets, and our own writer, end a row otherwise than the lines of its text."""
    *inner, end = (line[len(line.rstrip("\r\n")) :] for line in lines)
    is_all_quoted = lines[0].startswith('"') and lines[-1].endswith('"\n')
    return bool(end) and (end not in inner or (is_all_quoted and "\r\n" in inner))
