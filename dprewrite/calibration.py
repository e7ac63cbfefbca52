"""How much noise a guarantee needs. Every mechanism gets its scale here and nowhere else."""

import math
from numbers import Integral

import numpy as np

from corpus.errors import InputError
from dprewrite.accounting import is_number

# The root finder is tested over this range, which is far wider than any use.
MIN_EPSILON, MAX_EPSILON = 1e-6, 1e9
MIN_DELTA = 1e-100

# Root finding and rounding may err either way. This moves their result to the safe side.
_MARGIN = 1 + 1e-7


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


def laplace_scale(epsilon: float, *, sensitivity: float, releases: int = 1) -> float:
    """The scale at which `releases` draws, each of this L1 sensitivity, are ε-DP together."""
    _check(epsilon, sensitivity, releases)
    return sensitivity * releases / epsilon * _MARGIN
