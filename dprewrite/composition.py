"""The budget that a series of releases needs, when each was chosen after seeing the last.

Exact composition theorems take the releases' parameters as fixed beforehand. The rules here hold
without that, and docs/privacy.md proves them. Gaussian releases still compose exactly.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from dprewrite.guarantees import Guarantee, comparable, compose
from dprewrite.noise_scale import gaussian_epsilon

# The least part of the spare δ that is kept for thresholds, in case a later release has one.
_THRESHOLD_SHARE = 0.01
_ROUNDING = 1 + 1e-12


def lifetime(history: Sequence[Guarantee], *, epsilon: float, delta: float) -> Guarantee:
    """What these releases, in this order, have spent of the budget (ε, δ).

    The result is within the budget if they fit it, and is otherwise a budget that they would fit.
    """
    return min(
        _budgets(history, delta),
        key=lambda need: (not is_within(need, epsilon, delta), need.epsilon, need.delta),
    )


def is_within(spent: Guarantee, epsilon: float, delta: float) -> bool:
    return spent.epsilon <= epsilon * _ROUNDING and spent.delta <= delta * _ROUNDING


def _budgets(history: Sequence[Guarantee], delta: float) -> list[Guarantee]:
    """The least budget under each account that the history may use."""
    total, parts = compose(history), comparable(history)
    start = next((index for index, part in enumerate(parts) if part.mu), len(parts))
    before, since = compose(parts[:start]), parts[start:]
    if len(since) < 2 or total.delta >= 1:
        return [total]

    def after_prefix(epsilon: float, delta: float) -> Guarantee:
        return replace(total, epsilon=before.epsilon + epsilon, delta=min(before.delta + delta, 1))

    spare = delta - before.delta
    if total.relation == "add_remove":
        return [after_prefix(*_gaussian_account(since, spare))]
    # Pure releases may follow, which are dear as Gaussians. So a plain sum stays open beside the
    # Gaussian account, and since either may be the one that is used, each gets half of δ.
    epsilon, half = _gaussian_account(since, spare / 2)
    summed = compose(since)
    doubled = summed.delta if summed.delta <= since[0].delta else 2 * summed.delta
    return [after_prefix(epsilon, 2 * half), after_prefix(summed.epsilon, doubled)]


def _gaussian_account(parts: Sequence[Guarantee], delta: float) -> tuple[float, float]:
    """The (ε, δ) of the parts as one Gaussian mechanism, at this δ unless they need more.

    The first part alone fixes how δ is split between thresholds and the Gaussian's tail. A split
    that followed later parts would let each outcome take whichever suits it.
    """
    first = parts[0]
    mus, thresholds = zip(*map(_as_gaussian, parts), strict=True)
    share = max(first.threshold_delta / first.delta, _THRESHOLD_SHARE)
    delta = max(delta, first.delta + sum(thresholds[1:]) / share)
    if delta >= 1:
        return sum(part.epsilon for part in parts), 1.0
    tail = delta - first.threshold_delta - share * (delta - first.delta)
    return gaussian_epsilon(1 / math.hypot(*mus), tail, sensitivity=1), delta


def _as_gaussian(part: Guarantee) -> tuple[float, float]:
    """μ, and the chance that it fails to hold. Pure ε is μ-GDP at Φ(−μ/2) = 1 / (1 + e^ε)."""
    if part.mu:
        return part.mu, part.threshold_delta
    from scipy.special import log_expit, ndtri_exp

    return float(-2 * ndtri_exp(log_expit(-part.epsilon))), part.delta
