"""Find the owner's words in a text."""

import unicodedata
from collections.abc import Callable, Iterable

import regex

# In these scripts words are not set apart, so a word may start or end anywhere.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]"
_EDGE = rf"(?:(?<!{_LETTER})|(?!{_LETTER}))"


def word_finder(words: Iterable[str]) -> Callable[[str], bool]:
    """Finds whole words and phrases, whatever their case and spacing."""
    choices = "|".join(regex.escape(_plain(word)) for word in words)
    pattern = regex.compile(f"{_EDGE}(?:{choices}){_EDGE}", regex.VERSION1)
    return lambda text: bool(choices and pattern.search(_plain(text)))


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
