"""The value behind a span, whichever way it was written."""

import re

from pii.text.markup import decode
from pii.text.phrases import phrase_key

_PUNCTUATION_IS_LAYOUT = ("PHONE", "CARD", "IBAN", "NATIONAL_ID", "POSTCODE", "PLATE", "MAC")
_CASE_MATTERS = ("PASSWORD", "SECRET", "CRYPTO")
_TITLE = re.compile(r"(?:mr|mrs|ms|mx|miss|dr|prof|professor) (?:\. )?")

Value = tuple[str, str]  # a type, and the text as it was written


def decoded(kind: str, written: str) -> str:
    """The value that escapes stand for, unless they may be a part of it."""
    return written if kind in (*_CASE_MATTERS, "URL") else decode(written).text


def identity(kind: str, written: str) -> str:
    """The same for every way of writing one value."""
    if kind in _CASE_MATTERS:
        return written
    key = phrase_key(written)
    if kind in _PUNCTUATION_IS_LAYOUT:
        return re.sub(r"[\W_]", "", key)
    return key[title.end() :] if kind == "NAME" and (title := _TITLE.match(key)) else key
