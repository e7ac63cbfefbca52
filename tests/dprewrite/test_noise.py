import math
import pickle
import random
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from corpus.errors import CrowdveilError
from dprewrite.noise import Noise

pytestmark = pytest.mark.real_randomness

# Unseeded draws cannot be pinned, so a correct sampler fails one run in a billion.
UNLUCKY = 1e-9


@pytest.mark.parametrize("seed", [None, 0])
@pytest.mark.parametrize(("kind", "law"), [("gaussian", stats.norm), ("laplace", stats.laplace)])
@pytest.mark.slow
def test_noise_has_the_stated_law(seed, kind, law):
    values = np.arange(8000.0).reshape(2000, 4)
    added = (getattr(Noise(seed), kind)(values, 3.0) - values).ravel()
    assert stats.kstest(added, law(scale=3).cdf).pvalue > UNLUCKY
    assert added.std() == pytest.approx(law(scale=3).std(), rel=0.09)


def test_only_a_seed_repeats_and_it_is_unreleasable():
    def draws(seed):
        random.seed(0)
        np.random.seed(0)
        noise = Noise(seed)
        return noise.gaussian([0], 1)[0], noise.laplace([0], 1)[0], noise.below(2**64)

    assert draws(0) == draws(0)
    assert not set(draws(None)) & set(draws(None))
    assert Noise().releasable
    assert not Noise(0).releasable


@pytest.mark.parametrize("probability", [0, 0.3, Fraction(2, 3), 1])
def test_bernoulli(probability):
    noise = Noise()
    heads = sum(noise.bernoulli(probability) for _ in range(5000))
    assert stats.binomtest(heads, 5000, float(probability)).pvalue > UNLUCKY


@pytest.mark.parametrize(
    ("value", "scale"), [(math.nan, 1), (math.inf, 1), (0, 0), (0, math.nan), (0, math.inf)]
)
def test_what_noise_cannot_hide_is_refused(value, scale):
    with pytest.raises(CrowdveilError):
        Noise().gaussian([value], scale)


def test_copies_draw_afresh_and_a_seeded_source_refuses_to_be_copied():
    sent = pickle.dumps(Noise())
    first, second = pickle.loads(sent), pickle.loads(sent)
    assert first.releasable
    assert first.below(2**64) != second.below(2**64)
    with pytest.raises(CrowdveilError, match="Seeded"):
        pickle.dumps(Noise(0))


def test_nothing_in_nothing_out():
    assert Noise().gaussian(np.empty((0, 4)), 1).shape == (0, 4)


def test_bulk_draws_have_the_stated_laws():
    noise = Noise()
    assert stats.kstest(noise.bulk_normal(50_000), stats.norm.cdf).pvalue > UNLUCKY
    assert stats.binomtest(noise.bulk_bernoulli(0.03, 50_000).sum(), 50_000, 0.03).pvalue > UNLUCKY
    assert noise.bulk_bernoulli(1, 100, 3).sum() == 300
