"""The `nearest` rewriter: each record is replaced by a public text, more likely a similar one."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from corpus.errors import InputError
from dprewrite.guarantees import Guarantee
from dprewrite.noise import Noise
from dprewrite.noise_scale import check_count, check_epsilon

# By here a far text is never drawn in practice, and spending less than was asked is always safe.
LARGEST_EPSILON = 100


class NearestEncoder(Protocol):
    """The part of `corpus.Encoder` that `Nearest` uses."""

    def encode(self, texts: Sequence[str]) -> np.ndarray: ...

    def encode_each(self, texts: Sequence[str]) -> np.ndarray: ...


class Nearest:
    """Draws one of a record's m nearest public texts with a probability set by ε, otherwise any.

    The guarantee is local and pure (δ = 0), for replacing one record's text. Each of `versions`
    draws spends an equal share of `epsilon`. Repeats among the public texts count once. A `seed`
    makes the output repeatable, and so unfit for release.
    """

    def __init__(
        self,
        public_texts: Sequence[str],
        *,
        epsilon: float,
        versions: int = 1,
        encoder: NearestEncoder,
        seed: int | None = None,
    ) -> None:
        check_epsilon(epsilon)
        check_count("versions", versions)
        self._pool = [text for text in dict.fromkeys(public_texts) if text.strip()]
        if len(self._pool) < 2:
            raise InputError(
                f"The nearest rewriter needs public texts to draw from, and got {len(self._pool)} "
                'different ones. Give a few thousand, or use the rewriter "synthetic".'
            )
        self._encoder, self._versions, self._noise = encoder, versions, Noise(seed)
        self._epsilon = math.nextafter(epsilon / versions, 0)
        self.guarantee = Guarantee(
            epsilon, 0, model="local", relation="replace", releasable=self._noise.releasable
        )

    def rewrite(self, texts: Sequence[str]) -> list[tuple[str, ...]]:
        """Each text's versions, in order. Every call is a new release, at the full guarantee."""
        if len(texts) == 0:
            return []
        size = len(self._pool)
        count = neighbour_count(size, self._epsilon)
        # Centring removes what all the texts share, which otherwise dominates their cosines.
        public = np.asarray(self._encoder.encode(self._pool), dtype=np.float32)
        centre = public.mean(axis=0)
        public = public - centre
        public /= np.maximum(np.linalg.norm(public, axis=1, keepdims=True), 1e-12)

        rewrites = []
        # One record at a time, here and in the encoder: in a batch, rounding could let one
        # record change another's neighbours.
        for vector in self._encoder.encode_each(texts):
            near = np.argpartition(-(public @ (vector - centre)), count - 1)[:count]
            rows = (draw(near, size, self._epsilon, self._noise) for _ in range(self._versions))
            rewrites.append(tuple(self._pool[row] for row in rows))
        return rewrites


def draw(near: Sequence[int] | NDArray[np.intp], size: int, epsilon: float, noise: Noise) -> int:
    """The random step: one of `near`, which are distinct rows of a pool of `size`, or any row."""
    if noise.bernoulli(near_probability(len(near), size, epsilon)):
        return int(near[noise.below(len(near))])
    return noise.below(size)


def near_probability(count: int, size: int, epsilon: float) -> Fraction:
    """The probability p of drawing among the m = `count` neighbours instead of all N = `size`.

    A neighbour has probability p/m + (1 - p)/N and any other text (1 - p)/N, so the exact cost is
    ε = ln(1 + pN / ((1 - p)m)). This solves for p in rationals, with e^ε - 1 rounded down.
    """
    excess = Fraction(math.expm1(min(epsilon, LARGEST_EPSILON))) * (1 - Fraction(1, 2**50))
    return count * excess / (count * excess + size)


def neighbour_count(size: int, epsilon: float) -> int:
    """The m at which the drawn text is worth most, on average.

    More neighbours are drawn from more often, but are less alike. If similarities are normal, the
    top share q of them lies φ(Φ⁻¹(q)) / q standard deviations above the mean. Worth is taken as
    the root of that, since a text need only be similar enough to share the record's label.
    """
    from scipy.stats import norm

    shares = np.arange(1, size // 2 + 1) / size
    odds = shares * math.expm1(min(epsilon, LARGEST_EPSILON))
    gain = odds / (1 + odds) * np.sqrt(norm.pdf(norm.ppf(shares)) / shares)
    return int(gain.argmax()) + 1
