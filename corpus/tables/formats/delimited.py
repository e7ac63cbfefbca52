"""CSV and TSV, with the delimiter worked out from the file."""

import csv
import logging
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from corpus.errors import InputError
from corpus.tables.cells import as_text, guard_formula, unguard_formula
from corpus.tables.decoding import detect_encoding, numbered_lines, open_text, unix_lines
from corpus.tables.formats import RowSource
from corpus.tables.formats.furniture import may_have_furniture
from corpus.tables.formats.grid import GridRow, Header, find_header, read_grid, sample
from corpus.tables.limits import MAX_ROW, MAX_TEXT, check_columns, too_long
from corpus.tables.streams import extension

logger = logging.getLogger(__name__)

_BLOCK = MAX_TEXT // 2  # characters; a cell within two of these is not too long
_LONG_SPAN, _SEVERAL = 5, 3  # lines
_NUMBER = (True, False, False)  # see `_look`
# For a file of one column, whose commas are text. No decoded file holds a lone surrogate.
_NO_DELIMITER = "\ud800"
_EXCEL_HINT = re.compile(r'"?sep=([^"\r\n])"?\s*', re.IGNORECASE)


class _Lines:
    """A file's lines for the csv module, with those of the row at hand kept in `taken`."""

    def __init__(self, path: Path, encoding: str) -> None:
        self._path, self._lines = path, numbered_lines(path, encoding)
        self._returned: deque[tuple[int, str]] = deque()
        self.taken: list[str] = []
        self.row, self._length = 1, 0

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        position, line = self._returned.popleft() if self._returned else next(self._lines)
        self._length += len(line)
        if self._length > MAX_ROW:
            raise too_long(self._path, self.row, MAX_ROW)
        if not self.taken and (line.isspace() or (position == 1 and _EXCEL_HINT.fullmatch(line))):
            line = "\n"
        self.taken.append(line)
        return line

    def keep_first(self) -> None:
        self._returned.extendleft((0, line) for line in reversed(self.taken[1:]))

    def end_row(self) -> None:
        self.taken, self.row, self._length = [], self.row + 1, 0


@dataclass(frozen=True)
class Layout:
    path: Path
    encoding: str
    delimiter: str
    spaced: bool = False  # a space follows every delimiter
    strict: bool = True
    width: int = 0  # the header's, once it is known

    def rows(self) -> Iterator[GridRow]:
        """Every row, numbered as a spreadsheet would show it."""
        csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT + 1))
        lines = _Lines(self.path, self.encoding)
        reader = csv.reader(
            lines, delimiter=self.delimiter, skipinitialspace=self.spaced, strict=self.strict
        )
        while True:
            try:
                cells = next(reader)
            except StopIteration:
                return
            except csv.Error as error:
                if not self._may_be_unquoted(lines.taken[0]):
                    raise self._refusal(lines.row, error) from None
                lines.keep_first()
                cells = self._split(lines.taken[0])
            else:
                if len(lines.taken) > 1:
                    self._refuse_swallowing(lines)
                elif len(cells) < self.width and cells and self._may_be_unquoted(lines.taken[0]):
                    cells = self._split(lines.taken[0])
            check_columns(self.path, len(cells))
            if len(lines.taken) > 1 or "'" in lines.taken[0]:
                cells = list(map(unguard_formula, cells))
            yield lines.row, cells
            lines.end_row()

    def _split(self, line: str) -> list[str]:
        return line.rstrip("\r\n").split(self.delimiter)

    @property
    def _is_tabbed(self) -> bool:
        """Many programs write these with no quoting, and a text may begin with a quote."""
        if self.delimiter == _NO_DELIMITER:
            return _delimiter_for(self.path) == "\t"
        return self.delimiter == "\t"

    def _may_be_unquoted(self, line: str) -> bool:
        """Decided for each line, since a choice for the whole file would be one record's."""
        return self._is_tabbed and len(self._split(line)) == self.width

    def _refuse_swallowing(self, lines: _Lines) -> None:
        """One text that begins with a quote and a later one that ends with one look like one."""
        split = [self._split(line) for line in lines.taken if line.strip()]
        is_row = [len(cells) == self.width for cells in split]
        if self._is_tabbed:
            swallows = any(is_row[1:-1]) or (is_row[0] and is_row[-1])
        else:
            swallows = len(split[0]) >= self.width > 1 and self._are_rows(split)
        if self.width == 1 and not swallows and len(split) >= _LONG_SPAN:
            logger.warning(
                "%s, row %d: double quotes make one text of %d lines. If each line is a text, "
                "remove the quotes, or name the file .txt.",
                *(self.path, lines.row, len(lines.taken)),
            )
        if swallows:
            raise InputError(
                f"{self.path}, row {lines.row}: a double quote opens a text that runs over "
                f"{len(lines.taken):,} lines, which could also be rows of their own. If they are "
                "rows, remove that quote. If they are one text, save the file as .xlsx or .jsonl."
            )

    def _are_rows(self, lines: list[list[str]]) -> bool:
        """Whether most lines below the first are divided as rows are, and not as prose is.

        A comma in prose comes before a space or the line's end. A few lines may lack that space
        by chance, so their other cells must also look like those of the first line. Lines that
        have the space count too, if several of them look so and hold a number, as ids do.
        """
        first, *rest = lines
        quoted = next((n for n, cell in enumerate(first) if cell.lstrip().startswith('"')), 0)
        if quoted >= self.width:
            return False
        after = self.width - 1 - quoted  # counted from the end, since the text may hold a comma

        def looks(cells: list[str]) -> list[tuple[bool, bool, bool]]:
            return list(map(_look, cells[:quoted] + cells[len(cells) - after :]))

        whole = [cells for cells in rest if len(cells) == self.width and cells[quoted].strip()]
        tight = [cells for cells in whole if not any(cell[:1] == " " for cell in cells)]
        if len(tight) < _LONG_SPAN:
            tight = [
                cells for cells in (whole if self.spaced else tight) if looks(cells) == looks(first)
            ]
        numbers = {n: look for n, look in enumerate(looks(first)) if look == _NUMBER}
        numbered = [c for c in whole if numbers and numbers.items() <= set(enumerate(looks(c)))]
        return 2 * max(len(tight), len(numbered) if len(numbered) >= _SEVERAL else 0) > len(rest)

    def _refusal(self, row: int, error: csv.Error) -> InputError:
        if "field limit" in str(error):
            return too_long(self.path, row, MAX_TEXT)
        return InputError(
            f"{self.path}, row {row}: a double quote is not closed, or text follows it. "
            'Inside a quoted text, write each " as "".'
        )

    def glance(self) -> list[GridRow]:
        """The first rows, read leniently, since this may be the wrong delimiter."""
        rows: list[GridRow] = []
        with suppress(InputError):
            rows.extend(sample(self.path, replace(self, strict=False).rows()))
        return rows


def _look(cell: str) -> tuple[bool, bool, bool]:
    """Enough to tell an id, a name and a phrase apart."""
    cell = cell.strip()
    has_digit = any(map(str.isdigit, cell))
    return has_digit, " " in cell, not has_digit and cell[:1].isupper()


def _delimiter_for(path: Path) -> str:
    return "\t" if extension(path) in (".tsv", ".tab", ".txt") else ","


def _plausibility(header: Header) -> tuple[float, ...]:
    divides = len(header.names) > 1 and header.fit >= 0.5
    named = header.expected or header.common
    return (header.expected, header.common, named or divides, header.fit, len(header.names))


def sniff(path: Path, encoding: str, expect: Sequence[str]) -> tuple[Layout, Header | None]:
    """Try each delimiter, and keep the one under which the file looks most like a table."""
    delimiters = list(dict.fromkeys([_delimiter_for(path), *",;\t|", _NO_DELIMITER]))
    _, first_line = next(numbered_lines(path, encoding), (0, ""))
    if hint := _EXCEL_HINT.fullmatch(first_line):
        delimiters = [hint[1]]
    layouts = [Layout(path, encoding, delimiter) for delimiter in delimiters]
    headers = {layout: h for layout in layouts if (h := find_header(layout.glance(), expect))}
    if not headers:
        list(sample(path, layouts[0].rows()))  # raises whatever kept every glance empty
        return layouts[0], None
    layout = max(headers, key=lambda layout: _plausibility(headers[layout]))
    header = headers[layout]
    if not any(map(str.strip, _first_cells(layouts[0]))):
        return layout, None
    for other in headers.values():
        # Under the wrong delimiter, a line of some record's text can look like a better header.
        if other.has_main and len(other.names) > 1 and other.number < header.number:
            return layout, replace(header, rival=other.number)
    if len(header.names) == 1:
        return replace(layout, delimiter=_NO_DELIMITER), header
    if _is_spaced(layout, header):
        layout = replace(layout, spaced=True)
        return layout, find_header(layout.glance(), expect)
    return layout, header


def _first_cells(layout: Layout) -> list[str]:
    """The first filled row. A file of commas alone has none, though it has for other delimiters."""
    return next(sample(layout.path, replace(layout, strict=False).rows()), (0, []))[1]


def _is_spaced(layout: Layout, header: Header) -> bool:
    names = next(cells for number, cells in layout.glance() if number == header.number)
    return layout.delimiter != " " and all(name[:1] == " " for name in names[1:])


def read_layout(layout: Layout, header: Header | None) -> RowSource:
    layout = replace(layout, width=len(header.names) if header else 0)
    source = read_grid(layout.path, header, layout.rows, ragged=False)
    if header and header.number == 1 and source.columns == header.names and not layout.spaced:
        return replace(source, at_once=partial(_at_once, layout, header.names))
    return source


def _at_once(layout: Layout, names: list[str]) -> dict[str, list[str]] | None:
    """Split a file in bulk, which is far quicker, if it has nothing that needs a closer look."""
    width, delimiter = len(names), layout.delimiter
    columns: list[list[str]] = [[] for _ in names]
    with open_text(layout.path, layout.encoding) as file:
        if width < 2 or '"' in file.readline(MAX_ROW):
            return None
        while block := file.read(_BLOCK):
            rest = file.readline(_BLOCK)
            block = unix_lines(block + rest).removesuffix("\n")
            if len(rest) == _BLOCK or any(mark in block for mark in "\"'\0\ufeff"):
                return None
            if {line.count(delimiter) for line in block.split("\n")} != {width - 1}:
                return None
            cells = block.replace("\n", delimiter).split(delimiter)
            for position, column in enumerate(columns):
                column += cells[position::width]
    starts = set(columns[0])
    if names[0] in starts or may_have_furniture(names, starts):
        return None
    return dict(zip(names, columns, strict=True))


def read(path: Path, expect: Sequence[str], encoding: str | None) -> RowSource:
    return read_layout(*sniff(path, detect_encoding(path, encoding), expect))


def write(
    path: Path, scratch: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]
) -> None:
    with scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=_delimiter_for(path))
        writer.writerow(guard_formula(as_text(column)) for column in columns)
        for row in rows:
            cells = [guard_formula(as_text(row.get(column))) for column in columns]
            if len(cells) == 1 and cells[0].isspace():
                file.write(f'"{cells[0]}"\r\n')  # bare, it would be an empty row
            else:
                writer.writerow(cells)
