import math
import random

import numpy as np
import pytest
from dp_accounting import get_epsilon_gaussian
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import norm

from dprewrite.noise import Noise
from dprewrite.synthetic.learning.epsilon_split import plan
from dprewrite.synthetic.learning.histogram import (
    MAX_UNLISTED,
    ONE,
    Stage,
    noisy_histogram,
    release_threshold,
    unit_weights,
)

KEYS = st.integers(0, 300).map(lambda number: (str(number),))


@settings(derandomize=True, deadline=None)
@given(st.lists(KEYS, max_size=400), st.dictionaries(KEYS, st.floats(1e-3, 50)))
def test_a_unit_weighs_at_most_one_and_its_unlisted_keys_weigh_alike(keys, listed):
    weights = unit_weights(keys, listed, unlisted=5)
    square = sum(weight**2 for weight in weights.values())
    assert square <= ONE**2
    assert square > 0.999 * ONE**2 or not keys
    unlisted = [weight for key, weight in weights.items() if key not in listed]
    assert len(unlisted) == min(5, len(set(keys) - set(listed)))
    assert len(set(unlisted)) <= 1


@pytest.mark.parametrize("epsilon", [1e-3, 1, 8, 300])
@pytest.mark.parametrize("delta", [1e-12, 1e-5, 0.1])
def test_the_stages_together_spend_the_budget_and_no_more(epsilon, delta):
    stages = plan(epsilon, delta)
    keys = np.arange(1, MAX_UNLISTED + 1)
    leak = sum(
        np.max(keys * norm.sf(stage.threshold, loc=keys**-0.5, scale=stage.sigma))
        for stage in stages
        if stage.threshold is not None
    )
    sigma = sum(stage.sigma**-2 for stage in stages) ** -0.5
    spent = get_epsilon_gaussian(sigma, delta - leak) - math.log1p(-leak)
    assert 0 < leak < delta
    assert 0.999 * epsilon < spent <= epsilon


@pytest.mark.parametrize(("sigma", "size"), [(0.05, 1), (3, MAX_UNLISTED), (3, 3 * MAX_UNLISTED)])
@pytest.mark.slow
def test_a_lone_unit_gets_a_key_out_about_as_often_as_delta_allows(sigma, size):
    stage, noise = Stage(sigma, release_threshold(sigma, 0.1)), Noise(0)
    unit = [(str(number),) for number in range(size)]
    leaks = [bool(noisy_histogram([unit], {}, stage, noise)) for _ in range(1500)]
    assert 0.07 < np.mean(leaks) < 0.12


@pytest.mark.real_randomness
def test_listed_keys_get_full_noise_whether_or_not_they_occur():
    listed = {(str(number),): 1 for number in range(3000)}
    noisy = noisy_histogram([[("7",)]], listed, Stage(2, None), Noise())
    assert noisy.keys() == listed.keys()
    assert np.std(list(noisy.values())) == pytest.approx(2, rel=0.1)


def test_a_stage_without_a_threshold_releases_nothing_unlisted():
    assert noisy_histogram([[("common",)]] * 1000, {}, Stage(1, None), Noise(0)) == {}


def test_the_order_of_units_leaves_no_trace():
    generator = random.Random(0)
    units = [
        [(key,) for key in generator.sample("abcdefghij", 1 + size % 7)] for size in range(200)
    ]
    first, second = (
        list(noisy_histogram(order, {("j",): 9}, Stage(1, 5), Noise(0)).items())
        for order in (units, units[::-1])
    )
    assert first == second == sorted(first)
    assert len(first) == 10
