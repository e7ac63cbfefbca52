import math
import random

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.stats import norm

from dprewrite import Guarantee
from dprewrite.adept.mechanism import calibrate
from dprewrite.composition import is_within, lifetime
from dprewrite.guarantees import compose
from dprewrite.noise_scale import gaussian_mu


def gaussian(epsilon, delta=1e-6, *, threshold=0.0, relation="add_remove"):
    mu = gaussian_mu(epsilon, delta - threshold)
    return Guarantee(
        epsilon, delta, model="central", relation=relation, mu=mu, threshold_delta=threshold
    )


def plain(epsilon, delta=0.0, relation="replace"):
    return Guarantee(epsilon, delta, model="local", relation=relation)


def spent(history, delta, epsilon=math.inf):
    total = lifetime(history, epsilon=epsilon, delta=delta)
    return pytest.approx(total.epsilon, abs=0.005), pytest.approx(total.delta)


def fits(history, epsilon, delta):
    return is_within(lifetime(history, epsilon=epsilon, delta=delta), epsilon, delta)


def tail(mu, epsilon):
    """Balle and Wang's δ(ε) for a Gaussian of this μ."""
    return norm.cdf(mu / 2 - epsilon / mu) - np.exp(epsilon) * norm.cdf(-mu / 2 - epsilon / mu)


def test_gaussian_releases_compose_exactly():
    assert spent([gaussian(4)] * 2, 2e-6) == (5.76, 2e-6)
    assert spent([gaussian(1)] * 12, 12e-6) == (3.45, 12e-6)
    total = lifetime([gaussian(4), gaussian(1)], epsilon=9, delta=1e-6)
    mu = math.hypot(gaussian(4).mu, gaussian(1).mu)
    assert tail(mu, total.epsilon) == pytest.approx(1e-6, rel=1e-6)


def test_one_release_costs_what_it_states_and_fits_that_budget():
    for release in (gaussian(3), gaussian(3, threshold=5e-7), plain(3), plain(3, 1e-6)):
        assert lifetime([release], epsilon=3, delta=1e-6) == release
    assert spent([], 1e-6) == (0, 0)


def test_releases_that_state_no_mu_keep_their_sum():
    old = plain(4, 1e-6, "add_remove")
    assert spent([old, old], 1e-5) == (8, 2e-6)
    assert spent([old, gaussian(4), gaussian(4)], 3e-6) == (4 + 5.76, 3e-6)


def test_thresholds_add_up():
    history = [gaussian(4, threshold=5e-7)] * 3
    assert not fits(history, 100, 2.9e-6)
    total = lifetime(history, epsilon=100, delta=1e-6)
    assert tail(math.sqrt(3) * history[0].mu, total.epsilon) == pytest.approx(1.5e-6)


def test_a_pure_release_after_a_gaussian_one_is_added():
    adept = calibrate("gaussian", 4, 1e-6, versions=3).guarantee
    assert adept.mu == pytest.approx(gaussian_mu(4, 1e-6))
    assert spent([adept, plain(4)], 1e-6) == (8, 1e-6)
    assert spent([adept, adept], 4e-6) == (5.76, 4e-6)
    mixed = [gaussian(3, 1e-7), plain(2)]
    assert lifetime(mixed, epsilon=8, delta=1e-6) == compose(mixed)


@pytest.mark.slow
def test_the_budget_that_a_refusal_names_admits_the_history_and_all_its_beginnings():
    draw = random.Random(0)
    for _ in range(60):
        relations = draw.choice([["replace"], ["add_remove"], ["replace", "add_remove"]])
        history = []
        for _ in range(draw.randint(1, 4)):
            epsilon, delta = draw.uniform(0.1, 3), 10 ** draw.uniform(-9, -6)
            relation, threshold = draw.choice(relations), draw.choice([0, delta / 3])
            kinds = [gaussian(epsilon, delta, threshold=threshold, relation=relation)] * 3
            history.append(draw.choice([*kinds, plain(epsilon, threshold, relation)]))
        need = lifetime(history, epsilon=0, delta=1e-6)
        assert fits(history, need.epsilon, need.delta)
        assert not fits(history, need.epsilon * 0.999, need.delta)
        assert not fits([*history, history[-1]] * 5, need.epsilon, need.delta)


def most(admits, top):
    """The largest size of a next release that `admits` accepts."""
    if not admits(1e-3):
        return 0.0
    return brentq(lambda size: admits(size) - 0.5, 1e-3, top, xtol=1e-7) - 1e-6


@pytest.mark.parametrize("relation", ["add_remove", "replace"])
@pytest.mark.parametrize(("first_epsilon", "budget"), [(1, 1.5), (2, 3), (4, 6), (1, 6)])
@pytest.mark.slow
def test_choosing_the_second_release_by_the_first_outcome_stays_within_delta(
    relation, first_epsilon, budget
):
    """The attacker sees the first loss, then takes the admitted release that gains most δ."""
    delta = 4e-3
    first = gaussian(first_epsilon, 1e-3, threshold=1e-4, relation=relation)
    loss, step = np.linspace(-15, 15, 30_001, retstep=True)
    density = norm.pdf(loss, first.mu**2 / 2, first.mu) * step
    room = budget - loss

    def admits(second):
        return fits([first, second], budget, delta)

    def randomised_response(epsilon):
        likely = 1 / (1 + math.exp(-epsilon))
        gains = [np.maximum(1 - np.exp(room - sign * epsilon), 0) for sign in (1, -1)]
        return likely * gains[0] + (1 - likely) * gains[1]

    options = []
    for leak in (0, 1e-4, 3e-4, 9e-4, 2.9e-3):

        def noisy(size, leak=leak):
            return gaussian(size, leak + 1e-9, threshold=leak, relation=relation)

        if size := most(lambda size: admits(noisy(size)), 50):
            options.append(leak + (1 - leak) * tail(noisy(size).mu, room))
        if size := most(lambda size, leak=leak: admits(plain(size, leak, relation)), 50):
            options.append(leak + (1 - leak) * randomised_response(size))
    gained = first.threshold_delta + density @ np.max(options, axis=0)
    assert delta / 3 < gained <= delta * 1.0001
