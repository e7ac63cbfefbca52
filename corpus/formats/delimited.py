"""CSV and TSV, with the delimiter worked out from the file."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from corpus.decoding import detect_encoding, numbered_lines
from corpus.errors import InputError
from corpus.formats import Source
from corpus.formats.grid import GridRow, Header, find_header, read_grid, sample
from corpus.limits import MAX_ROW, MAX_TEXT, check_columns, too_long
from corpus.values import as_text, guard_formula, unguard_formula

# For a file of one column, whose commas are text. No decoded file holds a lone surrogate.
_NO_DELIMITER = "\ud800"
_EXCEL_HINT = re.compile(r'"?sep=([^"\r\n])"?\s*', re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    path: Path
    encoding: str
    delimiter: str
    quoted: bool = True
    spaced: bool = False  # a space follows every delimiter
    strict: bool = True

    def rows(self) -> Iterator[GridRow]:
        """Every row, numbered as a spreadsheet would show it."""
        number, length = 1, 0

        def lines() -> Iterator[str]:
            nonlocal length
            for position, line in numbered_lines(self.path, self.encoding):
                length += len(line)
                if length > MAX_ROW:
                    raise too_long(self.path, number, MAX_ROW)
                is_blank = length == len(line) and line.isspace()  # and not inside a quote
                is_hint = position == 1 and _EXCEL_HINT.fullmatch(line)
                yield "\n" if is_blank or is_hint else line

        csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT + 1))
        reader = csv.reader(
            lines(),
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=self.spaced,
            strict=self.strict,
        )
        try:
            for cells in reader:
                check_columns(self.path, len(cells))
                yield number, list(map(unguard_formula, cells))
                number, length = number + 1, 0
        except csv.Error as error:
            if "field limit" in str(error):
                raise too_long(self.path, number, MAX_TEXT) from None
            raise InputError(
                f"{self.path}, row {number}: a double quote is not closed, or text follows it. "
                'Inside a quoted text, write each " as "".'
            ) from None

    def glance(self) -> list[GridRow]:
        """The first rows, read leniently, since this may be the wrong delimiter."""
        rows: list[GridRow] = []
        with suppress(InputError):
            rows.extend(sample(self.path, replace(self, strict=False).rows()))
        return rows


def _delimiter_for(path: Path) -> str:
    return "\t" if path.suffix.lower() in (".tsv", ".tab", ".txt") else ","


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
    rows = [cells for number, cells in layout.glance() if number >= header.number]
    spaced = all(cells[1][:1] == " " for cells in rows if len(cells) > 1)
    return spaced and layout.delimiter != " " and all(name[:1] == " " for name in rows[0][1:])


def _settle_quoting(layout: Layout, header: Header) -> Layout:
    """Many programs write tab-separated files with no quoting, and a text may begin with a quote.

    That reading is taken only if the usual one fails and it gives every row the header's width.
    """
    try:
        for _ in layout.rows():
            pass
    except InputError:
        bare = replace(layout, quoted=False)
        widths = {len(cells) for number, cells in bare.rows() if cells and number >= header.number}
        if widths != {len(header.names)}:
            raise
        return bare
    return layout


def read_layout(layout: Layout, header: Header | None) -> Source:
    if header and layout.delimiter == "\t":
        layout = _settle_quoting(layout, header)
    return read_grid(layout.path, header, layout.rows, ragged=False)


def read(path: Path, expect: Sequence[str]) -> Source:
    return read_layout(*sniff(path, detect_encoding(path), expect))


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
