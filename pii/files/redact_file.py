"""Redact a file, one row at a time."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeVar

from corpus import write_rows
from corpus.errors import InputError
from corpus.progress import tracked
from corpus.safe_writing import refuse_overwriting
from corpus.tables.cells import native
from corpus.tables.globs_and_gzip import find_files
from corpus.tables.table import Row, guards_formulas, open_table
from pii.files.columns import ColumnRoles
from pii.files.review import ReviewPage, open_review
from pii.files.vault import VaultWriter, write_vault
from pii.redactor import Redactor
from pii.replacement.restoring import VaultEntry
from pii.result import Redaction
from pii.text import json_text
from pii.unread_languages import UnreadTally

T = TypeVar("T")
_SPANS = "spans"
_log = logging.getLogger(__name__)


@dataclass
class Totals:
    rows: int = 0
    spans: int = 0
    empty_rows: int = 0
    first_empty_row: int = 0

    def add(self, row: Row, results: Mapping[str, Redaction], text: Sequence[str]) -> None:
        self.rows += 1
        self.spans += sum(len(result.spans) for result in results.values())
        if text and not any(results[column].text.strip() for column in text):
            self.empty_rows += 1
            self.first_empty_row = self.first_empty_row or row.number


def redact_file(
    redactor: Redactor,
    source: Path,
    out: Path,
    *,
    text: Sequence[str] = (),
    keep: Sequence[str] = (),
    spans: bool = False,
    html: Path | None = None,
    vault: Path | None = None,
    id: str | None = None,
    person: str | None = None,
    encoding: str | None = None,
) -> Totals:
    """Write `source`, a file, a folder or a glob, to `out` with its columns cleaned.

    The column `id` names the records in `html` and `vault`. The column `person` says whose dates
    are shifted together. See `ColumnRoles` for the rest.
    """
    refuse_overwriting([*find_files(source)], [out, html, vault])
    # Asking for "data" keeps Label Studio's tasks in their shape.
    table = open_table(source, expect=[*(text or ["text", "data"]), *keep], encoding=encoding)
    count = table.count_rows()
    if table.columns and not count:
        raise InputError(f"{source} has a header and no rows. Add the texts to redact.")
    columns = ColumnRoles(table, text=text, keep=keep, id=id, person=person)
    if spans and table.find(_SPANS):
        raise InputError(f"{source} has a column {_SPANS!r} already. Rename it, or drop --spans.")
    if html and (
        html.suffix.lower() not in (".html", ".htm") or (html.exists() and not html.is_file())
    ):
        raise InputError(f"{html} cannot be the review page. Name a file that ends in .html.")
    totals, unread = Totals(), UnreadTally()

    def redacted(review: ReviewPage | None, kept: VaultWriter | None) -> Iterator[dict[str, Any]]:
        # A CSV file gets its apostrophes back as it is written.
        rows = table if guards_formulas(out) else map(Row.as_written, table)
        for place, row in enumerate(tracked(rows, "Removing PII", "rows", count), 1):
            texts, others = {c: row.text(c) for c in columns.prose}, columns.cells(row)
            found = redactor.redact_record(
                list(texts.values()),
                cells=list(others.values()),
                person=row.text(columns.person).strip() if columns.person else None,
                salt=kept.salt(place) if kept else None,
            )
            texts |= {column: cell.text for column, cell in others.items()}
            results = dict(zip(texts, found, strict=True))
            totals.add(row, results, columns.text)
            unread.add(found, row.number)
            cells = with_texts(row, {c: r.text for c, r in results.items() if r.spans})
            if review:
                review.add(row.number, row.text(columns.id) if columns.id else "", texts, found)
            if kept:
                key = Row(row.number, cells).text(columns.id) if columns.id else str(place)
                kept.add(key.strip(), row.number, VaultEntry.of(texts, found))
            yield cells | {_SPANS: _listed(columns.text or [*texts], results)} if spans else cells
        unread.stop_if_many(f"{source}: ")

    with ExitStack() as stack:
        review = _start(stack, html, open_review(html, *redactor.lists)) if html else None
        kept = _start(stack, vault, write_vault(vault, table, columns.id)) if vault else None
        write_rows(out, table.columns + [_SPANS] * spans, redacted(review, kept))
    if totals.empty_rows:
        _log.warning(
            "%s: rows with no text are kept (%d, the first at row %d).",
            *(source, totals.empty_rows, totals.first_empty_row),
        )
    unread.warn()
    return totals


def with_texts(row: Row, texts: Mapping[str, str]) -> dict[str, Any]:
    """The row's cells with these changed. One that was a list or an object stays one."""
    cells = dict(row.cells)
    for column, text in texts.items():
        is_nested = isinstance(native(row.cells[column]), Mapping | list | tuple)
        cells[column] = json_text.parse(text) if is_nested else text
    return cells


def _listed(columns: Sequence[str], results: Mapping[str, Redaction]) -> list[dict[str, Any]]:
    return [
        asdict(span) | ({"column": column} if len(columns) > 1 else {})
        for column in columns
        for span in results[column].spans
    ]


def _start(stack: ExitStack, path: Path, writer: AbstractContextManager[T]) -> T:
    try:
        return stack.enter_context(writer)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror}. Choose another place."
        ) from None
