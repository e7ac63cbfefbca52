"""How a draw's (ε, δ) is shared among its histograms, and how few units can then reveal a word."""

from bisect import bisect_left
from itertools import count
from typing import NamedTuple

from dprewrite.synthetic.keywords import Exposure
from dprewrite.synthetic.learning.histogram import Stage, plan_stages

LEAST_SCORE = 2.5  # in σ: no listed word is learnt on less, however likely it was beforehand


class Stages(NamedTuple):
    """The histograms, in the order in which they are drawn."""

    style: Stage
    common_words: Stage
    rarer_words: Stage
    openings: Stage
    pairs: Stage


def plan(epsilon: float, delta: float) -> Stages:
    """Each histogram's share is in hundredths, and only those of words take unlisted keys."""
    shares = [(2, False), (15, True), (25, True), (3, False), (55, False)]
    return Stages(*plan_stages(epsilon, delta, shares))


def combined_sigma(stages: Stages) -> float:
    """The noise on a listed word's weight, once both passes over the words are averaged."""
    return (stages.common_words.sigma**-2 + stages.rarer_words.sigma**-2) ** -0.5


def chance_of_learning(units: int, stages: Stages, *, is_listed: bool) -> float:
    """The most that the chance can be, for a word that so many units hold.

    It is greatest if they hold no other word, since each then gives it a weight of 1.
    """
    from scipy.stats import multivariate_normal, norm

    first, second = stages.common_words, stages.rarer_words
    if not is_listed:
        assert first.threshold is not None and second.threshold is not None
        return 1 - float(
            norm.cdf(first.threshold, units, first.sigma)
            * norm.cdf(second.threshold, units, second.sigma)
        )
    both = combined_sigma(stages)
    correlation = both / first.sigma
    scores = multivariate_normal(cov=[[1, correlation], [correlation, 1]], seed=0)
    return 1 - float(scores.cdf([LEAST_SCORE - units / first.sigma, LEAST_SCORE - units / both]))


def exposure(epsilon: float, delta: float) -> Exposure:
    stages = plan(epsilon, delta)

    def fewest(is_listed: bool) -> int:
        def suffice(units: int) -> bool:
            return chance_of_learning(units, stages, is_listed=is_listed) >= 0.5

        enough = next(2**power for power in count() if suffice(2**power))
        return max(bisect_left(range(enough), True, key=suffice), 1)

    return Exposure(fewest(True), fewest(False), chance_of_learning(1, stages, is_listed=True))
