"""What stands in for a span: its type, a number, an invented value or a keyed pseudonym."""

import hmac
import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from corpus.errors import InputError
from pii.options import check_choice
from pii.phrases import phrase_key
from pii.spans import Span

REPLACEMENTS = ("placeholder", "numbered", "surrogate", "pseudonym")
SHORTEST_KEY = 16
_NEW_KEY = 'python -c "import secrets; print(secrets.token_hex(32))" > pii.key'
_PUNCTUATION_IS_LAYOUT = ("PHONE", "CARD", "IBAN", "NATIONAL_ID", "POSTCODE", "PLATE", "MAC")
_CASE_MATTERS = ("PASSWORD", "SECRET", "CRYPTO")
_TITLE = re.compile(r"(?:mr|mrs|ms|mx|miss|dr|prof|professor) (?:\. )?")

Value = tuple[str, str]  # a type, and the text as it was written
# Takes all the values of one record, and gives what stands in for each.
Replacer = Callable[[Sequence[Value]], list[str]]


def make_replacer(replacement: str, key: bytes | None) -> Replacer:
    check_choice("kind of replacement", replacement, REPLACEMENTS)
    if replacement == "pseudonym":
        if key is None or len(key) < SHORTEST_KEY:
            raise InputError(
                f"Pseudonyms need a secret key of at least {SHORTEST_KEY} bytes. "
                f"Make a key file with: {_NEW_KEY}"
            )
        return _Pseudonyms(key)
    if key is not None:
        raise InputError("Only the pseudonym replacement uses a key. Choose it, or drop the key.")
    return {"placeholder": _placeholders, "numbered": _numbered, "surrogate": _surrogates}[
        replacement
    ]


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


def identity(kind: str, written: str) -> str:
    """The same for every way of writing one value."""
    if kind in _CASE_MATTERS:
        return written
    key = phrase_key(written)
    if kind in _PUNCTUATION_IS_LAYOUT:
        return re.sub(r"[\W_]", "", key)
    return key[title.end() :] if kind == "NAME" and (title := _TITLE.match(key)) else key


def _placeholders(values: Sequence[Value]) -> list[str]:
    return [f"<{kind}>" for kind, _ in values]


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


def _surrogates(values: Sequence[Value]) -> list[str]:
    from pii.surrogates import invent

    return invent(values)


class _Pseudonyms:
    """64 bits of HMAC-SHA-256: among a million values, a clash has odds of 1 in 37 million."""

    def __init__(self, key: bytes) -> None:
        self._key = key

    def __call__(self, values: Sequence[Value]) -> list[str]:
        return [f"<{kind}_{self._digest(identity(kind, written))}>" for kind, written in values]

    def _digest(self, value: str) -> str:
        return hmac.digest(self._key, value.encode(errors="replace"), "sha256")[:8].hex()
