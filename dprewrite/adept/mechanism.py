"""The private step: clip a latent vector to the unit ball, and add noise.

The local guarantee rests on this file alone. It holds whatever the encoder before it returns,
and the decoder after it is post-processing.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from corpus.errors import CrowdveilError
from dprewrite import noise_scale
from dprewrite.guarantees import Guarantee
from dprewrite.noise import Noise

NoiseKind = Literal["gaussian", "laplace", "textbook"]

# Two points of the unit ball are at most this far apart in L2.
DIAMETER = 2.0
# Clipping to just inside the ball leaves room for rounding, which is under 1e-12 at any size.
_RADIUS = 1 - 1e-9
MAX_LATENT_SIZE = 4096

_LATENT_SIZES = (2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)
# Each dimension brings noise of its own, while all share one unit of signal.
_MAX_NOISE_POWER = 0.3


def clip(latents: ArrayLike) -> NDArray[np.float64]:
    """Each row, shrunk if need be to an L2 norm under 1. NaN and infinity count as 0."""
    rows = np.nan_to_num(np.asarray(latents, dtype=np.float64), nan=0, posinf=0, neginf=0)
    # First into the unit cube, so that the squares cannot overflow.
    rows = rows / np.maximum(np.abs(rows).max(axis=-1, keepdims=True), 1)
    return rows * (_RADIUS / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1))


def l1_sensitivity(size: int) -> float:
    """The L1 diameter of the unit L2 ball. ADePT as published took it for 2 (Habernal 2021)."""
    return DIAMETER * math.sqrt(size)


@dataclass(frozen=True)
class LatentMechanism:
    """Noise of one kind and scale for latents of one size, and what `versions` draws cost."""

    kind: NoiseKind
    size: int
    scale: float
    versions: int
    guarantee: Guarantee

    @property
    def noise_power(self) -> float:
        """The expected squared norm of one version's noise."""
        return self.size * self.scale**2 * (2 if self.kind == "laplace" else 1)

    def release(self, latents: ArrayLike, noise: Noise) -> NDArray[np.float64]:
        """Clip [records, size] latents, and return [records, versions, size] noisy copies."""
        clipped = clip(latents)
        if clipped.shape[1:] != (self.size,):
            raise CrowdveilError(f"The noise was calibrated for latents of size {self.size}.")
        copies = np.repeat(clipped[:, np.newaxis], self.versions, axis=1)
        add = noise.laplace if self.kind == "laplace" else noise.gaussian
        return add(copies, self.scale)


def calibrate(
    kind: NoiseKind, epsilon: float, delta: float, *, versions: int = 1, size: int | None = None
) -> LatentMechanism:
    """The mechanism whose versions together cost (ε, δ).

    Without `size`, the latent is the largest that this noise leaves readable. Laplace noise
    spends no δ. The textbook formula's guarantee holds its true ε, not the one asked for.
    """
    if size is None:
        options = [
            calibrate(kind, epsilon, delta, versions=versions, size=n) for n in _LATENT_SIZES
        ]
        readable = [option for option in options if option.noise_power <= _MAX_NOISE_POWER]
        return readable[-1] if readable else options[0]
    if kind == "laplace":
        sensitivity = l1_sensitivity(size)
        scale = noise_scale.laplace_scale(epsilon, sensitivity=sensitivity, releases=versions)
        delta = 0
    elif kind == "gaussian":
        scale = noise_scale.gaussian_sigma(epsilon, delta, sensitivity=DIAMETER, releases=versions)
    else:
        scale = noise_scale.textbook_sigma(epsilon, delta, sensitivity=DIAMETER, releases=versions)
        epsilon = noise_scale.gaussian_epsilon(
            scale, delta, sensitivity=DIAMETER, releases=versions
        )
    guarantee = Guarantee(
        epsilon,
        delta,
        model="local",
        relation="replace",
        releasable=kind != "textbook",
        mu=None if kind == "laplace" else DIAMETER * math.sqrt(versions) / scale,
    )
    return LatentMechanism(kind, size, scale, versions, guarantee)
