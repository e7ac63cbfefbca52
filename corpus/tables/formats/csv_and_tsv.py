"""CSV and TSV, through the csv module.

The separator is the one that divides the header. `csv.Sniffer` judges by the records, so one
record could change how the others are read. So do CleverCSV, DuckDB and pandas, which also misread
over a quarter of the files of `benchmarks.operations.table_peers` in silence.
"""

import csv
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
from corpus.tables.cells import as_text
from corpus.tables.encodings import detect_encoding, numbered_lines, open_text, unix_lines
from corpus.tables.formats import Hints, RowSource
from corpus.tables.formats.header_row import GridRow, Header, find_header, read_grid, sample
from corpus.tables.formats.stray_quotes import QuoteCheck
from corpus.tables.formats.totals_and_survey_rows import may_have_extra_rows
from corpus.tables.formula_guard import guard_formula, unguard_formula
from corpus.tables.globs_and_gzip import extension
from corpus.tables.size_limits import MAX_TEXT, check_columns, too_long

# For a file of one column, whose commas are text. No decoded file holds a lone surrogate.
_NO_SEPARATOR = "\ud800"
_EXCEL_HINT = re.compile(r'"?sep=([^"\r\n])"?\s*', re.IGNORECASE)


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

        usual = _separator_for(self.path) if self.width == 1 else self.separator
        parsed, quoting = reader(), QuoteCheck(self.path, usual, self.width, spaced=self.spaced)

        def may_be_unquoted(line: str) -> bool:
            """Many programs write tabs with no quoting, and a text may begin with a quote.

            It is decided for each line, since a choice for the whole file would be one record's.
            """
            return usual == "\t" and len(self._split(line)) == self.width

        for number in count(1):
            taken.clear()
            try:
                if (cells := next(parsed, None)) is None:
                    return quoting.settle()
            except csv.Error as error:
                if not may_be_unquoted(taken[0]):
                    raise self._refusal(number, error) from None
                again.extendleft(filter(None, reversed(taken[1:])))
                quoting.has_bare = True
                cells, parsed = self._split(taken[0]), reader()
            else:
                quoting.read(number, taken, cells)
                if len(taken) == 1 and 0 < len(cells) < self.width and may_be_unquoted(taken[0]):
                    cells = self._split(taken[0])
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

    def _split(self, line: str) -> list[str]:
        return line.rstrip("\r\n").split(self.separator)

    def _refusal(self, row: int, error: csv.Error) -> InputError:
        if "field limit" in str(error):
            return too_long(self.path, row, MAX_TEXT)
        return InputError(
            f"{self.path}, row {row}: a double quote is not closed, or text follows it. "
            'Inside a quoted text, write each " as "".'
        )


def _separator_for(path: Path) -> str:
    return "\t" if extension(path) in (".tsv", ".tab", ".txt") else ","


def _plausibility(header: Header) -> tuple[float, ...]:
    """A key by which the headers that different separators give are ranked, the best highest.

    One with the main column is judged by itself, so no record can change the choice.
    """
    if header.has_main:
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
    if any(name[:1] != " " for name in names[1:]):
        return layout, headers[layout]
    layout = replace(layout, spaced=True)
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
            elif any("\r\n" in cell for cell in cells):  # `stray_quotes` says why
                options: Any = {"lineterminator": "\n", "quoting": csv.QUOTE_ALL}
                csv.writer(file, writer.dialect, **options).writerow(cells)
            else:
                writer.writerow(cells)
