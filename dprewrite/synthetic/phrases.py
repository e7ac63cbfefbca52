"""Learn, under differential privacy, which words and phrases a corpus uses.

Words come first, then pairs of them, then ever longer phrases. Each histogram is steered by the
noisy ones before it: it asks about phrases whose two halves are known, and moves weight from those
that will pass anyway to those in doubt. Private text is read only through `noisy_histogram`.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dprewrite.noise import Noise
from dprewrite.synthetic.histogram import FULL_EMPHASIS, Key, Stage, noisy_histogram, plan_stages
from dprewrite.synthetic.tokens import END, GAP, LONGEST_WORD, START, Sentence, ngrams

Unit = Sequence[Sentence]

# Shares of the budget: common words, rarer words, then phrases of two, three, ... words.
WORD_SHARES = (1, 5)
PHRASE_SHARES = (6, 5, 3)
MAX_LISTED = 40_000
FALSE_SHARE = 0.1  # the greatest chance that an accepted phrase is only noise
AMPLE = 4  # in σ: a phrase expected to weigh more than this is given less emphasis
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
    shares = [(share, True) for share in WORD_SHARES]
    shares += [(share, order == 2) for order, share in enumerate(PHRASE_SHARES, start=2)]
    return plan_stages(epsilon, delta, shares)


def learn_phrases(units: Sequence[Unit], stages: Sequence[Stage], noise: Noise) -> Phrases:
    """The random step of `synthetic`: one histogram for each of the `plan`'s stages."""
    words: dict[str, float] = {}
    for stage in stages[: len(WORD_SHARES)]:
        unknown = (
            ((word,) for sentence in unit for word in sentence if _is_new(word, words))
            for unit in units
        )
        words |= {
            key[0]: value for key, value in noisy_histogram(unknown, {}, stage, noise).items()
        }

    phrase_stages = stages[len(WORD_SHARES) :]
    weights: dict[Key, float] = {}
    vocabulary = set(words)
    expected = _expect_pairs(words)
    for order, stage in enumerate(phrase_stages, start=2):
        listed = {key: _emphasis(weight / stage.sigma) for key, weight in expected.items()}
        keys = (
            (key for sentence in unit for key in ngrams(sentence, order, vocabulary))
            for unit in units
        )
        noisy = noisy_histogram(keys, listed, stage, noise)
        accepted = {key for key in noisy if key not in listed} | _accept(noisy, expected, stage)
        found = {
            key: value * FULL_EMPHASIS / listed.get(key, FULL_EMPHASIS)
            for key, value in noisy.items()
            if key in accepted
        }
        if order == 2:
            found = _connected(found)
            vocabulary &= {key[0] for key in found}
        weights |= found
        expected = _expect_longer(found)
    return Phrases(words, weights, phrase_stages[0].sigma)


def _is_new(word: str, known: Mapping[str, float]) -> bool:
    return word not in known and len(word) <= LONGEST_WORD


def _emphasis(expected_sigmas: float) -> int:
    return max(LEAST_EMPHASIS, round(FULL_EMPHASIS * math.sqrt(min(1, AMPLE / expected_sigmas))))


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


def _accept(noisy: Mapping[Key, float], expected: Mapping[Key, float], stage: Stage) -> set[Key]:
    """The listed phrases that are unlikely to be noise, by Benjamini and Hochberg's procedure.

    It runs on bands of phrases of like expected weight, so that a likely phrase needs less
    evidence than one among thousands of long shots.
    """
    from scipy.stats import false_discovery_control, norm

    keys = sorted(expected, key=lambda key: -expected[key])
    p_values = norm.sf(np.array([noisy[key] for key in keys]) / stage.sigma)
    accepted, start = set(), 0
    while start < len(keys):
        stop = max(2 * start, 128)
        passed = false_discovery_control(p_values[start:stop]) <= FALSE_SHARE / 4
        accepted |= {keys[start + offset] for offset in np.flatnonzero(passed)}
        start = stop
    return accepted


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
