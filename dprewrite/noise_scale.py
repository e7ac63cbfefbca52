"""How much noise a guarantee needs. Every mechanism gets its scale here and nowhere else."""

import math
from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np

from corpus.errors import InputError
from dprewrite.guarantees import add_remove_budget, is_number

# The root finder is tested over this range, which is far wider than any use.
MIN_EPSILON, MAX_EPSILON = 1e-6, 1e9
MIN_DELTA = 1e-100

# Root finding and rounding may err either way. This moves their result to the safe side.
_MARGIN = 1 + 1e-7
_RENYI_ORDERS = (*range(2, 17), 20, 24, 32, 48, 64, 96, 128, 256, 512)
_PLD_MIN_DELTA, _PLD_MAX_EPSILON = 1e-10, 100
_LEAST_SGD_SIGMA = 0.1


def check_epsilon(epsilon: float) -> None:
    if not (is_number(epsilon) and MIN_EPSILON <= epsilon <= MAX_EPSILON):
        raise InputError(
            f"epsilon must be above 0 (from {MIN_EPSILON:g} to {MAX_EPSILON:g}); got {epsilon!r}. "
            "Smaller is more private, and 1 to 8 is usual."
        )


def check_delta(delta: float) -> None:
    if not (is_number(delta) and MIN_DELTA <= delta < 1):
        raise InputError(
            f"delta must be above 0 (at least {MIN_DELTA:g}) and below 1; got {delta!r}. "
            "Choose well under 1 / (the number of records), such as 1e-6."
        )


def check_count(name: str, value: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or value < 1:
        raise InputError(f"{name} must be a whole number, 1 or more; got {value!r}.")


def _check(epsilon: float, sensitivity: float, releases: int) -> None:
    check_epsilon(epsilon)
    check_count("the number of releases", releases)
    if not (is_number(sensitivity) and sensitivity > 0):
        raise InputError(f"sensitivity must be a finite number above 0; got {sensitivity!r}.")


def gaussian_sigma(epsilon: float, delta: float, *, sensitivity: float, releases: int = 1) -> float:
    """The least σ at which `releases` draws, each of this L2 sensitivity, are (ε, δ)-DP together.

    This is the analytic Gaussian mechanism (Balle and Wang 2018, theorem 8). k draws at σ√k,
    even adaptive ones, cost exactly what one at σ does (Dong, Roth and Su 2022, corollary 3.3).
    """
    from dp_accounting import get_sigma_gaussian

    _check(epsilon, sensitivity, releases)
    check_delta(delta)
    with np.errstate(divide="ignore"):
        unit_sigma = get_sigma_gaussian(epsilon, delta, tol=1e-15)
    return float(unit_sigma * sensitivity * math.sqrt(releases) * _MARGIN)


def gaussian_mu(epsilon: float, delta: float) -> float:
    """The most μ that (ε, δ) allows. Gaussian draws spend it as √Σ(sensitivity / σ)²."""
    return 1 / gaussian_sigma(epsilon, delta, sensitivity=1)


def gaussian_epsilon(sigma: float, delta: float, *, sensitivity: float, releases: int = 1) -> float:
    """The true ε, at this δ, of `releases` draws at σ: the inverse of `gaussian_sigma`."""
    from dp_accounting import get_epsilon_gaussian

    check_delta(delta)
    with np.errstate(divide="ignore"):
        return float(get_epsilon_gaussian(sigma / (sensitivity * math.sqrt(releases)), delta))


def textbook_sigma(epsilon: float, delta: float, *, sensitivity: float, releases: int = 1) -> float:
    """σ = Δ√(2 ln(1.25/δ))/ε, which is proved only for ε < 1 (Dwork and Roth 2014, theorem 3.22).

    For reproducing published experiments. `gaussian_epsilon` gives what it really costs.
    """
    _check(epsilon, sensitivity, releases)
    check_delta(delta)
    return sensitivity * math.sqrt(releases * 2 * math.log(1.25 / delta)) / epsilon


def sgd_sigma(epsilon: float, delta: float, *, rate: float, steps: int) -> float:
    """The σ at which `steps` Poisson-sampled sums of unit vectors are (ε, δ)-DP under add/remove.

    Rényi accounting (Mironov, Talwar and Zhang 2019) overstates, but is reliable at any δ.
    """
    from dp_accounting.rdp import RdpAccountant

    _check(epsilon, 1, steps)
    check_delta(delta)
    return _sampled_sigma(lambda: RdpAccountant(_RENYI_ORDERS), epsilon, delta, rate, steps, 1000)


def sgd_replace_sigma(epsilon: float, delta: float, *, rate: float, steps: int) -> float:
    """As `sgd_sigma`, when one record is replaced, and tight: by the privacy loss distribution.

    That accountant drops tails of about 1e-15 and its memory grows with ε. Outside its range,
    this converts `sgd_sigma`'s guarantee instead.
    """
    from dp_accounting import NeighboringRelation
    from dp_accounting.pld import PLDAccountant

    _check(epsilon, 1, steps)
    check_delta(delta)
    if delta < _PLD_MIN_DELTA or epsilon > _PLD_MAX_EPSILON:
        return sgd_sigma(*add_remove_budget(epsilon, delta), rate=rate, steps=steps)
    # Losses are rounded up to this grid. With no sampling at all, `enough` would be exact.
    grid = epsilon / (200 * math.sqrt(steps))
    enough = 1.1 * gaussian_sigma(epsilon, delta, sensitivity=2, releases=steps)
    return _sampled_sigma(
        lambda: PLDAccountant(NeighboringRelation.REPLACE_ONE, grid),
        *(epsilon, delta, rate, steps, enough),
    )


def _sampled_sigma(
    accountant: Callable[[], Any],
    epsilon: float,
    delta: float,
    rate: float,
    steps: int,
    enough: float,
) -> float:
    import dp_accounting as dp

    def event(sigma: float) -> Any:
        step = dp.PoissonSampledDpEvent(rate, dp.GaussianDpEvent(sigma))
        return dp.SelfComposedDpEvent(step, steps)

    def suffices(sigma: float) -> bool:
        return accountant().compose(event(sigma)).get_epsilon(delta) <= epsilon

    if not suffices(enough):
        raise InputError(
            "epsilon is too small to train with DP-SGD. Raise it, or give public text."
        )
    # Approached from above, since a σ that is far too small has a vast distribution of losses.
    while suffices(enough / 2):
        enough /= 2
        if enough <= _LEAST_SGD_SIGMA:
            return enough
    bracket = dp.ExplicitBracketInterval(enough / 2, enough)
    return dp.calibrate_dp_mechanism(accountant, event, epsilon, delta, bracket, tol=enough / 2000)


def laplace_scale(epsilon: float, *, sensitivity: float, releases: int = 1) -> float:
    """The scale at which `releases` draws, each of this L1 sensitivity, are ε-DP together."""
    _check(epsilon, sensitivity, releases)
    return sensitivity * releases / epsilon * _MARGIN
