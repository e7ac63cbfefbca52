"""Sentences from the learnt phrases. This is post-processing: it never sees private text."""

import math
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import accumulate, pairwise

import numpy as np

from dprewrite.synthetic.histogram import Key
from dprewrite.synthetic.phrases import Phrases
from dprewrite.synthetic.tokens import END, GAP, START, Sentence

LONGEST_SENTENCE = 24
BACK_OFF = 2.0  # in σ: the weight given to continuing from a shorter context
GAP_WEIGHT = 0.4  # gaps are drawn less often than they occur
FLATTEN = 0.7  # 1 would start from every word equally often
TRIES = 16
REUSE = 8  # how many times one draft with gaps may be filled

# Roughness: for a phrase of each length that was not learnt, a gap, and a repeated pair of words.
UNKNOWN_COSTS = {3: 1.5, 4: 0.5}
GAP_COST = 0.7
REPEAT_COST = 3.0
SLACK = 0.5  # how much rougher a draft may be when the smoothest is taken


class Chain:
    """A Markov chain that continues from the longest context it knows, or at times a shorter."""

    def __init__(self, weights: Mapping[Key, float], sigma: float) -> None:
        following: dict[Key, dict[str, float]] = defaultdict(dict)
        for key, weight in weights.items():
            following[key[:-1]][key[-1]] = weight * (GAP_WEIGHT if key[-1] == GAP else 1)
        self._choices = {
            context: (list(tokens), list(accumulate(tokens.values())))
            for context, tokens in following.items()
        }
        self._longest = max(map(len, following))
        self._back_off = BACK_OFF * sigma

    def extend(self, tokens: Key, last: str, generator: np.random.Generator) -> Key:
        """Add tokens until `last` is drawn, or the sentence is too long."""
        while tokens[-1] != last and len(tokens) <= LONGEST_SENTENCE + 2:
            for length in range(min(self._longest, len(tokens)), 0, -1):
                choices, bounds = self._choices.get(tokens[-length:], ([], [0.0]))
                point = generator.random() * (bounds[-1] + (self._back_off if length > 1 else 0))
                if point < bounds[-1]:
                    break
            tokens += (choices[bisect(bounds, point)],)
        return tokens


def roughness(tokens: Key, weights: Mapping[Key, float]) -> float:
    """How much of a sentence is guesswork: its gaps, repeats and phrases that were not learnt."""
    unknown = sum(
        cost
        for order, cost in UNKNOWN_COSTS.items()
        for start in range(len(tokens) - order + 1)
        if tokens[start : start + order] not in weights
    )
    repeats = len(tokens) - 1 - len(set(pairwise(tokens)))
    cost = 1 + unknown + GAP_COST * tokens.count(GAP) + REPEAT_COST * repeats
    return cost / math.sqrt(len(tokens) - 2)


def seed_chances(weights: Mapping[Key, float]) -> np.ndarray:
    """How often to start from each phrase: nearly evenly over words, so that rare topics show."""
    totals: dict[str, float] = defaultdict(float)
    for key, weight in weights.items():
        for token in key:
            totals[token] += math.sqrt(weight)
    rarities = [sum(totals[token] ** -FLATTEN for token in key) for key in weights]
    chances = np.sqrt(list(weights.values())) * rarities
    return chances / chances.sum()


def draft_sentences(phrases: Phrases, count: int, generator: np.random.Generator) -> list[Sentence]:
    """Up to `count` sentences, each the smoothest of several grown from one learnt phrase.

    Only those with gaps may repeat, since their gaps can be filled in several ways.
    """
    weights = phrases.weights
    if not weights:
        return []
    forward = Chain(weights, phrases.sigma)
    backward = Chain({key[::-1]: weight for key, weight in weights.items()}, phrases.sigma)
    seeds = list(weights)
    sentences: Counter[Sentence] = Counter()
    for row in generator.choice(len(seeds), 4 * count, p=seed_chances(weights)):
        drafts = {}
        for _ in range(TRIES):
            tokens = forward.extend(seeds[row], END, generator)
            tokens = backward.extend(tokens[::-1], START, generator)[::-1]
            if tokens[0] == START and tokens[-1] == END and set(tokens[1:-1]) - {GAP, ","}:
                drafts[tokens[1:-1]] = roughness(tokens, weights)
        limit = min(drafts.values(), default=0) + SLACK
        for draft in sorted(drafts, key=drafts.__getitem__):
            if drafts[draft] <= limit and sentences[draft] < (REUSE if GAP in draft else 1):
                sentences[draft] += 1
                break
        if sentences.total() == count:
            break
    return list(sentences.elements())
