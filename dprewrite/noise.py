"""The one source of the randomness that a guarantee rests on."""

import math
import random
from fractions import Fraction
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike, NDArray

from corpus.errors import CrowdveilError, InputError
from corpus.progress import tracked

_AT_ONCE = 5000  # exact draws between two updates of the progress bar


class Noise:
    """Random draws from the operating system or, for simulations, from a seed.

    Adding a floating-point sample to a secret leaves traces of the secret in the low bits
    (Mironov 2012). So unseeded Gaussian and Laplace noise is added by OpenDP, which samples and
    adds exactly and rounds only the result. Anyone who guesses a seed can subtract its noise, so
    a mechanism must copy `releasable` into its guarantee.
    """

    def __init__(self, seed: int | None = None) -> None:
        if seed is not None and (isinstance(seed, bool) or not isinstance(seed, Integral)):
            raise InputError(f"seed must be a whole number; got {seed!r}.")
        self._random = random.SystemRandom() if seed is None else random.Random(int(seed))

    def __reduce__(self) -> tuple[type["Noise"], tuple[()]]:
        """A copy sent to another process draws afresh. Copies of a seed would all draw alike."""
        if not self.releasable:
            raise CrowdveilError(
                "Seeded noise cannot be copied. Drop the seed, or use one process."
            )
        return Noise, ()

    @property
    def releasable(self) -> bool:
        return isinstance(self._random, random.SystemRandom)

    def gaussian(self, values: ArrayLike, sigma: float) -> NDArray[np.float64]:
        """`values`, of any shape, each plus its own draw from N(0, σ²)."""
        array = _checked(values, sigma)
        if self.releasable:
            return _add_exactly(array, sigma, gaussian=True)
        return self.generator().normal(array, sigma, array.shape)

    def laplace(self, values: ArrayLike, scale: float) -> NDArray[np.float64]:
        """`values`, of any shape, each plus its own Laplace draw."""
        array = _checked(values, scale)
        if self.releasable:
            return _add_exactly(array, scale, gaussian=False)
        return self.generator().laplace(array, scale, array.shape)

    def bernoulli(self, probability: float | Fraction) -> bool:
        """True with exactly this probability."""
        if not 0 <= probability <= 1:
            raise CrowdveilError(f"A probability must be from 0 to 1; got {probability!r}.")
        numerator, denominator = probability.as_integer_ratio()
        return self.below(denominator) < numerator

    def below(self, bound: int) -> int:
        """One of 0, 1, …, bound - 1, each exactly as likely."""
        return self._random.randrange(bound)

    def bulk_uniform(self, *shape: int) -> NDArray[np.float64]:
        """Independent draws, each the middle of one of 2^52 equal parts of (0, 1)."""
        bits = np.frombuffer(self._random.randbytes(8 * math.prod(shape)), dtype=np.uint64)
        return ((bits >> np.uint64(12)).reshape(shape) + 0.5) / 2**52

    def bulk_bernoulli(self, probability: float, *shape: int) -> NDArray[np.bool_]:
        """Independent draws, at this probability rounded down to a multiple of 2^-52."""
        return self.bulk_uniform(*shape) + 2**-53 <= probability

    def bulk_normal(self, *shape: int) -> NDArray[np.float64]:
        """Standard normal draws for DP-SGD, which needs more than OpenDP can supply.

        The bits are cryptographic but the arithmetic is not exact. Each draw sums four, so that
        trying every input of the sampler is out of reach (Holohan and Braghin 2021).
        """
        from scipy.special import ndtri

        return ndtri(self.bulk_uniform(4, *shape)).sum(axis=0) / 2

    def generator(self) -> np.random.Generator:
        """A fast generator for post-processing. No guarantee may rest on it: it is predictable."""
        return np.random.default_rng(self._random.getrandbits(128))


def _checked(values: ArrayLike, scale: float) -> NDArray[np.float64]:
    array = np.asarray(values, dtype=np.float64)
    if not 0 < scale < math.inf:
        raise CrowdveilError(f"The noise scale must be finite and above 0; got {scale!r}.")
    if not np.isfinite(array).all():
        raise CrowdveilError("Noise cannot hide an infinite or undefined value.")
    return array


def _add_exactly(
    array: NDArray[np.float64], scale: float, *, gaussian: bool
) -> NDArray[np.float64]:
    # Not opendp.prelude, which imports scikit-learn and more.
    from opendp import domains, measurements, metrics, mod

    if array.size == 0:
        return array.copy()
    mod.enable_features("contrib")
    domain = domains.vector_domain(domains.atom_domain(T=float, nan=False))
    if gaussian:
        add = measurements.make_gaussian(domain, metrics.l2_distance(T=float), float(scale))
    else:
        add = measurements.make_laplace(domain, metrics.l1_distance(T=float), float(scale))
    parts = np.array_split(array.ravel(), math.ceil(array.size / _AT_ONCE))
    counted = tracked(parts, "Adding noise", "") if len(parts) > 1 else parts
    return np.concatenate([add(part.tolist()) for part in counted]).reshape(array.shape)
