"""Count the records with text in a language that no model reads, and stop if they are many."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from corpus.errors import InputError
from pii.entity_types import UNREAD
from pii.languages.language import UNKNOWN, described
from pii.ner.without_a_model import WHOLE_PASSAGE
from pii.result import Redaction

# Real corpora hold strays: 3 of 2,500 GitHub issues in a sample were not in English.
_MOST_STRAYS = 0.01
_log = logging.getLogger(__name__)


def _is_mostly_unread(field: Redaction) -> bool:
    """A foreign line in a longer text is not its language, and a few words are only a stray."""
    masked = sum(span.end - span.start for span in field.spans if WHOLE_PASSAGE in span.source)
    return masked > len(field.text) - sum(map(len, field.stand_ins))


class UnreadTally:
    def __init__(self) -> None:
        self._records = self._unread = self._in_unread_language = 0
        self._languages: Counter[str] = Counter()
        self._mostly_unread: list[int | None] = []  # their rows, where known

    def add(self, fields: Sequence[Redaction], row: int | None = None) -> None:
        """Count one record."""
        codes = {code for field in fields for code in field.unread}
        self._records += 1
        self._unread += bool(codes)
        self._languages.update(codes)
        self._in_unread_language += any(f.language in f.unread for f in fields)
        if codes and any(map(_is_mostly_unread, fields)):
            self._mostly_unread.append(row)

    def stop_if_many(self, where: str = "", *, of: int | None = None) -> None:
        """`of` is the number of all records, if only some of them were counted."""
        count, total = len(self._mostly_unread), of or self._records
        if 2 * self._in_unread_language > total:  # however short, so many are no mistake
            count = max(count, self._in_unread_language)
        if count > _MOST_STRAYS * total:
            raise InputError(
                f"{where}{count:,} of {total:,} records{self._rows()} are in a language that no "
                f"model reads ({self._listed()}), so their names cannot be found. "
                f"{self._remedy()} Or take them out."
            )

    def warn(self) -> None:
        if self._unread:
            _log.warning(
                "%s of %s records%s have text in a language that no model reads (%s). It was "
                "replaced by <%s>. %s",
                *(f"{self._unread:,}", f"{self._records:,}", self._rows(), self._listed()),
                *(UNREAD, self._remedy()),
            )

    def _rows(self) -> str:
        return "".join(f" (such as row {row})" for row in self._mostly_unread[:1] if row)

    def _listed(self) -> str:
        counts = self._languages.most_common()
        return ", ".join(f"{'unknown' if c == UNKNOWN else c}: {n:,}" for c, n in counts)

    def _remedy(self) -> str:
        fetch = "The default preset has one that does. " * any(
            code in described() for code in self._languages
        )
        return fetch + (
            "To have them read, name their language and a model that reads it: --language and "
            "--model, or language and model under [pii]."
        )


def warning_of_unread(results: Iterable[Redaction]) -> Iterator[Redaction]:
    """Pass the results on, and warn after the last."""
    tally = UnreadTally()
    for result in results:
        tally.add([result])
        yield result
    tally.warn()
