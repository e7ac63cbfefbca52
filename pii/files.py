"""Redact a file's text columns, one row at a time."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from tqdm import tqdm

from corpus import InputError, Row, open_table, write_rows
from corpus.files import refuse_overwriting
from pii.passthrough import Lookout
from pii.redactor import Redaction, Redactor
from pii.review import Review, open_review

_SPANS = "spans"
_log = logging.getLogger(__name__)


@dataclass
class Totals:
    rows: int = 0
    spans: int = 0
    empty_rows: int = 0
    first_empty_row: int = 0

    def add(self, row: Row, results: Sequence[Redaction]) -> None:
        self.rows += 1
        self.spans += sum(len(result.spans) for result in results)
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
    encoding: str | None = None,
) -> Totals:
    """Write `source` to `out` with the `text` columns redacted and the others as they are."""
    refuse_overwriting([source], [out, html])
    table = open_table(source, expect=text, encoding=encoding)
    columns = list(dict.fromkeys(table.column(name) for name in text))
    if spans and table.find(_SPANS):
        raise InputError(f"{source} has a column {_SPANS!r} already. Rename it, or drop --spans.")
    rows = iter(table)
    if (first := next(rows, None)) is None:
        raise InputError(f"{source} has a header and no rows. Add the texts to redact.")
    totals, lookout = Totals(), Lookout(table, columns)

    def redacted(review: Review | None) -> Iterator[dict[str, Any]]:
        for row in tqdm(chain([first], rows), "Removing PII", unit="row", disable=None):
            lookout.inspect(row)
            results = redactor.redact_record([row.text(column) for column in columns])
            totals.add(row, results)
            cells = dict(row.cells)
            for column, result in zip(columns, results, strict=True):
                if result.text:
                    cells[column] = result.text
                if review:
                    review.add(row.number, column, row.text(column), result.spans)
            yield cells | {_SPANS: _listed(columns, results)} if spans else cells

    with ExitStack() as stack:
        review = _start_review(stack, html) if html else None
        write_rows(out, table.columns + [_SPANS] * spans, redacted(review))
    if totals.empty_rows:
        _log.warning(
            "%s: rows with no text are kept as they are (%d, the first at row %d).",
            *(source, totals.empty_rows, totals.first_empty_row),
        )
    return totals


def _listed(columns: Sequence[str], results: Sequence[Redaction]) -> list[dict[str, Any]]:
    return [
        asdict(span) | ({"column": column} if len(columns) > 1 else {})
        for column, result in zip(columns, results, strict=True)
        for span in result.spans
    ]


def _start_review(stack: ExitStack, path: Path) -> Review:
    if path.suffix.lower() not in (".html", ".htm") or (path.exists() and not path.is_file()):
        raise InputError(f"{path} cannot be the review page. Name a file that ends in .html.")
    try:
        return stack.enter_context(open_review(path))
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror}. Choose another place."
        ) from None
