"""Find the owner's words in a text."""

import unicodedata
from collections.abc import Callable, Iterable

import regex

# In these scripts words are not set apart, so a word may start or end anywhere.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]"
_EDGE = rf"(?:(?<!{_LETTER})|(?!{_LETTER}))"
_ENDING = "(?:e?s|e?d|ing)"


def word_finder(words: Iterable[str]) -> Callable[[str], bool]:
    """Finds whole words and phrases, whatever their case, accents and punctuation.

    A writer inflects the words that it is given, so "hernia" and "hernias" find each other.
    """
    choices = "|".join(map(_pattern, words))
    pattern = regex.compile(f"{_EDGE}(?:{choices}){_EDGE}", regex.VERSION1)
    return lambda text: bool(choices and pattern.search(_plain(text)))


def _pattern(phrase: str) -> str:
    stems = (regex.sub(r"(?<=\p{L}{3})s$", "", word) for word in _plain(phrase).split())
    return r"\W+".join(f"{regex.escape(stem)}{_ENDING}?" for stem in stems)


def _plain(text: str) -> str:
    folded = unicodedata.normalize("NFKD", text).casefold().replace("’", "'")
    return " ".join(regex.sub("[\u0300-\u036f]", "", folded).split())
