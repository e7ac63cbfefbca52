"""Redact a file's text columns, or restore them, one row at a time."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import asdict, dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from tqdm import tqdm

from corpus import InputError, Row, Table, open_table, write_rows
from corpus.files import refuse_overwriting
from corpus.tables.cells import native
from pii.files.passthrough import Lookout
from pii.files.review import Review, open_review
from pii.files.vault import Entry, Vault, VaultWriter, read_vault, write_vault
from pii.redaction import Redaction
from pii.redactor import Redactor
from pii.text import json_text
from pii.unread import warn_of_unread

T = TypeVar("T")
_SPANS = "spans"
_log = logging.getLogger(__name__)


@dataclass
class Totals:
    rows: int = 0
    spans: int = 0
    empty_rows: int = 0
    first_empty_row: int = 0
    unread: Counter[tuple[str, ...]] = field(default_factory=Counter)

    def add(self, row: Row, results: Sequence[Redaction]) -> None:
        self.rows += 1
        self.spans += sum(len(result.spans) for result in results)
        self.unread[results[0].unread] += 1
        if not any(result.text.strip() for result in results):
            self.empty_rows += 1
            self.first_empty_row = self.first_empty_row or row.number


def redact_file(
    redactor: Redactor,
    source: Path,
    out: Path,
    *,
    text: Sequence[str] = ("text",),
    spans: bool = False,
    html: Path | None = None,
    vault: Path | None = None,
    id: str | None = None,
    person: str | None = None,
    encoding: str | None = None,
) -> Totals:
    """Write `source` to `out` with the `text` columns redacted and the others as they are.

    The column `id`, by default the one called so, names the records in `html` and `vault`. The
    column `person` says whose dates are shifted together.
    """
    refuse_overwriting([source], [out, html, vault])
    table = open_table(source, expect=text, encoding=encoding)
    columns = list(dict.fromkeys(table.column(name) for name in text))
    id_column = table.column(id) if id else table.find("id") if html or vault else None
    person_column = person and table.column(person)
    if spans and table.find(_SPANS):
        raise InputError(f"{source} has a column {_SPANS!r} already. Rename it, or drop --spans.")
    if vault and id_column in columns:
        raise InputError("The vault finds a record by its id, so that column cannot be redacted.")
    rows = iter(table)
    if (first := next(rows, None)) is None:
        raise InputError(f"{source} has a header and no rows. Add the texts to redact.")
    totals, lookout, keys = Totals(), Lookout(table, columns), _Keys(table, id_column)

    def redacted(review: Review | None, kept: VaultWriter | None) -> Iterator[dict[str, Any]]:
        for row in tqdm(chain([first], rows), "Removing PII", unit="row", disable=None):
            lookout.inspect(row)
            texts = {column: row.text(column) for column in columns}
            whose = row.text(person_column).strip() if person_column else None
            results = redactor.redact_record(list(texts.values()), person=whose)
            totals.add(row, results)
            if review:
                review.add(row.number, row.text(id_column) if id_column else "", texts, results)
            if kept:
                kept.add(keys.next(row), Entry.of(texts, results))
            cells = _with_texts(row, {c: r.text for c, r in zip(columns, results, strict=True)})
            yield cells | {_SPANS: _listed(columns, results)} if spans else cells

    if html and (html.suffix.lower() not in (".html", ".htm") or _is_not_a_file(html)):
        raise InputError(f"{html} cannot be the review page. Name a file that ends in .html.")
    with ExitStack() as stack:
        review = _start(stack, html, open_review(html)) if html else None
        kept = _start(stack, vault, write_vault(vault, source, id_column)) if vault else None
        write_rows(out, table.columns + [_SPANS] * spans, redacted(review, kept))
    if totals.empty_rows:
        _log.warning(
            "%s: rows with no text are kept as they are (%d, the first at row %d).",
            *(source, totals.empty_rows, totals.first_empty_row),
        )
    warn_of_unread(totals.unread)
    return totals


class _Keys:
    """What a vault knows each record by: its id, or its place in the file."""

    def __init__(self, table: Table, id_column: str | None) -> None:
        self._path, self._column = table.path, id_column
        self._rows: dict[str, int] = {}

    def next(self, row: Row) -> str:
        key = row.text(self._column).strip() if self._column else str(len(self._rows) + 1)
        if not key or key in self._rows:
            fault = f"has the id of row {self._rows[key]}" if key else "has no id"
            raise InputError(
                f"{self._path}: row {row.number} {fault}, and a vault needs one for each record. "
                "Mend the ids, or name another column with --id."
            )
        self._rows[key] = row.number
        return key


def _with_texts(row: Row, texts: Mapping[str, str]) -> dict[str, Any]:
    """The row's cells with these changed. One that was a list or an object stays one."""
    cells = dict(row.cells)
    for column, text in texts.items():
        if isinstance(native(row.cells[column]), Mapping | list | tuple):
            cells[column] = json_text.parse(text)
        elif text:
            cells[column] = text
    return cells


def _listed(columns: Sequence[str], results: Sequence[Redaction]) -> list[dict[str, Any]]:
    return [
        asdict(span) | ({"column": column} if len(columns) > 1 else {})
        for column, result in zip(columns, results, strict=True)
        for span in result.spans
    ]


def _is_not_a_file(path: Path) -> bool:
    return path.exists() and not path.is_file()


def _start(stack: ExitStack, path: Path, writer: AbstractContextManager[T]) -> T:
    try:
        return stack.enter_context(writer)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror}. Choose another place."
        ) from None


def restore_file(
    source: Path,
    vault: Path,
    out: Path,
    *,
    text: Sequence[str] = (),
    id: str | None = None,
    encoding: str | None = None,
) -> int:
    """Put the vault's values back in the `text` columns, or in all. Gives the rows that changed."""
    refuse_overwriting([source, vault], [out])
    kept = read_vault(vault)
    table = open_table(source, expect=text, encoding=encoding)
    id_column = _id_column(table, kept, id)
    columns = [table.column(name) for name in text] or [c for c in table.columns if c != id_column]
    changed, unknown, unedited = 0, Counter[int](), Counter[tuple[str, bool]]()

    def restored() -> Iterator[dict[str, Any]]:
        nonlocal changed
        for place, row in enumerate(table, 1):
            entry = kept.entries.get(row.text(id_column).strip() if id_column else str(place))
            if entry is None:
                raise InputError(
                    f"{source}: the vault {vault} has no record with the id of row {row.number}. "
                    "Name the vault that was written with these records."
                )
            cells = {name: row.text(name) for name in table.columns}
            unedited.update(entry.is_unedited(cells).items())
            texts = {}
            for column in columns:
                whole, left = entry.restore(row.text(column), column)
                unknown.update([row.number] * left)
                if whole != row.text(column):
                    texts[column] = whole
            changed += bool(texts)
            yield _with_texts(row, texts)

    write_rows(out, table.columns, restored())
    # A column of names alone, or a stock phrase, is redacted alike in every file.
    if any(unedited[name, False] > unedited[name, True] for name in table.columns):
        _log.warning(
            "%s: most texts in a column are not as they were when %s was written. Unless you "
            "edited them, that is another file's vault, and %s now holds other people's details.",
            *(source, vault, out),
        )
    if unknown:
        _log.warning(
            "%s: stand-ins that have no single value in their record's vault are left as they are "
            "(%d, the first at row %d).",
            *(source, unknown.total(), min(unknown)),
        )
    return changed


def _id_column(table: Table, vault: Vault, named: str | None) -> str | None:
    """Each record has its own <NAME_1>, so a wrong match would give a row a stranger's name."""
    if vault.id_column is not None:
        if found := table.column(named) if named else table.find(vault.id_column):
            return found
        raise InputError(
            f"{table.path} has no column {vault.id_column!r}, by which the vault knows its "
            "records. Add it, or name the column that holds those ids with --id."
        )
    if named or sum(1 for _ in table) != len(vault.entries):
        raise InputError(
            f"The vault knows its {len(vault.entries):,} records only by their order, so "
            f"{table.path} needs one row for each and no --id. Or redact again with --id."
        )
    return None
