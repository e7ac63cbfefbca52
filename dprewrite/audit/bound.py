"""From an attacker's scores to a lower bound on ε (Jagielski, Ullman and Oprea 2020).

(ε, δ)-DP says that P(E) ≤ e^ε Q(E) + δ for every event E. So an event seen often on one input
and seldom on its neighbour shows that ε ≥ ln((P(E) - δ) / Q(E)).
"""

import itertools

import numpy as np
from numpy.typing import ArrayLike, NDArray

Scores = NDArray[np.float64]

_THRESHOLDS = 200


def lower_bound(first: Scores, second: Scores, *, delta: float, confidence: float) -> float:
    """A bound that passes the true ε with probability at most 1 - `confidence`.

    The scores come from equally many independent runs on two neighbouring inputs. A quarter of
    them choose the event, and only the rest measure it: choosing would otherwise flatter it.
    """
    cut = len(first) // 4
    candidates = []
    for (often, seldom), sign in itertools.product([(first, second), (second, first)], [1, -1]):
        often, seldom = sign * often, sign * seldom
        promise, threshold = _best_threshold(often[:cut], seldom[:cut], delta, confidence)
        candidates.append((promise, often[cut:] >= threshold, seldom[cut:] >= threshold))
    _, hits, false_hits = max(candidates, key=lambda candidate: candidate[0])
    bound = epsilon_from_counts(hits.sum(), false_hits.sum(), len(hits), delta, confidence)
    return max(0.0, float(bound))


def _best_threshold(
    often: Scores, seldom: Scores, delta: float, confidence: float
) -> tuple[float, float]:
    """The best bound from an event "the score reaches t", and that t."""
    often, seldom, trials = np.sort(often), np.sort(seldom), len(often)
    thresholds = np.unique(often[-np.geomspace(1, trials, _THRESHOLDS).astype(int)])
    hits, false_hits = (trials - np.searchsorted(side, thresholds) for side in (often, seldom))
    bounds = epsilon_from_counts(hits, false_hits, trials, delta, confidence)
    return float(bounds.max()), float(thresholds[bounds.argmax()])


def epsilon_from_counts(
    hits: ArrayLike, false_hits: ArrayLike, trials: int, delta: float, confidence: float
) -> NDArray[np.float64]:
    """ln((P - δ) / Q), with P and Q at the cautious ends of their Clopper-Pearson intervals."""
    risk = (1 - confidence) / 2
    least = _least_rate(np.asarray(hits), trials, risk)
    most = 1 - _least_rate(trials - np.asarray(false_hits), trials, risk)
    with np.errstate(divide="ignore"):
        return np.log(np.maximum(least - delta, 0) / most)


def _least_rate(count: NDArray[np.int64], trials: int, risk: float) -> NDArray[np.float64]:
    from scipy.special import betaincinv

    return np.where(count > 0, betaincinv(count, trials - count + 1, risk), 0)
