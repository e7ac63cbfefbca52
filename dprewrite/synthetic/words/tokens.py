"""Texts to words, by fixed rules that see one text at a time."""

import re
import unicodedata

# Chinese, Japanese and Thai are written without spaces, so there a character is a token.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
# Combining marks, and the Indic scripts, whose vowel signs \w does not match.
_LETTER = rf"(?:(?![{_UNSPACED}])[\w\u0300-\u036f\u0900-\u0963\u0966-\u0dff])"
_NO_WORD = r"<[A-Z][A-Z0-9_]*>|https?://\S+|@\w+"  # placeholders for PII, links and handles
_TOKEN = re.compile(rf"{_NO_WORD}|([{_UNSPACED}]|{_LETTER}+(?:'{_LETTER}+)*)")


def tokens(text: str) -> list[str]:
    """Case-folded, as the word lists are."""
    found = _TOKEN.findall(unicodedata.normalize("NFKC", text).replace("’", "'"))
    return [token.casefold() for token in found if token]


def is_unspaced(token: str) -> bool:
    return re.match(f"[{_UNSPACED}]", token) is not None
