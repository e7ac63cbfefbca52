"""The units that get a tag, and where long texts are cut. Stored taggers depend on both."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import regex

from pii.spans import Span, coverage

Offsets = Sequence[tuple[int, int]]

# Scripts that are written without spaces have one unit a character.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_WORD = regex.compile(rf"[\w--[{_UNSPACED}]]+|\S", regex.VERSION1)
_UNSPACED_CHARACTER = regex.compile(f"[{_UNSPACED}]")
_BREAKS = tuple(
    map(re.compile, (r"[。！？\n]|[.!?](?=\s)", r"[，；：、]|[,;:](?=\s)", r"\s", r"(?s)."))
)


def split_words(text: str) -> list[tuple[int, int]]:
    """Runs of letters and digits, and each other character that is not a space."""
    return [match.span() for match in _WORD.finditer(text)]


def is_inside_word(text: str, position: int) -> bool:
    """Whether the characters on both sides of a position belong to one word."""
    pair = text[position - 1 : position + 1] if position else ""
    return len(pair) == 2 and pair.isalnum() and not _UNSPACED_CHARACTER.search(pair)


def plain(word: str) -> str:
    return unicodedata.normalize("NFKC", word[:64]).lower()


def plain_characters(text: str) -> str:
    """Lower case and ordinary widths, one character for one, so that offsets hold."""
    return "".join(plain(character)[-1] for character in text)


def split_passages(
    text: str, limit: int, *, whole: Sequence[Span] = ()
) -> Iterator[tuple[int, int]]:
    """Cover a text with passages of up to `limit` characters.

    Each ends at the last sentence that fits; failing that at a clause, a space, or the limit.
    No cut falls in a span of `whole`, so one that is longer than the limit makes a longer passage.
    """
    joined = coverage(len(text) + 1, [Span(s.start + 1, s.end, s.type) for s in whole])
    start = 0
    while len(text) - start > limit:
        reach = text[start : start + limit + 1]
        for pattern in _BREAKS:
            cuts = [start + m.end() for m in pattern.finditer(reach) if m.end() <= limit]
            if cuts := [cut for cut in cuts if not joined[cut]]:
                end = cuts[-1]
                break
        else:
            end = joined.index(0, start + limit)
        yield start, end
        start = end
    if start < len(text):
        yield start, len(text)
