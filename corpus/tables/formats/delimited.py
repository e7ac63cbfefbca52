"""CSV and TSV, through the csv module.

The separator is the one that divides the header. `csv.Sniffer` judges by the records, so one
record could change how the others are read. So do CleverCSV, DuckDB and pandas, which also misread
over a quarter of the files of `benchmarks.operations.table_peers` in silence.
"""

import csv
import logging
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from corpus.errors import InputError
from corpus.tables.cells import as_text, guard_formula, unguard_formula
from corpus.tables.decoding import detect_encoding, numbered_lines, open_text, unix_lines
from corpus.tables.formats import Hints, RowSource
from corpus.tables.formats.extra_rows import may_have_extra_rows
from corpus.tables.formats.grid import GridRow, Header, find_header, read_grid, sample
from corpus.tables.limits import MAX_TEXT, check_columns, too_long
from corpus.tables.streams import extension

logger = logging.getLogger(__name__)

# For a file of one column, whose commas are text. No decoded file holds a lone surrogate.
_NO_SEPARATOR = "\ud800"
_EXCEL_HINT = re.compile(r'"?sep=([^"\r\n])"?\s*', re.IGNORECASE)
_CODE = re.compile(r"\s*\S*\d\S*\s*")  # an id, a number or a date
_MANY_LINES = 5
_PROOFS = 3  # so many quoted texts of several lines show that a program put the quotes there


@dataclass(frozen=True)
class Layout:
    path: Path
    encoding: str
    separator: str
    spaced: bool = False  # a space follows every separator
    strict: bool = True
    width: int = 0  # the header's, once it is known

    def rows(self) -> Iterator[GridRow]:
        """Every row, numbered as a spreadsheet would show it."""
        csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT))
        unread, again, taken = numbered_lines(self.path, self.encoding), deque[str](), list[str]()

        def next_line() -> str | None:
            position, line = (0, again.popleft()) if again else next(unread, (0, ""))
            is_blank = line.isspace() or (position == 1 and _EXCEL_HINT.fullmatch(line))
            taken.append("\n" if is_blank and not taken else line)
            return taken[-1] or None

        def reader() -> Iterator[list[str]]:
            options: Any = {"skipinitialspace": self.spaced, "strict": self.strict}
            return csv.reader(iter(next_line, None), delimiter=self.separator, **options)

        parsed, quoting = reader(), _Quoting(self)
        for number in count(1):
            taken.clear()
            try:
                if (cells := next(parsed, None)) is None:
                    return quoting.settle()
            except csv.Error as error:
                if not self._may_be_unquoted(taken[0]):
                    raise self._refusal(number, error) from None
                again.extendleft(filter(None, reversed(taken[1:])))
                quoting.has_bare = True
                cells, parsed = self.split(taken[0]), reader()
            else:
                quoting.read(number, taken, cells)
                if (
                    len(taken) == 1
                    and 0 < len(cells) < self.width
                    and self._may_be_unquoted(taken[0])
                ):
                    cells = self.split(taken[0])
            check_columns(self.path, len(cells))
            if len(taken) > 1 or "'" in taken[0]:
                cells = list(map(unguard_formula, cells))
            yield number, cells

    def glance(self) -> list[GridRow]:
        """The first rows, read leniently, since this may be the wrong separator."""
        rows: list[GridRow] = []
        with suppress(InputError):
            rows.extend(sample(self.path, replace(self, strict=False).rows()))
        return rows

    def split(self, line: str) -> list[str]:
        return line.rstrip("\r\n").split(self.separator)

    @property
    def is_tabbed(self) -> bool:
        """Many programs write these with no quoting, and a text may begin with a quote."""
        return (_separator_for(self.path) if self.width == 1 else self.separator) == "\t"

    def _may_be_unquoted(self, line: str) -> bool:
        """Decided for each line, since a choice for the whole file would be one record's."""
        return self.is_tabbed and len(self.split(line)) == self.width

    def _refusal(self, row: int, error: csv.Error) -> InputError:
        if "field limit" in str(error):
            return too_long(self.path, row, MAX_TEXT)
        return InputError(
            f"{self.path}, row {row}: a double quote is not closed, or text follows it. "
            'Inside a quoted text, write each " as "".'
        )


class _Quoting:
    """Tells a text of several lines from rows that lie between two stray quotes.

    To a CSV parser they are the same. Other rows may get the file refused, but never change how
    one is read.
    """

    def __init__(self, layout: Layout) -> None:
        self._layout, self._doubt = layout, ""
        self._separator = layout.separator if layout.width > 1 else _separator_for(layout.path)
        self._is_often_bare = layout.width == 1 or layout.is_tabbed
        self._rows, self._proofs = -1, 0  # the header is no row
        self.has_bare = False  # whether a text that needed quotes went without

    def read(self, number: int, lines: list[str], cells: list[str]) -> None:
        """Take in a row, which these lines made."""
        first = lines[0]
        self._rows += bool(cells)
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
        if self._doubt and (self.has_bare or self._proofs < min(_PROOFS, self._rows)):
            if self.has_bare or self._is_often_bare:
                raise InputError(self._doubt)
            logger.warning("%s It is read as one text.", self._doubt)

    def _judge(self, number: int, lines: list[str]) -> None:
        layout, width = self._layout, self._layout.width
        split = [layout.split(line) for line in lines if line.strip()]
        opens = f"{layout.path}, row {number}: a double quote opens a text of {len(lines):,} lines"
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
            if len(split) > 2 or layout.spaced or split[0][-1][:1].strip():
                raise InputError(doubt)
            self._doubt = self._doubt or doubt


def _ends_otherwise(lines: list[str]) -> bool:
    """Spreadsheets, and `write` below, end a row otherwise than the lines of its text."""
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


def _separator_for(path: Path) -> str:
    return "\t" if extension(path) in (".tsv", ".tab", ".txt") else ","


def _plausibility(header: Header) -> tuple[float, ...]:
    if header.has_main:  # then no row below it has a say, except to get the file refused
        first = min(header.number, header.rival or header.number)
        return 1, -first, header.expected, len(header.names), header.rival
    divides = len(header.names) > 1 and header.fit >= 0.5
    is_named = bool(header.expected or header.common)
    return 0, header.expected, header.common, is_named or divides, header.fit, len(header.names)


def find_layout(path: Path, hints: Hints) -> tuple[Layout, Header | None]:
    """Try each separator, and keep the one that gives the best header."""
    encoding = detect_encoding(path, hints.encoding)
    told = _EXCEL_HINT.fullmatch(next(numbered_lines(path, encoding), (0, ""))[1])
    with open_text(path, encoding) as file:
        start = file.read(MAX_TEXT)
    usual = dict.fromkeys([_separator_for(path), *filter(start.count, ",;\t|"), _NO_SEPARATOR])
    layouts = [Layout(path, encoding, s) for s in (told[1] if told else hints.separator or usual)]
    headers = {each: h for each in layouts if (h := find_header(each.glance(), hints.expect))}
    if layouts[0] not in headers:  # a file of commas alone has no rows
        return layouts[0], None
    layout = max(headers, key=lambda layout: _plausibility(headers[layout]))
    names = next(cells for number, cells in layout.glance() if number == headers[layout].number)
    if hints.separator and not headers[layout].has_main:
        found, header = find_layout(path, replace(hints, separator=None))
        if header and header.has_main and len(header.names) > 1:
            raise InputError(
                f"{path} is divided by {found.separator!r}, but data.separator is "
                f"{hints.separator!r}. Change that, or save the file as it was."
            )
    if len(names) == 1:
        return replace(layout, separator=_NO_SEPARATOR), headers[layout]
    layout = replace(layout, spaced=all(name[:1] == " " for name in names[1:]))
    return layout, find_header(layout.glance(), hints.expect)


def read_layout(layout: Layout, header: Header | None) -> RowSource:
    layout = replace(layout, width=len(header.names) if header else 0)
    source = read_grid(layout.path, header, layout.rows, ragged=False)
    separator = layout.separator if layout.width > 1 else None
    if separator and source.header_row == 1 and len(source.columns) == layout.width:
        source = replace(source, at_once=partial(_at_once, layout, source.columns))
    return replace(source, encoding=layout.encoding, separator=separator)


def _at_once(layout: Layout, columns: list[str]) -> dict[str, list[str]] | None:
    """Split a file with no quote or odd row in bulk: six times as quick, on a million votes."""
    with open_text(layout.path, layout.encoding) as file:
        text = unix_lines(file.read()).removeprefix("\ufeff").removesuffix("\n")
    separator, width = layout.separator, layout.width
    shapes = {(line.count(separator), len(line) > MAX_TEXT) for line in text.split("\n")}
    if layout.spaced or shapes != {(width - 1, False)} or any(c in text for c in "\"'\0\ufeff"):
        return None
    cells = text.replace("\n", separator).split(separator)
    starts = set(cells[width::width])
    if cells[0].strip() in starts or may_have_extra_rows(columns, starts):
        return None
    return {name: cells[width + place :: width] for place, name in enumerate(columns)}


def read(path: Path, hints: Hints) -> RowSource:
    layout, header = find_layout(path, hints)
    if header is None:
        list(sample(path, layout.rows()))  # raises whatever fault hid the header
    return read_layout(layout, header)


def write(
    path: Path, scratch: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]
) -> None:
    with scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=_separator_for(path))
        writer.writerow(guard_formula(as_text(column)) for column in columns)
        for row in rows:
            cells = [guard_formula(as_text(row.get(column))) for column in columns]
            if len(cells) == 1 and cells[0].isspace():
                file.write(f'"{cells[0]}"\r\n')  # bare, it would be an empty row
            elif any("\r\n" in cell for cell in cells):  # see `_ends_otherwise`
                options: Any = {"lineterminator": "\n", "quoting": csv.QUOTE_ALL}
                csv.writer(file, writer.dialect, **options).writerow(cells)
            else:
                writer.writerow(cells)
