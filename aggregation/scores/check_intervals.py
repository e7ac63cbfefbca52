"""What a uniform sample, labelled by the owner, says about the labels of all the records."""

from dataclasses import dataclass

import numpy as np
from scipy.special import bdtrc, betaincinv  # scipy.stats would take a second to import

from aggregation.transfer.softmax_solver import Floats

RESAMPLES = 2000
CUTS = 10
LEVEL = 0.95


@dataclass(frozen=True)
class Interval:
    """A value measured on the sample, and bounds for its value over all records."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Remainder:
    """Makes a figure describe a whole file, in which some records' outcomes are known.

    The first `sampled` rows of each array are a uniform sample, and stand for `unseen` other
    records. Each later row is a record of the file, and stands for itself.
    """

    sampled: int
    unseen: int

    @property
    def weight(self) -> float:
        """How many records a row of the sample stands for."""
        return self.unseen / max(self.sampled, 1)

    def measured(self, rows: np.ndarray) -> np.ndarray:
        """The rows that a figure must have a case among, for it to say anything."""
        return rows[: self.sampled] if self.unseen else rows[self.sampled :]

    def draw(self, weights: Floats, generator: np.random.Generator) -> np.ndarray:
        """For each row of weights, how many of the unseen records are like each of its columns."""
        return generator.multinomial(self.unseen, weights / weights.sum(axis=1, keepdims=True))


@dataclass(frozen=True)
class ClassQuality:
    sampled: int
    """How many records of the sample are of the class."""
    given: int
    """How many were given its label."""
    precision: Interval
    recall: Interval
    f1: Interval
    share: Interval
    """Of all the records, the share that is truly of the class, whatever their labels say."""


@dataclass(frozen=True)
class Threshold:
    """The labels of at least this `confidence`: how many there are, and how accurate."""

    confidence: float
    covered: int
    accuracy: Interval
    assured: bool
    """Whether the sample proves the accuracy that was wanted. If not, it only suggests it."""


def proportion(hits: int, trials: int) -> Interval:
    """Clopper and Pearson's exact interval. With no trials, the value is 0 and nothing is known."""
    low = betaincinv(hits, trials - hits + 1, (1 - LEVEL) / 2) if hits else 0.0
    high = betaincinv(hits + 1, trials - hits, (1 + LEVEL) / 2) if hits < trials else 1.0
    return Interval(hits / max(trials, 1), float(low), float(high))


def rate(
    hits: np.ndarray, trials: np.ndarray | None = None, remainder: Remainder | None = None
) -> Interval:
    """The share of `hits` among the rows that are `trials`, which by default are all.

    With a remainder, the unseen records are drawn from the sample and one more miss, or one more
    hit. As they grow in number, that tends to Clopper and Pearson's interval.
    """
    trials = np.ones_like(hits) if trials is None else trials
    if remainder is None:
        return proportion(int(hits.sum()), int(trials.sum()))
    kinds = np.stack([hits, trials & ~hits, ~trials], axis=1)
    sampled, known = (part.sum(axis=0) for part in np.split(kinds, [remainder.sampled]))
    generator = np.random.default_rng(0)

    def share(counts: np.ndarray, if_none: float) -> Floats:
        cases = counts[..., 0] + counts[..., 1]
        return np.where(cases > 0, counts[..., 0] / np.maximum(cases, 1e-9), if_none)

    def bound(extra: tuple[int, int, int], quantile: float) -> float:
        unseen = remainder.draw(generator.gamma(sampled + extra, size=(RESAMPLES, 3)), generator)
        return float(np.quantile(share(known + unseen, round(quantile)), quantile))

    value = float(share(known + remainder.weight * sampled, 0))
    low, high = bound((0, 1, 0), (1 - LEVEL) / 2), bound((1, 0, 0), (1 + LEVEL) / 2)
    return Interval(value, min(low, value), max(high, value))


def class_f1(said: np.ndarray, were: np.ndarray, remainder: Remainder | None = None) -> Interval:
    """F1 is 2J / (1 + J), where J is the share of hits among records said or known to be of the
    class. Hits are binomial among those, so the exact interval carries over.
    """
    share = rate(said & were, said | were, remainder)
    return Interval(*(2 * j / (1 + j) for j in (share.value, share.low, share.high)))


def macro_f1(
    predicted: np.ndarray,
    truth: np.ndarray,
    classes: int | None = None,
    remainder: Remainder | None = None,
) -> Interval:
    """The mean F1 of the classes that the sample mentions, with an interval of some width.

    Given the number of `classes`, the interval is for the mean over all of them, and so allows
    any F1 for a class that the sample missed. A negative class is none, and is never right.
    Each record has a class, or a row of ticks.
    """
    said, were = _as_ticks(predicted, truth)
    mentioned = remainder.measured(said | were) if remainder else said | were
    if not len(seen := np.flatnonzero(mentioned.any(axis=0))):
        return Interval(0.0, 0.0, 1.0)
    said, were = said[:, seen], were[:, seen]
    # F1 is twice the hits over the mentions. Both are summed over the rows, for each class.
    terms = np.stack([2.0 * (said & were), said.astype(float) + were])
    sample, rest = np.split(terms, [remainder.sampled if remainder else len(truth)], axis=1)
    known = rest.sum(axis=1)
    totals = known + (remainder.weight if remainder else 1) * sample.sum(axis=1)
    value = float(np.mean(totals[0] / totals[1]))

    # A Bayesian bootstrap. As in Clopper and Pearson's interval, the lower end allows for more
    # mistakes than were seen and the upper for more successes, here shared among the classes:
    # one record's worth, of a record with as many labels as any.
    generator, count = np.random.default_rng(0), classes or len(seen)
    weights = generator.exponential(size=(RESAMPLES, sample.shape[1]))
    most = max(said.sum(axis=1).max(), were.sum(axis=1).max())
    extra = generator.gamma(most / len(seen), size=(RESAMPLES, len(seen)))
    if remainder:
        drawn = remainder.draw(np.hstack([weights, extra]), generator)
        weights, extra = np.hsplit(drawn, [sample.shape[1]])
    numerator, mentions = known[:, None] + weights @ sample
    denominator = np.maximum(mentions + 2 * extra, 1e-9)
    lows = np.sum(numerator / denominator, axis=1) / count
    highs = (np.sum((numerator + 2 * extra) / denominator, axis=1) + count - len(seen)) / count
    low, high = np.quantile(lows, (1 - LEVEL) / 2), np.quantile(highs, (1 + LEVEL) / 2)
    # The F1 of a class with few cases runs low: once in the sample, and again in its resamples.
    shortfall = max(value - float(np.mean(numerator / np.maximum(mentions, 1e-9))), 0)
    return Interval(value, min(float(low), value), float(np.clip(high + 2 * shortfall, value, 1)))


def headline_f1(
    predicted: np.ndarray,
    truth: np.ndarray,
    target: int | None,
    classes: int | None = None,
    remainder: Remainder | None = None,
) -> Interval:
    """The target's F1 or, without one, the macro-F1."""
    if target is None:
        return macro_f1(predicted, truth, classes, remainder)
    said, were = _as_ticks(predicted, truth, target + 1)
    return class_f1(said[:, target], were[:, target], remainder)


def _as_ticks(predicted: np.ndarray, truth: np.ndarray, least: int = 0) -> list[np.ndarray]:
    if predicted.ndim == 2:
        return [predicted, truth]
    classes = np.arange(np.max([predicted + 1, truth + 1], initial=least))
    return [predicted[:, None] == classes, truth[:, None] == classes]


def class_quality(
    said: np.ndarray, were: np.ndarray, remainder: Remainder | None = None
) -> ClassQuality:
    """From whether each record was given the class, and whether it is of the class."""
    both = np.stack([were, said], axis=1)
    sampled, given = (remainder.measured(both) if remainder else both).sum(axis=0).tolist()
    return ClassQuality(
        sampled,
        given,
        precision=rate(said & were, said, remainder),
        recall=rate(said & were, were, remainder),
        f1=class_f1(said, were, remainder),
        share=rate(were, None, remainder),
    )


def threshold(
    sampled: Floats, right: np.ndarray, everyone: Floats, accuracy: float
) -> Threshold | None:
    """The lowest confidence from which labels reach `accuracy`; None if there is no sign of one.

    `sampled` holds the confidence of each sampled label, and `everyone` that of every label. The
    candidates are the deciles of `everyone`. They are tested from the top, each with an equal part
    of the risk and all that the passed tests just above it left (Wiens's fallback procedure), so
    the chance of any false assurance is at most 1 - `LEVEL`.
    """
    # Rounded down as they are shown, so that filtering on the printed value gives `covered`.
    cuts = np.unique(np.floor(np.quantile(everyone, np.arange(CUTS) / CUTS) * 1000) / 1000)[::-1]
    trials = np.array([np.sum(sampled >= cut) for cut in cuts])
    hits = np.array([np.sum(right[sampled >= cut]) for cut in cuts])
    testable = np.flatnonzero(accuracy**trials <= 1 - LEVEL)
    assured, risk = [], 0.0
    for index in testable:
        risk += (1 - LEVEL) / len(testable)
        if bdtrc(hits[index] - 1, trials[index], accuracy) <= risk:
            assured.append(index)
        else:
            risk = 0.0
    found = assured or list(np.flatnonzero((trials > 0) & (hits >= accuracy * trials)))
    if not found:
        return None
    last = found[-1]
    measured = proportion(int(hits[last]), int(trials[last]))
    return Threshold(
        float(cuts[last]), int(np.sum(everyone >= cuts[last])), measured, bool(assured)
    )
