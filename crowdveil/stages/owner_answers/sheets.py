"""The tables in which the owner answers. What the owner typed in one is never thrown away."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from corpus import write_rows
from corpus.errors import InputError
from corpus.safe_writing import atomic_path
from corpus.tables.encodings import fallback
from corpus.tables.formula_guard import unguard_formula
from corpus.tables.table import Row, Table, open_table
from crowdveil import run_files
from crowdveil.store.database import Store
from crowdveil.store.earlier_texts import Past
from crowdveil.store.row_types import SampledRecord, StoredRecord

Asked = SampledRecord | StoredRecord
COLUMNS = ("key", "text", "label")
_HANDLE = 13  # the length of a key's first part, which is all of the key in a sheet of format 1
_DIGEST = 6  # the length of its second part
_CELL = 4000  # characters of a record that a workbook shows; Excel's cells are limited

GONE = "no record has this key; it was forgotten or taken out of the data. Its label is not used."
EDITED = "the record has been edited since the sheet was written. Its label is not used."
MOVED = "the key is another row's. Undo the sorting, or sort whole rows."


@dataclass(frozen=True, repr=False)
class SheetRow:
    path: Path
    number: int
    given: str
    """What is in the column of labels."""
    record: Asked | None
    fault: str | None
    """Why the row stands for no record."""
    is_retyped: bool
    """Whether its text is other than the record's."""
    own: dict[str, Any]
    """The cells in columns that the owner added."""


def read_sheet(store: Store, path: Path, asked: Sequence[SampledRecord]) -> list[SheetRow]:
    """A row is known by its key or, if that is spoilt, by the text of a record that was asked."""
    by_key = {_key(record)[:_HANDLE]: record for record in store.records.all()}
    by_text = {_plain(record.text): record for record in asked}
    table = _open(store, path)
    keys, labels, texts = table.column("key"), table.column("label"), table.find("text")
    added = [column for column in table.columns if column not in (keys, labels, texts)]

    def identify(row: Row) -> SheetRow:
        key, text = row.text(keys).strip().lower(), _plain(row.text(texts or ""))
        named = by_key.get(key[:_HANDLE])
        record = named if named and _key(named).startswith(key) else by_text.get(text)
        is_retyped = record is None or text != _plain(record.text)
        fault = None if record else EDITED if named else GONE
        if record and is_retyped and text in by_text:
            record, fault = None, MOVED
        own = {column: row.cells[column] for column in added}
        return SheetRow(path, row.number, row.text(labels).strip(), record, fault, is_retyped, own)

    return list(map(identify, table))


def write_sheet(
    store: Store, path: Path, records: Sequence[SampledRecord], old: Sequence[SheetRow] = ()
) -> None:
    """It leaves out our labels, which would sway the owner, and has the `old` rows' own cells."""
    own = {row.record.handle: row.own for row in old if row.record}
    added = dict.fromkeys(column for row in old for column in row.own)

    def shown(text: str) -> str:
        # Writing a CSV file puts this apostrophe back, and would otherwise add a second.
        return text[:_CELL] if path.suffix == ".xlsx" else unguard_formula(text)

    rows = (
        {"key": _key(r), "text": shown(r.text), "label": r.label} | own.get(r.handle, {})
        for r in records
    )
    store.earlier_texts.note_quoted((record.digest, record.text) for record in records)
    write_rows(path, [*COLUMNS, *added], rows)


def old_sheet_path(store: Store, name: str) -> Path:
    """A free place for a sheet that is out of use, such as old-sheets/003-review.csv."""
    folder = store.folder / run_files.OLD_SHEETS
    folder.mkdir(exist_ok=True)
    number = next(n for n in count(1) if not any(folder.glob(f"{n:03}-*")))
    return folder / f"{number:03}-{name}"


def erase_rows(store: Store, past: Past, texts: Collection[str]) -> None:
    """Take these records' rows out of every sheet, with the owner's notes on them.

    A key's first part is that of an id, which may be another record's by now.
    """
    records = store.records.all()
    own = [_key(record) for record in records if record.handle in past.handles]
    staying = [record for record in records if record.handle not in past.handles]
    keys = {*own, *(key[:_HANDLE] for key in own)}
    ends = {digest[:_DIGEST] for digest in past.digests} - {r.digest[:_DIGEST] for r in staying}
    plain = set(map(_plain, texts)) - {"", *(_plain(record.text) for record in staying)}

    def is_gone(key: str, text: str) -> bool:
        key = key.strip().lower()
        return key in keys or (key[:1] == "k" and key[_HANDLE:] in ends) or _plain(text) in plain

    paths = [store.folder / name for name in run_files.SHEETS]
    for path in filter(Path.is_file, [*paths, *store.folder.glob(f"{run_files.OLD_SHEETS}/*")]):
        if path.suffix == ".xlsx":
            _empty_rows(path, is_gone)
            continue
        try:
            table = _open(store, path)
            key, text, rows = table.column("key"), table.column("text"), list(table)
        except InputError:
            continue  # `forget` goes on to erase the texts from files that are no tables
        kept = [row.cells for row in rows if not is_gone(row.text(key), row.text(text))]
        if len(kept) < len(rows):
            write_rows(path, table.columns, kept)


def _empty_rows(path: Path, is_gone: Callable[[str, str], bool]) -> None:
    """In each worksheet. The other rows stay where they are, so formulas and formats still fit."""
    try:
        from openpyxl import load_workbook

        workbook, gone = load_workbook(path, rich_text=True), []
    except Exception:  # of many types. `forget` goes on to erase the texts, or names the file
        return
    for worksheet in workbook.worksheets:
        of_texts: set[int] = set()
        for row in worksheet.iter_rows():
            values = {cell.column: str(cell.value) for cell in row if cell.value is not None}
            if any(is_gone(value, value if n in of_texts else "") for n, value in values.items()):
                gone += [cell for cell in row if cell.column in values or cell.comment]
            of_texts |= {n for n, value in values.items() if value.strip().lower() == "text"}
    for cell in gone:
        cell.value = cell.comment = None
    if gone:
        with atomic_path(path) as scratch:
            workbook.save(scratch)


def _open(store: Store, path: Path) -> Table:
    return open_table(path, expect=("key", "label"), encoding=fallback(store.encoding))


def _key(record: Asked) -> str:
    # Not the id, which a spreadsheet would turn from 007 into 7. The digest shows an edit.
    return f"k{record.handle[: _HANDLE - 1]}{record.digest[:_DIGEST]}"


def _plain(text: str) -> str:
    """What is left of a text after a spreadsheet, which may add or drop a leading apostrophe."""
    return " ".join(text[:_CELL].replace("\n'", "\n").split()).lstrip("' ")
