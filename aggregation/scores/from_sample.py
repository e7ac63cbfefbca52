"""What a uniform sample, labelled by the owner, says about the labels of all the records."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtrc, betaincinv  # scipy.stats would take a second to import

from aggregation.transfer.softmax import Floats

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
class ClassQuality:
    sampled: int
    """How many records of the sample are of the class."""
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


def proportion(hits: int, trials: int, level: float = LEVEL) -> Interval:
    """Clopper and Pearson's exact interval. With no trials, the value is 0 and nothing is known."""
    low = betaincinv(hits, trials - hits + 1, (1 - level) / 2) if hits else 0.0
    high = betaincinv(hits + 1, trials - hits, (1 + level) / 2) if hits < trials else 1.0
    return Interval(hits / max(trials, 1), float(low), float(high))


def class_f1(said: np.ndarray, were: np.ndarray, level: float) -> Interval:
    """F1 is 2J / (1 + J), where J is the share of hits among records said or known to be of the
    class. Hits are binomial among those, so the exact interval carries over.
    """
    share = proportion(int(np.sum(said & were)), int(np.sum(said | were)), level)
    return Interval(*(2 * j / (1 + j) for j in (share.value, share.low, share.high)))


def macro_f1(
    predicted: np.ndarray, truth: np.ndarray, level: float, classes: int | None = None
) -> Interval:
    """The mean F1 of the classes that the sample mentions, with an interval of some width.

    Given the number of `classes`, the interval is for the mean over all of them, and so allows
    any F1 for a class that the sample missed. A prediction of -1 is no label, and is wrong.
    """
    seen = np.setdiff1d(np.union1d(predicted, truth), [-1])
    said, were = predicted[:, None] == seen, truth[:, None] == seen
    hits, mentions = (said & were).astype(float), said.astype(float) + were
    value = float(np.mean(2 * hits.sum(axis=0) / mentions.sum(axis=0)))

    # A Bayesian bootstrap. As in Clopper and Pearson's interval, the lower end allows for more
    # mistakes than were seen and the upper for more successes, here shared among the classes.
    generator, count = np.random.default_rng(0), classes or len(seen)
    weights = generator.exponential(size=(RESAMPLES, len(truth)))
    unseen = 2 * generator.gamma(1 / len(seen), size=(RESAMPLES, len(seen)))
    numerator, denominator = 2 * weights @ hits, weights @ mentions + unseen
    lows = np.sum(numerator / denominator, axis=1) / count
    highs = (np.sum((numerator + unseen) / denominator, axis=1) + count - len(seen)) / count
    low, high = np.quantile(lows, (1 - level) / 2), np.quantile(highs, (1 + level) / 2)
    return Interval(value, min(float(low), value), max(float(high), value))


def headline_f1(
    predicted: np.ndarray,
    truth: np.ndarray,
    target: int | None,
    level: float = LEVEL,
    classes: int | None = None,
) -> Interval:
    """The target's F1 or, without one, the macro-F1."""
    if target is None:
        return macro_f1(predicted, truth, level, classes)
    return class_f1(predicted == target, truth == target, level)


def class_quality(said: np.ndarray, were: np.ndarray, level: float = LEVEL) -> ClassQuality:
    """From whether each sampled record was given the class, and whether it is of the class."""
    hits, count = int(np.sum(said & were)), int(were.sum())
    return ClassQuality(
        sampled=count,
        precision=proportion(hits, int(said.sum()), level),
        recall=proportion(hits, count, level),
        f1=class_f1(said, were, level),
        share=proportion(count, len(were), level),
    )


def confusions(predicted: np.ndarray, truth: np.ndarray) -> list[tuple[int, int, int]]:
    """The true class, the class given instead and how often, commonest first."""
    wrong = (predicted != truth) & (predicted >= 0)
    pairs = Counter(sorted(zip(truth[wrong].tolist(), predicted[wrong].tolist(), strict=True)))
    return [(true, given, count) for (true, given), count in pairs.most_common()]


def threshold(
    sampled: Floats, right: np.ndarray, everyone: Floats, accuracy: float, level: float = LEVEL
) -> Threshold | None:
    """The lowest confidence from which labels reach `accuracy`; None if there is no sign of one.

    `sampled` holds the confidence of each sampled label, and `everyone` that of every label. The
    candidates are the deciles of `everyone`. They are tested from the top, each with an equal part
    of the risk and all that the passed tests just above it left (Wiens's fallback procedure), so
    the chance of any false assurance is at most 1 - `level`.
    """
    # Rounded down as they are shown, so that filtering on the printed value gives `covered`.
    cuts = np.unique(np.floor(np.quantile(everyone, np.arange(CUTS) / CUTS) * 1000) / 1000)[::-1]
    trials = np.array([np.sum(sampled >= cut) for cut in cuts])
    hits = np.array([np.sum(right[sampled >= cut]) for cut in cuts])
    testable = np.flatnonzero(accuracy**trials <= 1 - level)
    assured, risk = [], 0.0
    for index in testable:
        risk += (1 - level) / len(testable)
        if bdtrc(hits[index] - 1, trials[index], accuracy) <= risk:
            assured.append(index)
        else:
            risk = 0.0
    found = assured or list(np.flatnonzero((trials > 0) & (hits >= accuracy * trials)))
    if not found:
        return None
    last = found[-1]
    measured = proportion(int(hits[last]), int(trials[last]), level)
    return Threshold(
        float(cuts[last]), int(np.sum(everyone >= cuts[last])), measured, bool(assured)
    )
