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

from dprewrite.accounting import Guarantee, Unit
from dprewrite.adept.mechanism import NoiseKind, calibrate
from dprewrite.audit.bound import Scores
from dprewrite.audit.keyword_games import WatchedLearner
from dprewrite.nearest import Nearest, neighbour_count
from dprewrite.noise import Noise
from dprewrite.synthetic import Synthesizer
from dprewrite.synthetic.histogram import FULL_EMPHASIS, Key, noisy_histogram
from dprewrite.synthetic.phrases import plan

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


def _synthetic_counts(epsilon: float, delta: float, versions: int, seed: int | None) -> Game:
    """A record, present or absent, that repeats two known phrases in every histogram.

    Each trial has phrases of its own, so one histogram holds many independent trials.
    """
    stages, noise = plan(epsilon, delta), Noise(seed)

    def play(present: bool, trials: int) -> Scores:
        records = [[(str(trial), "a"), (str(trial), "b")] * 3 for trial in range(trials)]
        listed: dict[Key, int] = {key: FULL_EMPHASIS for record in records for key in record}
        scores = np.zeros(trials)
        for stage in stages:
            noisy = noisy_histogram(records if present else [], listed, stage, noise)
            scores += np.array([noisy[a] + noisy[b] for a, b, *_ in records]) / stage.sigma**2
        return scores

    return Game(Synthesizer(epsilon=epsilon, delta=delta).guarantee, play)


def _synthetic_words(epsilon: float, delta: float, versions: int, seed: int | None) -> Game:
    """A record, present or absent, with a word of its own, which only the threshold hides."""
    stages, noise = plan(epsilon, delta), Noise(seed)

    def play(present: bool, trials: int) -> Scores:
        words = [(str(trial),) for trial in range(trials)]
        records = [[word] for word in words] if present else []
        released = {key for stage in stages for key in noisy_histogram(records, {}, stage, noise)}
        return np.array([word in released for word in words], dtype=float)

    return Game(Synthesizer(epsilon=epsilon, delta=delta).guarantee, play)


def _keywords(
    unit: Unit, is_rare: bool, epsilon: float, delta: float, versions: int, seed: int | None
) -> Game:
    learner = WatchedLearner(epsilon, delta, unit, seed)
    return Game(learner.guarantee, learner.play_rare if is_rare else learner.play_counts)


GAMES: dict[str, Callable[[float, float, int, int | None], Game]] = {
    "adept-gaussian": partial(_adept, "gaussian"),
    "adept-laplace": partial(_adept, "laplace"),
    "nearest": _nearest,
    "synthetic-record": partial(_keywords, "record", False),
    "synthetic-person": partial(_keywords, "person", False),
    "synthetic-rare": partial(_keywords, "person", True),
    "synthetic-counts": _synthetic_counts,
    "synthetic-words": _synthetic_words,
}
