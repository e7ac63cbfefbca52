import math

import mpmath
import pytest

from corpus.errors import InputError
from dprewrite.noise_scale import (
    gaussian_epsilon,
    gaussian_sigma,
    laplace_scale,
    sgd_replace_sigma,
    sgd_sigma,
    textbook_sigma,
)


def exact_delta(epsilon, sigma, sensitivity):
    """Balle and Wang's equation 6, in 150-digit arithmetic."""
    with mpmath.workdps(150):
        mu = mpmath.mpf(sensitivity) / sigma
        return mpmath.ncdf(mu / 2 - epsilon / mu) - mpmath.exp(epsilon) * mpmath.ncdf(
            -mu / 2 - epsilon / mu
        )


@pytest.mark.parametrize("epsilon", [1e-6, 1e-3, 1, 8, 300, 1e4, 1e9])
@pytest.mark.parametrize("delta", [1e-100, 1e-12, 1e-4, 0.5])
def test_sigma_is_enough_and_no_more(epsilon, delta):
    sigma = gaussian_sigma(epsilon, delta, sensitivity=2)
    assert exact_delta(epsilon, sigma, 2) <= delta < exact_delta(epsilon, sigma * 0.9999, 2)


def test_versions_cost_what_one_release_of_the_repeated_vector_does():
    sigma = gaussian_sigma(3, 1e-6, sensitivity=2, releases=5)
    assert float(exact_delta(3, sigma, 2 * math.sqrt(5))) == pytest.approx(1e-6, rel=1e-4)
    assert gaussian_epsilon(sigma, 1e-6, sensitivity=2, releases=5) == pytest.approx(3)
    assert laplace_scale(3, sensitivity=2, releases=6) == pytest.approx(4)


def test_the_textbook_formula_understates_a_large_epsilon():
    sigma = textbook_sigma(10_000, 1e-4, sensitivity=2)
    true = gaussian_epsilon(sigma, 1e-4, sensitivity=2)
    assert round(true) == 2_658_695
    assert float(exact_delta(true, sigma, 2)) == pytest.approx(1e-4, rel=1e-4)
    assert gaussian_epsilon(textbook_sigma(0.5, 1e-4, sensitivity=2), 1e-4, sensitivity=2) < 0.5


@pytest.mark.parametrize(
    "change",
    [
        *({"epsilon": value} for value in (0, -1, math.nan, math.inf, 1e12, "1")),
        *({"delta": value} for value in (0, 1, -0.1, math.nan)),
        *({"releases": value} for value in (0, 1.5, True)),
        {"sensitivity": 0},
    ],
)
def test_bad_parameters_are_refused_by_name(change):
    with pytest.raises(InputError, match=next(iter(change))):
        gaussian_sigma(**{"epsilon": 1, "delta": 1e-6, "sensitivity": 1} | change)


def test_sgd_sigma_is_a_little_above_what_a_tight_accountant_needs():
    from dp_accounting.pld.privacy_loss_distribution import from_gaussian_mechanism

    sigma = sgd_sigma(2, 1e-6, rate=0.03, steps=200)
    step = from_gaussian_mechanism(sigma, sampling_prob=0.03, value_discretization_interval=1e-3)
    assert 1.7 < step.self_compose(200).get_epsilon_for_delta(1e-6) <= 2


@pytest.mark.parametrize("epsilon", [0.01, 4, 32])
def test_sgd_under_replacement_with_every_record_in_each_step_is_the_plain_gaussian(epsilon):
    exact = gaussian_sigma(epsilon, 1e-6, sensitivity=2, releases=20)
    assert exact <= sgd_replace_sigma(epsilon, 1e-6, rate=1, steps=20) <= 1.01 * exact


@pytest.mark.slow
def test_sgd_under_replacement_spends_what_it_states():
    from dp_accounting import NeighboringRelation
    from dp_accounting.pld.privacy_loss_distribution import from_gaussian_mechanism

    step = from_gaussian_mechanism(
        sgd_replace_sigma(32, 5e-7, rate=0.08, steps=267),
        sampling_prob=0.08,
        value_discretization_interval=1e-3,
        neighboring_relation=NeighboringRelation.REPLACE_ONE,
    )
    assert 31.7 < step.self_compose(267).get_epsilon_for_delta(5e-7) <= 32


def test_sgd_under_replacement_converts_where_delta_is_tiny():
    converted = sgd_sigma(2, 1e-14 / (1 + math.e**2), rate=0.1, steps=50)
    assert sgd_replace_sigma(4, 1e-14, rate=0.1, steps=50) == pytest.approx(converted, rel=1e-3)
