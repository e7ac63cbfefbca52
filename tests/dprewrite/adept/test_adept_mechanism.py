import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus.errors import CrowdveilError
from dprewrite.adept.mechanism import calibrate, clip
from dprewrite.noise import Noise
from dprewrite.noise_scale import gaussian_epsilon


def exact_square_norm(row):
    return sum(Fraction(value) ** 2 for value in row)


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.floats(), min_size=1, max_size=64))
def test_any_floats_clip_into_the_ball_in_exact_arithmetic(row):
    assert exact_square_norm(clip([row])[0]) <= 1


def test_rounding_does_not_leave_unit_vectors_outside():
    rows = np.random.default_rng(0).normal(size=(100, 32)).astype(np.float32)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    assert any(exact_square_norm(row) > 1 for row in rows.tolist())
    assert all(exact_square_norm(row) <= 1 for row in clip(rows))


def test_clipping_keeps_direction_and_treats_each_row_alone():
    rows = [[3e200, 4e200], [0.3, 0.4], [math.nan, math.inf]]
    assert clip(rows) == pytest.approx(np.array([[0.6, 0.8], [0.3, 0.4], [0, 0]]))


def test_laplace_noise_covers_the_pair_that_broke_the_published_proof():
    first, second = clip([[1 / 8] * 64, [-1 / 8] * 64])
    distance = np.abs(first - second).sum()
    assert distance == pytest.approx(16)
    assert 0.999 < distance / calibrate("laplace", 1, 0, size=64).scale <= 1


@pytest.mark.parametrize(("kind", "spread"), [("gaussian", 1), ("laplace", math.sqrt(2))])
def test_each_version_gets_its_own_noise_at_the_shared_cost(kind, spread):
    mechanism = calibrate(kind, 40, 1e-6, versions=3, size=4)
    if kind == "gaussian":
        assert gaussian_epsilon(mechanism.scale, 1e-6, sensitivity=2 * 3**0.5) == pytest.approx(40)
    else:
        assert 3 * 2 * math.sqrt(4) / mechanism.scale == pytest.approx(40)
    noisy = mechanism.release(np.full((5000, 4), 7.0), Noise(0)).reshape(5000, 12)
    assert noisy.mean() == pytest.approx(0.5, abs=0.02)
    assert np.cov(noisy.T) / (mechanism.scale * spread) ** 2 == pytest.approx(np.eye(12), abs=0.1)


def test_the_latent_grows_with_epsilon():
    sizes = [calibrate("gaussian", epsilon, 1e-4).size for epsilon in (1, 100, 300, 10_000)]
    assert sizes == sorted(set(sizes))


def test_a_latent_of_another_size_is_refused():
    with pytest.raises(CrowdveilError, match="size 4"):
        calibrate("laplace", 1, 0, size=4).release(np.zeros((1, 5)), Noise())
