"""Texts to words, by fixed rules that see one text at a time."""

import re
import unicodedata
from collections.abc import Container, Iterator, Sequence

# Chinese, Japanese and Thai are written without spaces, so there a character is a token.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
LONGEST_UNSPACED = 6  # characters in a word of those
# Combining marks, and the Indic scripts, whose vowel signs \w does not match.
_LETTER = rf"(?:(?![{_UNSPACED}])[\w\u0300-\u036f\u0900-\u0963\u0966-\u0dff])"
# Placeholders for PII, links, handles, and what is left of HTML.
_NO_WORD = r"<[A-Z][A-Z0-9_]*>|https?://\S+|@\w+|&#?\w+;|</?[a-z]+ ?/?>"
_TOKEN = re.compile(rf"{_NO_WORD}|([{_UNSPACED}]|{_LETTER}+(?:'{_LETTER}+)*)")


def tokens(text: str) -> list[str]:
    """Case-folded, as the word lists are."""
    found = _TOKEN.findall(unicodedata.normalize("NFKC", text).replace("’", "'"))
    return [token.casefold() for token in found if token]


def joined(pieces: Sequence[str], listed: Container[str]) -> Iterator[str]:
    """In scripts without spaces a token is a character. Join them into the longest listed words."""
    start = 0
    while start < len(pieces):
        end = start + (LONGEST_UNSPACED if is_unspaced(pieces[start]) else 1)
        while end > start + 1 and "".join(pieces[start:end]) not in listed:
            end -= 1
        yield "".join(pieces[start:end])
        start = end


def is_unspaced(token: str) -> bool:
    return re.match(f"[{_UNSPACED}]", token) is not None
