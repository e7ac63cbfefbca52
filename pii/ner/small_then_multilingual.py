"""The small model reads English, and the multilingual one checks where it may have missed a name.

The two rest on different encoders, so one often finds what the other misses. The second is several
times as slow, so it reads only the words in doubt and those around them.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from math import sqrt

from pii.languages.language import english
from pii.ner.thresholds import STRICT_LENIENCY, accept
from pii.ner.tokens_to_read import tokens_to_read
from pii.ner.transformer import ModelReader, Reading
from pii.spans import Span, coverage

_SURELY_NOT = 0.02
_CONTEXT = 5  # words and marks on each side of a doubt
_MOST_MENTIONS = 2  # of one word. If it is a name, its other mentions are masked anyway.


def find_with_both(
    small: ModelReader, large: ModelReader, text: str, masked: bytes, values: bytes, *, strict: bool
) -> Iterator[Span]:
    """All that the small model finds alone, and more. Other detectors have settled `masked`.

    `values` is as for `tokens_to_read`.
    """
    lexicon, leniency = english().lexicon, STRICT_LENIENCY if strict else 1.0
    pick = None if strict else partial(tokens_to_read, lexicon=lexicon, values=values)
    words = small.read(text, pick)
    spans_of = partial(accept, text, lexicon=lexicon, leniency=leniency)
    alone = list(spans_of(words))
    found = coverage(len(text), alone)
    open_words = (i for i, w in enumerate(words) if not (masked[w.start] or found[w.start]))
    doubts = list(_in_doubt(text, words, open_words, _SURELY_NOT * leniency))
    # The second model need not run if even its certainty would mask nothing more.
    certain = (words[i]._replace(type="NAME", probability=1.0, named=1.0) for i in doubts)
    if not doubts or list(spans_of(_with_second(text, words, doubts, certain))) == alone:
        return iter(alone)
    around = bytearray(len(text))
    for index in doubts:
        near = words[max(0, index - _CONTEXT) : index + _CONTEXT + 1]
        around[near[0].start : near[-1].end] = b"\1" * (near[-1].end - near[0].start)
    second = large.read(text, partial(_tokens_in, around))
    return spans_of(_with_second(text, words, doubts, second))


def _with_second(
    text: str, words: list[Reading], doubts: list[int], second: Iterable[Reading]
) -> list[Reading]:
    by_start, words = {word.start: word for word in second}, words.copy()
    for index in doubts:
        word = words[index]
        words[index] = _raised(word, by_start.get(word.start, word), _is_proper(text, word))
    return words


def _in_doubt(text: str, words: list[Reading], among: Iterable[int], least: float) -> Iterator[int]:
    mentions: Counter[str] = Counter()
    for index in among:
        word = words[index]
        written = text[word.start : word.end]
        if written[0].isalpha() and (word.probability > least or _is_proper(text, word)):
            mentions[written] += 1
            if mentions[written] <= _MOST_MENTIONS:
                yield index


def _is_proper(text: str, word: Reading) -> bool:
    return word.end - word.start > 2 and english().lexicon.is_proper(text[word.start : word.end])


def _tokens_in(wanted: bytearray, text: str, tokens: Sequence[tuple[int, int]]) -> list[int]:
    return [index for index, (start, end) in enumerate(tokens) if any(wanted[start:end])]


def _raised(first: Reading, second: Reading, is_proper: bool) -> Reading:
    """The second model alone can make a name of a proper noun, but not of an everyday word."""
    one, other = first.probability, second.probability
    return (first if one >= other else second)._replace(
        end=first.end,
        probability=min(1.0, one + other if is_proper else max(one, 2 * sqrt(one * other))),
        named=max(first.named, (first.named + second.named) / 2),
    )
