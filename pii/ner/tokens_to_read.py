"""Which tokens are worth the small model's time: possible names, and the words around them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress, groupby

import numpy as np

from pii.languages.passages import opens_sentence
from pii.words.lexicon import WORD, NameLexicon

# Of a word that no list has as a name. If it is one, the rest are masked anyway.
_MOST_MENTIONS = 3
_LONG = 8  # letters. A shorter word of the dictionary may be a name that no list has.
_NO_LETTERS = re.compile(r"[\W\d_]++")


def tokens_to_read(
    text: str,
    tokens: Sequence[tuple[int, int]],
    lexicon: NameLexicon,
    values: bytes = b"",
    settled: bytes = b"",
    context: int = 5,
) -> list[int]:
    """The indices of the tokens to read. They are given by their offsets in the text.

    `values` is the coverage of the dates, links and codes that are masked whatever the model says.
    The words that `settled` covers are read only as the context of others, which is `context`
    tokens on each side of a possible name.
    """
    wordless, doubtful = bytearray(values or len(text)), bytearray(len(text))
    mentions: Counter[str] = Counter()
    settled = settled or bytes(len(text))
    for word in WORD.finditer(text):
        if not (wordless[word.start()] or settled[word.start()] or _is_plain(word, lexicon)):
            mentions[word[0]] += 1
            if mentions[word[0]] <= _MOST_MENTIONS or lexicon.is_listed(word[0]):
                doubtful[word.start() : word.end()] = b"\1" * len(word[0])
    if not mentions:
        return []
    for run in _NO_LETTERS.finditer(text):
        wordless[run.start() : run.end()] = b"\1" * len(run[0])
    indices = _with_only_the_ends_of_runs([wordless[end - 1] for _, end in tokens])
    doubts = [doubtful[tokens[index][1] - 1] for index in indices]
    nearby = np.convolve(doubts or [0], np.ones(2 * context + 1))[context:-context]
    return list(compress(indices, nearby.tolist()))


def _with_only_the_ends_of_runs(in_a_run: Sequence[int]) -> list[int]:
    kept: list[int] = []
    for is_run, group in groupby(range(len(in_a_run)), in_a_run.__getitem__):
        run = list(group)
        kept += (*run[:2], run[-1]) if is_run and len(run) > 3 else run
    return kept


def _is_plain(word: re.Match[str], lexicon: NameLexicon) -> bool:
    """A word that hardly anybody is called by, with no capital that needs explaining."""
    written = word[0]
    if not (written.islower() or written == "I" or opens_sentence(word)):
        return False
    zipf, capitalised = lexicon.usage(written)
    if zipf >= 6:
        return written.islower() or not lexicon.is_listed_name(written)
    if lexicon.is_listed(written):
        is_a_rare_surname = capitalised < 0.1 and lexicon.is_only_a_name(written)  # "made"
        return written.islower() and len(written) > 3 and zipf >= 5 and is_a_rare_surname
    return (zipf >= 3.5 and capitalised < 0.3) or (
        len(written) >= _LONG and written.islower() and lexicon.is_only_a_word(written)
    )
