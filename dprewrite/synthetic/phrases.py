"""Learn, under differential privacy, which words and phrases a corpus uses.

Words come first, then pairs of them, then ever longer phrases. Each histogram is steered by the
noisy ones before it: it asks about phrases whose two halves are known, and moves weight from those
that will pass anyway to those in doubt. Private text is read only through `noisy_histogram`.
"""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from dprewrite.noise import Noise
from dprewrite.synthetic.histogram import (
    FULL_EMPHASIS,
    Key,
    Stage,
    noisy_histogram,
    plan_stages,
    standing_out,
)
from dprewrite.synthetic.tokens import END, GAP, LONGEST_WORD, START, Sentence, ngrams

Unit = Sequence[Sentence]

# Shares of the budget: common and rarer words; phrases of two, three and four tokens; lengths.
WORD_SHARES = (4, 20)
PHRASE_SHARES = (24, 20, 11)
LENGTH_SHARE = 1
MOST_SENTENCES = 6
MAX_LISTED = 30_000
LISTED_WORDS = 8192
COMMON_WORD = 1e-3  # a word with a greater share of public text is given less emphasis
FALSE_SHARE = 0.04  # of the listed keys that are accepted, the share that may be only noise
AMPLE = 1.5  # in σ: a phrase expected to weigh more than this is given less emphasis
LEAST_EMPHASIS = 12


@dataclass(frozen=True)
class Phrases:
    """What was learnt. Everything in it is differentially private."""

    words: dict[str, float]
    """The vocabulary, with estimated total weights."""
    weights: dict[Key, float]
    """Phrases of two or more tokens that stood out from the noise, likewise."""
    sigma: float
    """The noise on the weight of a pair of words, as a scale for all of them."""


def plan(epsilon: float, delta: float) -> tuple[Stage, ...]:
    """Every histogram's stage: those of `learn_phrases`, and last that of `learn_lengths`."""
    shares = [(share, True) for share in WORD_SHARES]
    shares += [(share, order == 2) for order, share in enumerate(PHRASE_SHARES, start=2)]
    return plan_stages(epsilon, delta, [*shares, (LENGTH_SHARE, False)])


def learn_phrases(units: Sequence[Unit], stages: Sequence[Stage], noise: Noise) -> Phrases:
    """Words and phrases, from one histogram for each of the `plan`'s stages but the last."""
    words: dict[str, float] = {}
    for stage in stages[: len(WORD_SHARES)]:
        likely = {key: share for key, share in _english().items() if key[0] not in words}
        listed = {key: _emphasis(share / COMMON_WORD) for key, share in likely.items()}
        new_words = (_new_words(unit, words) for unit in units)
        words |= {key[0]: value for key, value in _find(new_words, listed, stage, noise).items()}

    phrase_stages = stages[len(WORD_SHARES) : -1]
    weights: dict[Key, float] = {}
    vocabulary = set(words)
    expected = _expect_pairs(words)
    for order, stage in enumerate(phrase_stages, start=2):
        listed = {key: _emphasis(value / (AMPLE * stage.sigma)) for key, value in expected.items()}
        found = _find((_phrases(unit, order, vocabulary) for unit in units), listed, stage, noise)
        if order == 2:
            found = _connected(_bridged(found, stage.sigma))
            vocabulary &= {key[0] for key in found}
        weights |= found
        expected = _expect_longer(found)
    return Phrases(words, weights, phrase_stages[0].sigma)


def learn_lengths(units: Iterable[Iterable[int]], stage: Stage, noise: Noise) -> dict[int, float]:
    """Weights of the common lengths of a record, in sentences, given each unit's lengths."""
    listed = {_length_key(length): FULL_EMPHASIS for length in range(1, MOST_SENTENCES + 1)}
    keys = ([_length_key(length) for length in unit] for unit in units)
    found = _find(keys, listed, stage, noise)
    return {int(key[0]): weight for key, weight in found.items()} or {1: 1.0}


def _length_key(sentences: int) -> Key:
    return (str(min(sentences, MOST_SENTENCES)),)


def _new_words(unit: Unit, known: Container[str]) -> list[Key]:
    words = (word for sentence in unit for word in sentence)
    return [(word,) for word in words if word not in known and len(word) <= LONGEST_WORD]


def _phrases(unit: Unit, order: int, vocabulary: Container[str]) -> list[Key]:
    return [key for sentence in unit for key in ngrams(sentence, order, vocabulary)]


def _find(
    units: Iterable[list[Key]], listed: Mapping[Key, int], stage: Stage, noise: Noise
) -> dict[Key, float]:
    """The keys that stand out from the noise, with their weights as if all had full emphasis."""
    noisy = noisy_histogram(units, listed, stage, noise)
    found = {key: value for key, value in noisy.items() if key not in listed}
    for key in standing_out({key: noisy[key] / stage.sigma for key in listed}, FALSE_SHARE):
        found[key] = noisy[key] * FULL_EMPHASIS / listed[key]
    return found


@cache
def _english() -> dict[Key, float]:
    """Common English words, commonest first, with their shares of public text.

    Other words, and other languages, are learnt too, but must pass the higher threshold.
    """
    from wordfreq import get_frequency_dict

    shares = get_frequency_dict("en", wordlist="small")
    ranked = sorted(shares, key=lambda word: (-shares[word], word))[:LISTED_WORDS]
    return {(word,): shares[word] for word in ranked if re.fullmatch("[a-z][a-z']*", word)}


def _emphasis(excess: float) -> int:
    """Less for a key that is expected to weigh this many times what it needs to be found."""
    return max(LEAST_EMPHASIS, round(FULL_EMPHASIS / math.sqrt(max(1, excess))))


def _expect_pairs(words: Mapping[str, float]) -> dict[Key, float]:
    """The likeliest pairs, and their weights if words followed one another at random."""
    if not words:
        return {}
    most = 2 * max(words.values())
    ranked = [(GAP, most), *sorted(words.items(), key=lambda item: -item[1])]
    total = sum(words.values()) + 2 * most
    pairs = (
        ((first, second), weight * other / total)
        for rank, (first, weight) in enumerate([(START, most), *ranked], start=1)
        for second, other in [(END, most), *ranked[: MAX_LISTED // rank]]
        if (first, second) not in ((START, END), (GAP, GAP))
    )
    return dict(heapq.nlargest(MAX_LISTED, pairs, key=lambda item: item[1]))


def _expect_longer(weights: Mapping[Key, float]) -> dict[Key, float]:
    """The likeliest phrases one token longer, and their weights if the text were a Markov chain."""
    following: dict[Key, list[tuple[str, float]]] = defaultdict(list)
    for key, weight in weights.items():
        following[key[:-1]].append((key[-1], weight))
    totals = {start: sum(weight for _, weight in ends) for start, ends in following.items()}
    longer = (
        ((*key, token), weight * other / totals[key[1:]])
        for key, weight in weights.items()
        for token, other in following.get(key[1:], ())
    )
    return dict(heapq.nlargest(MAX_LISTED, longer, key=lambda item: item[1]))


def _bridged(pairs: Mapping[Key, float], weight: float) -> dict[Key, float]:
    """Lead into and out of a pair of words whose neighbours vary too much to have been found."""
    led_to, left = {second for _, second in pairs}, {first for first, _ in pairs}
    bridges = []
    for first, second in pairs:
        if {first, second}.isdisjoint((START, END, GAP)):
            bridges += [(START, first), (GAP, first)] if first not in led_to else []
            bridges += [(second, END), (second, GAP)] if second not in left else []
    return {**pairs, **dict.fromkeys(bridges, weight)}


def _connected(pairs: Mapping[Key, float]) -> dict[Key, float]:
    """Keep the pairs that lie on some path from the start of a sentence to its end."""
    reached = _reachable(START, [(first, second) for first, second in pairs])
    reached &= _reachable(END, [(second, first) for first, second in pairs])
    return {key: weight for key, weight in pairs.items() if reached.issuperset(key)}


def _reachable(origin: str, edges: Sequence[tuple[str, str]]) -> set[str]:
    reached = {origin}
    while more := {end for start, end in edges if start in reached} - reached:
        reached |= more
    return reached
