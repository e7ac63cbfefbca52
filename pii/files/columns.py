"""What `redact` does with each column of a table: read it, mask it whole, or keep it."""

import re
from collections.abc import Sequence

from corpus.columns.guess_text_and_id import guess_columns
from corpus.columns.names import RECORD_WORDS, is_common, names_text, words
from corpus.errors import InputError
from corpus.tables.table import Row, Table
from pii.languages.language import english
from pii.redactor import SideCell
from pii.rules import find_patterns
from pii.rules.fields import type_of_field
from pii.rules.file_names import find_in_file_names
from pii.words.product_names import ROLES

_CONTACT_DETAILS = ("EMAIL", "PHONE", "HANDLE", "IP", "CARD", "IBAN", "NATIONAL_ID")
_PHONE = re.compile(r"[+(][\d ().-]{7,}|\d{3}([ .-])\d{3}\1\d{4}")
_SURE = 0.85  # a rule with a lower score takes any long number or code


class ColumnRoles:
    """The `text` columns are the record. The others are cleaned too, but for `id` and `keep`."""

    def __init__(
        self,
        table: Table,
        *,
        text: Sequence[str],
        keep: Sequence[str],
        id: str | None,
        person: str | None,
    ) -> None:
        kept = {table.column(name) for name in keep}
        self.id = table.column(id) if id else table.find("id")
        self.person = person and table.column(person)
        cleaned = [column for column in table.columns if column not in kept]
        self.text = list(dict.fromkeys(map(table.column, text))) or _prose_columns(table, cleaned)
        if both := kept.intersection(self.text):
            raise InputError(f"--text and --keep both name the column {min(both)!r}. Drop one.")
        if self.id is None and (guess := guess_columns(table).id) not in (None, *self.text):
            # "Ticket No" is the record's own number. A "Number" or a "Key" may be anything.
            self.id = guess if set(words(str(guess))) & set(RECORD_WORDS) else None
        # `--text email` is masked whole like any `email`, but `--text customer` holds their words.
        self.prose = [c for c in self.text if not type_of_field(c) or c.lower() in ROLES.split()]
        self._types = {c: type_of_field(c) for c in cleaned if c not in self.prose}
        if self.person in self._types and self.person != self.id:
            self._types[self.person] = self._types[self.person] or "ID"
        for place, column in enumerate(table.columns, 1):
            if column not in kept and (kind := _contact_detail(column)):
                raise InputError(
                    f"{table.path}: the name of column {place} is itself a personal detail "
                    f"({kind}). Rename it, add a header row if there is none, or pass it to --keep."
                )

    def cells(self, row: Row) -> dict[str, SideCell]:
        """The row's other cells that need cleaning."""
        cells = {
            c: SideCell(row.text(c), kind)
            for c, kind in self._types.items()
            if row.text(c) or c in self.text
        }
        if self.id in cells and self.id not in self.text:
            written, kind = cells.pop(self.id)
            if kind in (None, "ID", "USERNAME"):
                kind = _contact_detail(written) or _full_name(written)
            if kind:
                cells[self.id] = SideCell(written, kind)
        return cells


def _prose_columns(table: Table, columns: Sequence[str]) -> list[str]:
    if table.header_row and not any(is_common(c) or type_of_field(c) for c in table.columns):
        table.column("text")  # raises: a first row that is a record would be copied as the header
    if (text := table.find("text")) in columns:
        return [str(text)]
    return [column for column in columns if names_text(column)]


def _contact_detail(value: str) -> str | None:
    """Bare digits are taken for a record's number: one in ten would pass for a card's."""
    if re.fullmatch(r"[^\W\d]{0,12}[ _#-]?\d*", value):
        return None
    if _PHONE.fullmatch(value):
        return "PHONE"
    spans = (s for s in find_patterns(value, english()) if s.score >= _SURE)
    whole = (s for s in spans if s.type == "EMAIL" or s.end - s.start == len(value.strip()))
    return next((span.type for span in whole if span.type in _CONTACT_DETAILS), None)


def _full_name(value: str) -> str | None:
    """A file's name serves as an id, and may be its subject's."""
    if not re.search(r"[^\W\d_]{2}[ _.-][^\W\d_]{2}", value):
        return None
    lexicon = english().lexicon
    found = [*lexicon.find_sure(re.sub(r"[_./-]", " ", value)), *find_in_file_names(value, lexicon)]
    return "NAME" if any(span.type == "NAME" for span in found) else None
