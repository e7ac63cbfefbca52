"""The only step of `synthetic` that reads private data: a Gaussian histogram over units.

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

from dprewrite.calibration import check_delta, check_epsilon, gaussian_sigma
from dprewrite.noise import Noise

Key = tuple[str, ...]

ONE = 2**20
FULL_EMPHASIS = 64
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

    A stage with s of the S shares costs what s of S equal Gaussian releases do. The thresholds
    spend δ′, which also multiplies probabilities by up to 1 / (1 - δ′), and that comes out of ε.
    """
    check_epsilon(epsilon)
    check_delta(delta)
    shares = list(shares)
    threshold_delta = min(delta / 2, epsilon / 1000, 0.1)
    sigma = gaussian_sigma(
        epsilon + math.log1p(-threshold_delta),
        delta - threshold_delta,
        sensitivity=1,
        releases=sum(share for share, _ in shares),
    )
    thresholds = sum(is_open for _, is_open in shares)
    stages = []
    for share, is_open in shares:
        scale = sigma / math.sqrt(share)
        limit = release_threshold(scale, threshold_delta / thresholds) if is_open else None
        stages.append(Stage(scale, limit))
    return tuple(stages)


def release_threshold(sigma: float, delta: float) -> float:
    """A level that any of the keys that only one unit holds passes with probability at most δ.

    If there are t such keys, each weighs at most 1/√t, and a union bound gives each δ/t.
    """
    from scipy.stats import norm

    keys = np.arange(1, MAX_UNLISTED + 1)
    return float(np.max(1 / np.sqrt(keys) + sigma * norm.isf(delta / keys))) * (1 + 1e-9)


def unit_weights(
    keys: Iterable[Key], listed: Mapping[Key, int], *, unlisted: int
) -> dict[Key, int]:
    """One unit's weights, in multiples of 1/ONE and in proportion to each key's emphasis.

    It keeps its listed keys, and the first `unlisted` others, all at full emphasis.
    """
    distinct = dict.fromkeys(keys)
    emphasis = {key: listed[key] for key in distinct if key in listed}
    others = islice((key for key in distinct if key not in listed), unlisted)
    emphasis |= dict.fromkeys(others, FULL_EMPHASIS)
    square = sum(value * value for value in emphasis.values())
    length = math.isqrt(square * ONE * ONE) + 1  # just above ONE times the norm
    return {key: value * ONE * ONE // length for key, value in emphasis.items()}


def noisy_histogram(
    units: Iterable[Iterable[Key]], listed: Mapping[Key, int], stage: Stage, noise: Noise
) -> dict[Key, float]:
    """Noisy total weights, in sorted order: every listed key, and others that pass the threshold.

    `listed` gives keys their emphasis, from 1 to FULL_EMPHASIS. It may depend on earlier noisy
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
