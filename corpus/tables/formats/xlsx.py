"""Excel workbooks, through openpyxl."""

import datetime
import logging
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any, BinaryIO

from corpus.errors import InputError, require
from corpus.tables.cells import as_text, native
from corpus.tables.formats import Hints, RowSource
from corpus.tables.formats.header_row import GridRow, find_header, read_grid, sample
from corpus.tables.globs_and_gzip import open_binary
from corpus.tables.size_limits import check_columns, measure, too_packed, unpacked_limit

logger = logging.getLogger(__name__)

# Excel's own limits.
_MAX_ROWS = 1_048_576
_MAX_CELL = 32_767
_MAX_DIGITS = 15

_MAX_TAGS = 1_000_000
_PARSED_PART = re.compile(r"(?!xl/(calcChain|pivotCache|media/|drawings/|externalLinks/)).*")
# XML cannot hold control characters, so Excel writes _x000D_, and escapes what looks like that.
_ESCAPED = re.compile(r"_x([0-9A-Fa-f]{4})_")
_TO_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def _check_archive(path: Path, file: BinaryIO) -> None:
    """openpyxl builds a whole row or shared string in memory, so look at their size first."""
    with zipfile.ZipFile(file) as archive:
        if sum(part.file_size for part in archive.infolist()) > unpacked_limit(path):
            raise too_packed(path)
        for name in filter(_PARSED_PART.fullmatch, archive.namelist()):
            with archive.open(name) as part:
                tags = 0
                while block := part.read(2**16):
                    ends = b"row>" in block or b"si>" in block
                    tags = 0 if ends else tags + block.count(b"<")
                    if tags > _MAX_TAGS:
                        raise InputError(
                            f"{path} has a row or part of over the limit of {_MAX_TAGS:,} XML "
                            "tags. Save it as CSV."
                        )


@contextmanager
def _open(path: Path) -> Iterator[Any]:
    openpyxl = require("openpyxl", extra="xlsx")
    # openpyxl's warnings can quote a cell.
    warnings.filterwarnings("ignore", module=r"openpyxl\.")
    with open_binary(path) as file:
        try:
            _check_archive(path, file)
            options = {"read_only": True, "data_only": True, "keep_links": False}
            with closing(openpyxl.load_workbook(file, **options)) as workbook:
                yield workbook
        except InputError:
            raise
        except Exception:  # of many types, and their messages may quote a cell
            raise InputError(
                f"{path} is damaged, has a password, or is not an xlsx workbook. "
                "Open it and save it again, as xlsx or CSV."
            ) from None


def _value(cell: Any) -> Any:
    """What the cell shows, where that differs from what it stores: 007, or a date with no time."""
    value = cell.value
    if isinstance(value, str):
        return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), value)
    if isinstance(value, float) and value.is_integer() and abs(value) >= 10**_MAX_DIGITS:
        return int(Decimal(repr(value)))
    if type(value) is int and value >= 0 and re.fullmatch("00+", cell.number_format):
        return str(value).zfill(len(cell.number_format))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value if "h" in cell.number_format.lower() else value.date()
    return value


def _rows(path: Path, sheet: Any) -> Iterator[GridRow]:
    sheet.reset_dimensions()  # some programs state a wrong size, which would cut rows off
    room = unpacked_limit(path)
    for number, cells in enumerate(sheet.iter_rows(), 1):
        check_columns(path, len(cells))
        values = [_value(cell) for cell in cells]
        room -= measure(path, number, values)
        if room < 0:
            raise too_packed(path)
        if number > _MAX_ROWS:
            raise InputError(f"{path} has rows past Excel's last, {_MAX_ROWS:,}. Save it again.")
        yield number, values


def read(path: Path, hints: Hints) -> RowSource:
    """The visible sheet that has most of the expected columns."""
    with _open(path) as workbook:
        headers = {
            index: header
            for index, sheet in enumerate(workbook.worksheets)
            if sheet.sheet_state == "visible"
            and (header := find_header(list(sample(path, _rows(path, sheet))), hints.expect))
        }
    chosen = max(headers, key=lambda i: (headers[i].expected, headers[i].common > 0), default=0)
    rivals = [
        i + 1 for i, h in headers.items() if h.has_main and h.expected == headers[chosen].expected
    ]
    if len(rivals) > 1:
        raise InputError(
            f"{path}: sheets {rivals[0]} and {rivals[1]} both have the column {hints.expect[0]!r}, "
            "and only one sheet is read. Put all the rows on one, and hide or delete the others."
        )
    if len(headers) > 1:
        logger.warning("%s: only sheet %d is read, of %d in use.", path, chosen + 1, len(headers))

    def rows() -> Iterator[GridRow]:
        with _open(path) as workbook:
            yield from _rows(path, workbook.worksheets[chosen])

    return read_grid(path, headers.get(chosen), rows, ragged=True)


def _fits_a_cell(value: Any) -> bool:
    """Whether Excel has a type that holds this value. It would round a long id."""
    if isinstance(value, datetime.date):
        return value.year > 1900 and getattr(value, "tzinfo", None) is None
    return value is None or (isinstance(value, int | float) and abs(value) < 10**_MAX_DIGITS)


def write(
    path: Path, scratch: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]
) -> None:
    openpyxl = require("openpyxl", extra="xlsx")
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet("data")
    remedy = "Name the output .csv or .jsonl instead."

    def cell(number: int, value: Any) -> Any:
        if _fits_a_cell(value):
            return value
        text = _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", as_text(value))
        if len(text) > _MAX_CELL:
            raise InputError(
                f"{path}, row {number}: Excel holds {_MAX_CELL:,} characters in a cell. {remedy}"
            )
        written = openpyxl.cell.WriteOnlyCell(sheet, text)
        written.data_type = "s"  # never a formula or an error code
        written.quotePrefix = text[:1] in ("=", "+", "-", "@")  # nor when someone edits it
        return written

    try:
        sheet.append([cell(1, column) for column in columns])
        for number, row in enumerate(rows, 2):
            if number > _MAX_ROWS:
                raise InputError(f"{path}: Excel holds {_MAX_ROWS:,} rows. {remedy}")
            sheet.append([cell(number, native(row.get(column))) for column in columns])
    finally:
        workbook.save(scratch)  # on failure too, since this removes openpyxl's own scratch file
