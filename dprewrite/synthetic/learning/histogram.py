"""The only way in which `synthetic` reads private data: a Gaussian histogram over units.

A unit is a record, or all the records of one person. Each spreads a weight of L2 norm at most 1
over its keys. Weights are whole multiples of 2⁻²⁰, so that bound and every sum are exact, whatever
the order of the units.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice

import numpy as np

from dprewrite.guarantees import Guarantee, Unit
from dprewrite.noise import Noise
from dprewrite.noise_scale import check_delta, check_epsilon, gaussian_mu

Key = tuple[str, ...]

ONE = 2**20
MAX_UNLISTED = 100  # keys that one unit may add beyond the listed ones


@dataclass(frozen=True)
class Stage:
    """The noise of one histogram, and what a key that is not listed must reach to be released."""

    sigma: float
    threshold: float | None


def plan_stages(
    epsilon: float, delta: float, shares: Iterable[tuple[int, bool]]
) -> tuple[Stage, ...]:
    """Split (ε, δ) over histograms, given each one's share and whether it takes unlisted keys.

    A stage with s of the S shares costs what s of S equal Gaussian releases do.
    """
    shares = list(shares)
    mu, threshold_delta = _budget(epsilon, delta)
    sigma = math.sqrt(sum(share for share, _ in shares)) / mu * (1 + 1e-12)
    thresholds = sum(is_open for _, is_open in shares)
    stages = []
    for share, is_open in shares:
        scale = sigma / math.sqrt(share)
        limit = release_threshold(scale, threshold_delta / thresholds) if is_open else None
        stages.append(Stage(scale, limit))
    return tuple(stages)


def histogram_guarantee(
    epsilon: float, delta: float, *, unit: Unit = "record", releasable: bool = True
) -> Guarantee:
    """What the histograms of `plan_stages` cost together."""
    mu, threshold_delta = _budget(epsilon, delta)
    return Guarantee(
        epsilon,
        delta,
        model="central",
        relation="add_remove",
        unit=unit,
        releasable=releasable,
        mu=mu,
        threshold_delta=threshold_delta,
    )


def _budget(epsilon: float, delta: float) -> tuple[float, float]:
    """The μ of all the noise, and the δ′ of all the thresholds.

    A threshold also multiplies probabilities by up to 1 / (1 - δ′), and that comes out of ε.
    """
    check_epsilon(epsilon)
    check_delta(delta)
    threshold_delta = min(delta / 10, epsilon / 1000)
    mu = gaussian_mu(epsilon + math.log1p(-threshold_delta), delta - threshold_delta)
    return mu, threshold_delta


def release_threshold(sigma: float, delta: float) -> float:
    """A level that any of the keys that only one unit holds passes with probability at most δ.

    If there are t such keys, each weighs at most 1/√t, and a union bound gives each δ/t.
    """
    from scipy.stats import norm

    keys = np.arange(1, MAX_UNLISTED + 1)
    return float(np.max(1 / np.sqrt(keys) + sigma * norm.isf(delta / keys))) * (1 + 1e-9)


def unit_weights(
    keys: Iterable[Key], listed: Mapping[Key, float], *, unlisted: int
) -> dict[Key, int]:
    """One unit's weights, in multiples of 1/ONE and in proportion to each key's emphasis.

    It keeps its listed keys and the first `unlisted` others. Those all have an emphasis of 1, and
    so weigh alike, as `release_threshold` needs.
    """
    distinct = dict.fromkeys(keys)
    emphasis = {key: round(ONE * listed[key]) for key in distinct if key in listed}
    others = islice((key for key in distinct if key not in listed), unlisted)
    emphasis |= dict.fromkeys(others, ONE)
    square = sum(value * value for value in emphasis.values())
    length = math.isqrt(square * ONE * ONE) + 1  # just above ONE times the norm
    return {key: value * ONE * ONE // length for key, value in emphasis.items()}


def noisy_histogram(
    units: Iterable[Iterable[Key]], listed: Mapping[Key, float], stage: Stage, noise: Noise
) -> dict[Key, float]:
    """Noisy total weights, in sorted order: every listed key, and others that pass the threshold.

    `listed` gives each key its emphasis, which is not negative. It may depend on earlier noisy
    output but not otherwise on the units: its keys are released whether or not they occur.
    """
    threshold = math.inf if stage.threshold is None else stage.threshold
    unlisted = 0 if stage.threshold is None else MAX_UNLISTED
    totals = Counter(dict.fromkeys(listed, 0))
    for unit in units:
        totals.update(unit_weights(unit, listed, unlisted=unlisted))
    keys = sorted(totals)
    values = noise.gaussian([totals[key] / ONE for key in keys], stage.sigma).tolist()
    return {
        key: value
        for key, value in zip(keys, values, strict=True)
        if key in listed or value > threshold
    }
