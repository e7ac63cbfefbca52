"""What stands in for a span: its type, a number, an invented value, a pseudonym or another date."""

import hmac
import secrets
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from corpus.errors import InputError
from pii.detection.options import check_choice
from pii.languages.language import Language, english
from pii.replacement import coarse_dates
from pii.replacement.surrogates import invent
from pii.replacement.values import Value, identity
from pii.spans import Span

REPLACEMENTS = ("placeholder", "numbered", "restorable", "surrogate", "pseudonym")
FOR_DATES = ("shift", "year")
LONGEST_SHIFT = 365  # days
SHORTEST_KEY = 16
_NEW_KEY = 'python -c "import secrets; print(secrets.token_hex(32))" > pii.key'


class Replacer:
    """Takes all the values of one record, and gives what stands in for each."""

    def __init__(
        self, replacement: str, key: bytes | None, by_type: Mapping[str, str] | None = None
    ) -> None:
        check_choice("kind of replacement", replacement, REPLACEMENTS)
        self._usual, self._by_type = replacement, dict(by_type or {})
        for kind, way in self._by_type.items():
            check_choice(
                f"replacement for {kind}", way, REPLACEMENTS + FOR_DATES * (kind == "DATE")
            )
        ways = {replacement, *self._by_type.values()}
        if key is not None and not ways & {"pseudonym", "shift"}:
            raise InputError(
                "Only the pseudonym and shift replacements use a key. Choose one, or drop the key."
            )
        if len(key or b"") < SHORTEST_KEY and (key is not None or "pseudonym" in ways):
            raise InputError(
                f"These replacements need a secret key of at least {SHORTEST_KEY} bytes. "
                f"Make a key file with: {_NEW_KEY}"
            )
        self._key = key or secrets.token_bytes(32)

    def __call__(
        self,
        values: Sequence[Value],
        language: Language | None = None,
        person: str | None = None,
        salt: bytes | None = None,
    ) -> list[str]:
        """With a `salt` every placeholder is restorable: it ends in a tag that no other record has.

        The tag is a keyed digest of all the record's values, so one tag never has two meanings.
        """
        ways = [self._by_type.get(kind, self._usual) for kind, _ in values]
        made = {}
        for way in set(ways):
            chosen = [value for value, its in zip(values, ways, strict=True) if its == way]
            made[way] = iter(self._make(way, chosen, language or english(), person))
        tag = ""
        if salt or "restorable" in ways:
            key = salt or secrets.token_bytes(32)
            tag = "_" + hmac.digest(key, ascii([values, ways]).encode(), "sha256")[:6].hex()
        stand_ins = []
        for (kind, _), way in zip(values, ways, strict=True):
            stand_in = next(made[way]) or f"<{kind}>"
            takes_tag = stand_in.startswith("<") and way != "pseudonym"
            stand_ins.append(f"{stand_in[:-1]}{tag}>" if takes_tag else stand_in)
        return stand_ins

    def _make(
        self, way: str, values: list[Value], language: Language, person: str | None
    ) -> Sequence[str | None]:
        """None stands for the placeholder."""
        if way in ("numbered", "restorable"):
            return _numbered(values)
        if way == "surrogate":
            return invent(values, language)
        if way == "pseudonym":
            # 64 bits: among a million values, a clash has odds of 1 in 37 million.
            return [f"<{kind}_{self._digest(identity(kind, w))[:8].hex()}>" for kind, w in values]
        if way == "year":
            return [coarse_dates.year_of(written) for _, written in values]
        if way == "shift":
            return _shifted([written for _, written in values], self._days(person), language)
        return [None] * len(values)

    def _digest(self, value: str) -> bytes:
        return hmac.digest(self._key, value.encode(errors="replace"), "sha256")

    def _days(self, person: str | None) -> int:
        """Never 0. No text holds a NUL, so no pseudonym shows the digest behind a shift."""
        draw = self._digest(f"\0{person}") if person else secrets.token_bytes(32)
        days = int.from_bytes(draw) % (2 * LONGEST_SHIFT) - LONGEST_SHIFT
        return days + (days >= 0)


def _shifted(dates: list[str], days: int, language: Language) -> list[str | None]:
    calendars = [c for c in (language.calendar, english().calendar) if c]
    day_first = language.calendar is None or language.calendar.day_first
    day_first = coarse_dates.is_day_first(dates, otherwise=day_first)
    tries = (
        (coarse_dates.shifted(date, days, calendar, day_first=day_first) for calendar in calendars)
        for date in dates
    )
    return [next(filter(None, moved), None) for moved in tries]


def read_key(path: Path) -> bytes:
    try:
        return path.read_bytes().strip()
    except OSError as error:
        raise InputError(
            f"The key file {path} cannot be read: {error.strerror}. To make a new one: {_NEW_KEY}"
        ) from None


def splice(text: str, spans: Sequence[Span], substitutes: Sequence[str]) -> str:
    pieces, position = [], 0
    for span, substitute in zip(spans, substitutes, strict=True):
        pieces += [text[position : span.start], substitute]
        position = span.end
    return "".join(pieces) + text[position:]


def _numbered(values: Sequence[Value]) -> list[str]:
    """A lone "Okoro" takes the number of "Tamsin Okoro" if the record has no other Okoro."""
    keys = [(kind, identity(kind, written)) for kind, written in values]
    bearers: dict[str, set[str]] = {}
    for kind, key in keys:
        if kind == "NAME" and " " in key:
            for word in key.split():
                bearers.setdefault(word, set()).add(key)
    counts: Counter[str] = Counter()
    labels: dict[Value, str] = {}
    result = []
    for kind, key in keys:
        if kind == "NAME" and len(bearers.get(key, ())) == 1:
            [key] = bearers[key]
        if (kind, key) not in labels:
            counts[kind] += 1
            labels[kind, key] = f"<{kind}_{counts[kind]}>"
        result.append(labels[kind, key])
    return result
