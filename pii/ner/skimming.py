"""Which tokens are worth the small model's time: possible names, and the words around them."""

import re
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from pii.languages.passages import opens_sentence
from pii.words.lexicon import WORD, NameLexicon

_CONTEXT = 8  # tokens on each side of a possible name
_LETTER = re.compile(r"[^\W\d_]")


def skim(text: str, tokens: Sequence[tuple[int, int]], lexicon: NameLexicon) -> list[int]:
    """The indices of the tokens to read. They are given by their offsets in the text."""
    doubtful = bytearray(len(text))
    for word in WORD.finditer(text):
        if not _is_plain(word, lexicon):
            doubtful[word.start() : word.end()] = b"\1" * len(word[0])
    if not (indices := _without_long_numbers(text, tokens)):
        return []
    doubts = [any(doubtful[slice(*tokens[index])]) for index in indices]
    nearby = np.convolve(doubts, np.ones(2 * _CONTEXT + 1))[_CONTEXT:-_CONTEXT]
    return [index for index, count in zip(indices, nearby.tolist(), strict=True) if count]


def _without_long_numbers(text: str, tokens: Sequence[tuple[int, int]]) -> list[int]:
    """The indices of the tokens, with only the ends of each long run of digits and marks."""
    kept: list[int] = []
    runs = groupby(range(len(tokens)), lambda index: bool(_LETTER.search(text, *tokens[index])))
    for has_letters, group in runs:
        run = list(group)
        kept += run if has_letters or len(run) <= 3 else (*run[:2], run[-1])
    return kept


def _is_plain(word: re.Match[str], lexicon: NameLexicon) -> bool:
    """A common word that nobody is known to be called by, with no capital that needs explaining."""
    written = word[0]
    if not (written.islower() or written == "I" or opens_sentence(word)):
        return False
    zipf, capitalised = lexicon.usage(written)
    if zipf >= 6:
        return written.islower() or not lexicon.is_listed_name(written)
    return zipf >= 3.5 and capitalised < 0.3 and not lexicon.is_listed(written)
