"""Notice PII in the columns that are copied without redaction."""

import logging
from collections.abc import Sequence

from corpus import Row, Table
from corpus.columns.names import is_common, words
from pii.languages.language import english
from pii.rules import find_patterns
from pii.rules.base import apply_rules
from pii.rules.contact import EMAIL
from pii.text.folding import readable

# Every table has codes and dates, so those alone earn no warning.
_UNREMARKABLE = ("ID", "DATE", "TIME")
_TELLING_HEADERS = {
    "NAME": {"name", "surname", "firstname", "lastname", "fullname", "username"},
    "PHONE": {"phone", "telephone", "mobile"},
    "ADDRESS": {"address", "street", "postcode", "zip"},
    "DATE": {"dob", "birth", "birthday", "birthdate"},
    "NATIONAL_ID": {"ssn", "passport"},
    "PASSWORD": {"password"},
}
_FIRST_ROWS, _THEN_EVERY, _CHARACTERS = 200, 100, 1000
_log = logging.getLogger(__name__)


class Lookout:
    """Checks every row for e-mail addresses, and a sample with all the rules and word lists."""

    def __init__(self, table: Table, redacted: Sequence[str]) -> None:
        self._table = table
        self._watched = [column for column in table.columns if column not in redacted]
        self._rows = 0

    def inspect(self, row: Row) -> None:
        self._rows += 1
        closely = self._rows <= _FIRST_ROWS or self._rows % _THEN_EVERY == 0
        for column in list(self._watched):
            if kind := _seems_to_hold(column, row.text(column), closely=closely):
                self._watched.remove(column)
                # An unusual header may itself be data.
                name = repr(column) if is_common(column) else self._table.columns.index(column) + 1
                _log.warning(
                    "%s: column %s seems to hold PII (%s in row %d) and is copied as it is. "
                    "Add it with --text, or delete it.",
                    *(self._table.path, name, kind, row.number),
                )


def _seems_to_hold(column: str, text: str, *, closely: bool) -> str | None:
    if not closely:
        return next((span.type for span in apply_rules([EMAIL], text)), None)
    if not (text := readable(text[:_CHARACTERS]).text.strip()):
        return None
    found = find_patterns(text, english())
    spans = [s for s in found if s.type not in _UNREMARKABLE and s.score >= 0.7]
    spans += [span for span in english().lexicon.find_sure(text) if span.type == "NAME"]
    if spans:
        return max(spans, key=lambda span: span.score).type
    named = set(words(column))
    return next((kind for kind, headers in _TELLING_HEADERS.items() if named & headers), None)
