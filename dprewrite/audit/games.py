"""For each mechanism, its worst pair of neighbouring inputs and the attacker's best statistic.

The attacker sees the output of the random step itself, and so more than any reader of the texts
made from it. Every game runs the code that a release runs, on made-up inputs.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from dprewrite.adept.mechanism import NoiseKind, calibrate
from dprewrite.audit.bound import Scores
from dprewrite.audit.synthetic_games import STEPS, Attack
from dprewrite.guarantees import Guarantee, Unit
from dprewrite.nearest import Nearest, neighbour_count
from dprewrite.noise import Noise
from dprewrite.synthetic.learning.epsilon_split import Stages

_POOL = 64


@dataclass(frozen=True)
class Game:
    claim: Guarantee
    play: Callable[[bool, int], Scores]
    """Runs the mechanism so many times on the first input (True) or the second, and scores each."""


def _adept(kind: NoiseKind, epsilon: float, delta: float, versions: int, seed: int | None) -> Game:
    """Opposite corners, far outside the ball: once clipped, they are farthest in L1 and in L2."""
    mechanism, noise = calibrate(kind, epsilon, delta, versions=versions), Noise(seed)
    corner = 1 / math.sqrt(mechanism.size)

    def play(first: bool, trials: int) -> Scores:
        noisy = mechanism.release(np.full((trials, mechanism.size), 9 if first else -9), noise)
        # Each sum is the log-likelihood ratio, up to a factor.
        evidence = noisy.clip(-corner, corner) if kind == "laplace" else noisy
        return evidence.sum(axis=(1, 2))

    return Game(mechanism.guarantee, play)


class _ArcEncoder:
    """Places the texts "0", "1", … in order along half a circle."""

    def encode(self, texts: Sequence[str]) -> NDArray[np.float64]:
        angles = np.array(texts, dtype=float) * math.pi / (_POOL - 1)
        return np.column_stack([np.cos(angles), np.sin(angles)])

    encode_each = encode


def _nearest(epsilon: float, delta: float, versions: int, seed: int | None) -> Game:
    """Records at the two ends of the public texts, which so have no neighbour in common."""
    pool = [str(row) for row in range(_POOL)]
    nearest = Nearest(pool, epsilon=epsilon, versions=versions, encoder=_ArcEncoder(), seed=seed)
    near = neighbour_count(_POOL, epsilon / versions)

    def play(first: bool, trials: int) -> Scores:
        rows = np.array(nearest.rewrite([pool[0] if first else pool[-1]] * trials), dtype=int)
        return (rows < near).sum(axis=1) - (rows >= _POOL - near).sum(axis=1)

    return Game(nearest.guarantee, play)


def _synthetic(
    unit: Unit, step: str | None, epsilon: float, delta: float, versions: int, seed: int | None
) -> Game:
    """One step against its own share of the budget or, with no `step`, the whole draw."""
    attack = Attack(epsilon, delta, unit, seed)
    if step is None:
        return Game(attack.guarantee, partial(attack.play, Stages._fields))
    return Game(attack.claim(STEPS[step]), partial(attack.play, STEPS[step]))


def _synthetic_rare(epsilon: float, delta: float, versions: int, seed: int | None) -> Game:
    attack = Attack(epsilon, delta, "person", seed)
    return Game(attack.guarantee, attack.play_rare)


GAMES: dict[str, Callable[[float, float, int, int | None], Game]] = {
    "adept-gaussian": partial(_adept, "gaussian"),
    "adept-laplace": partial(_adept, "laplace"),
    "nearest": _nearest,
    "synthetic-record": partial(_synthetic, "record", None),
    "synthetic-person": partial(_synthetic, "person", None),
    "synthetic-rare": _synthetic_rare,
    **{f"synthetic-{step}": partial(_synthetic, "person", step) for step in STEPS},
}
