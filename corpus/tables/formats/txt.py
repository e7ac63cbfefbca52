"""One text a line, in a column called `text`."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from corpus.errors import InputError
from corpus.tables.cells import as_text
from corpus.tables.encodings import numbered_lines
from corpus.tables.formats import Hints, NumberedCells, RowSource, csv_and_tsv
from corpus.tables.formats.header_row import Header
from corpus.tables.size_limits import measure


def _is_table(path: Path, separator: str, header: Header | None) -> bool:
    """Spreadsheets save tables as .txt too. Prose has commas, so those need more proof."""
    is_tabbed = separator == "\t"
    if header is None or len(header.names) < 2:
        return False
    if max(header.expected, header.common) < (1 if is_tabbed else 2):
        return False
    if header.fit < 0.9 or (header.titles and not is_tabbed):
        raise InputError(
            f"{path}, row {header.number}: this looks like a table's header, but other lines do "
            "not fit it. If the file is a table, name it .csv. If not, reword that line."
        )
    return True


def read(path: Path, hints: Hints) -> RowSource:
    layout, header = csv_and_tsv.find_layout(path, hints)
    if _is_table(path, layout.separator, header):
        return csv_and_tsv.read_layout(layout, header)

    def rows() -> NumberedCells:
        for number, line in numbered_lines(path, layout.encoding):
            # Files that were joined end to end keep their byte-order marks.
            if (text := line.lstrip("\ufeff").rstrip("\r\n")).strip():
                measure(path, number, [text])
                yield number, {"text": text}

    return RowSource(["text"], rows, encoding=layout.encoding)


def write(
    path: Path, scratch: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]
) -> None:
    remedy = "Name the output .csv or .jsonl instead."
    if len(columns) != 1:
        raise InputError(f"{path} can hold one column, and there are {len(columns)}. {remedy}")
    with scratch.open("w", encoding="utf-8") as file:
        for number, row in enumerate(rows, 1):
            text = as_text(row.get(columns[0]))
            if "\n" in text or "\r" in text:
                raise InputError(f"{path} cannot hold the line break in text {number}. {remedy}")
            file.write(text + "\n")
