import math
from collections import Counter
from decimal import Decimal, localcontext

import numpy as np
import pytest
from scipy.stats import chisquare

from corpus.errors import InputError
from dprewrite import Guarantee
from dprewrite.nearest import Nearest, draw, near_probability, neighbour_count
from dprewrite.noise import Noise

PUBLIC = [str(degrees) for degrees in range(360)]


class Compass:
    """Reads a text as an angle, and remembers which texts shared a batch."""

    def __init__(self):
        self.batched = []

    def encode(self, texts):
        self.batched += texts
        return self.encode_each(texts)

    def encode_each(self, texts):
        angles = np.radians([float(text) for text in texts])
        return np.column_stack([np.cos(angles), np.sin(angles)])


@pytest.mark.parametrize("epsilon", [1e-6, 0.1, 1, 8, 50])
@pytest.mark.parametrize(("count", "size"), [(1, 2), (20, 5000), (3, 10**7)])
def test_the_exact_cost_is_just_under_epsilon(epsilon, count, size):
    near = near_probability(count, size, epsilon)
    ratio = (near / count + (1 - near) / size) / ((1 - near) / size)
    with localcontext(prec=60):
        cost = (Decimal(ratio.numerator) / ratio.denominator).ln()
    assert epsilon * (1 - 1e-12) < cost <= Decimal(epsilon)


def test_a_neighbour_is_drawn_e_to_the_epsilon_times_as_often():
    noise = Noise(0)
    counts = Counter(draw([1, 4], 6, math.log(3), noise) for _ in range(10_000))
    assert chisquare([counts[row] for row in range(6)], [1000, 3000, 1000] * 2).pvalue > 0.001


def test_more_epsilon_or_a_smaller_pool_means_fewer_neighbours():
    counts = [neighbour_count(5000, epsilon) for epsilon in (1e-6, 2, 8, 1e9)]
    assert counts[0] == 2500 > counts[1] > counts[2] > counts[3] == 1
    assert neighbour_count(2, 8) == 1 < neighbour_count(500, 8) < counts[2]


def test_a_large_epsilon_gives_the_nearest_text():
    rewriter = Nearest(PUBLIC, epsilon=1e9, versions=2, encoder=Compass())
    assert rewriter.rewrite(["10.2", "199.9"]) == [("10", "10"), ("200", "200")]
    assert rewriter.rewrite([]) == []


def test_versions_share_the_budget():
    def drawn(**settings):
        rewrites = Nearest(PUBLIC, encoder=Compass(), seed=0, **settings).rewrite(["90.2"] * 200)
        return [text for versions in rewrites for text in versions]

    assert drawn(epsilon=8, versions=4)[:200] == drawn(epsilon=2) != drawn(epsilon=8)


def test_private_texts_are_never_encoded_together():
    encoder = Compass()
    Nearest(PUBLIC, epsilon=8, encoder=encoder).rewrite(["0.5", "1.5"])
    assert encoder.batched == PUBLIC


def test_a_record_that_breaks_the_encoder_still_gets_a_public_text():
    assert Nearest(PUBLIC, epsilon=8, encoder=Compass()).rewrite(["nan"])[0][0] in PUBLIC


@pytest.mark.real_randomness
def test_only_unseeded_draws_are_fresh_and_releasable():
    def build(seed):
        return Nearest(PUBLIC, epsilon=1, encoder=Compass(), seed=seed)

    assert build(None).guarantee == Guarantee(1, 0, model="local", relation="replace")
    assert not build(0).guarantee.releasable
    assert build(0).rewrite(PUBLIC[:20]) == build(0).rewrite(PUBLIC[:20])
    assert build(None).rewrite(PUBLIC[:20]) != build(None).rewrite(PUBLIC[:20])


@pytest.mark.parametrize(
    ("public", "settings", "message"),
    [
        (["1", "1", " "], {"epsilon": 1}, "got 1 different"),
        (PUBLIC, {"epsilon": 0}, "epsilon"),
        (PUBLIC, {"epsilon": math.nan}, "epsilon"),
        (PUBLIC, {"epsilon": 1, "versions": 0}, "versions"),
    ],
)
def test_bad_settings(public, settings, message):
    with pytest.raises(InputError, match=message):
        Nearest(public, encoder=Compass(), **settings)
