"""Attacks on `KeywordLearner.learn`, from the texts on: on each step, and on the whole draw."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import islice, product
from string import ascii_lowercase

import numpy as np

from dprewrite.audit.bound import Scores
from dprewrite.guarantees import Guarantee, Unit
from dprewrite.noise_scale import gaussian_epsilon
from dprewrite.synthetic.learning.epsilon_split import Stages
from dprewrite.synthetic.learning.histogram import Key, Stage
from dprewrite.synthetic.learning.learner import KeywordLearner
from dprewrite.synthetic.words.lexicon import Lexicon

TRIALS_A_CORPUS = 2000
WORDS = ("amber", "basil", "cedar")
STEPS = {
    "style": ("style",),
    "words": ("common_words", "rarer_words"),
    "openings": ("openings",),
    "pairs": ("pairs",),
}
"""The histograms of each step, as `Stages` names them."""


@dataclass(frozen=True)
class _GameTask:
    question: str = "Is it?"
    labels: Sequence[str] = ("yes", "no")
    instructions: str = ""
    descriptions: Mapping[str, str] = field(default_factory=dict)
    examples: Mapping[str, str] = field(default_factory=dict)
    multiple: bool = False
    rest: str | None = None


class _BlankEncoder:
    def encode(self, texts: Iterable[str]) -> np.ndarray:
        return np.ones((len(list(texts)), 2), dtype=np.float32)


@cache
def _lexicon() -> Lexicon:
    return Lexicon(dict.fromkeys(WORDS, 4.0), _BlankEncoder())


@dataclass(frozen=True)
class _Offer:
    """What the target gave one histogram."""

    units: list[list[Key]]
    listed: Mapping[Key, float]
    stage: Stage


class Attack(KeywordLearner):
    """The attacker sees every noisy histogram, of which a writer sees only a part."""

    def __init__(self, epsilon: float, delta: float, unit: Unit, seed: int | None) -> None:
        super().__init__(
            _GameTask(), epsilon=epsilon, delta=delta, unit=unit, lexicon=_lexicon(), seed=seed
        )
        self._offers: list[_Offer] | None = None

    def claim(self, histograms: Sequence[str]) -> Guarantee:
        """What these histograms may cost alone."""
        sigma = sum(getattr(self._stages, name).sigma ** -2 for name in histograms) ** -0.5
        epsilon = gaussian_epsilon(sigma, self.guarantee.delta, sensitivity=1)
        return replace(self.guarantee, epsilon=epsilon, mu=None, threshold_delta=0)

    def play(self, histograms: Sequence[str], present: bool, trials: int) -> Scores:
        """A unit that repeats three listed words, in the worst case: every step reads it.

        Each trial has its own copy of the unit's keys, so one histogram holds many trials.
        """
        scores = np.zeros(trials)
        for name, offer in zip(Stages._fields, self._targets_offers(), strict=True):
            if name in histograms:
                keys = sorted({key for unit in offer.units for key in unit})
                names = [(str(trial),) for trial in range(trials)]
                units = [[n + key for key in unit] for n in names for unit in offer.units]
                listed = {n + key: offer.listed[key] for n in names for key in keys}
                noisy = self._histogram(units if present else [], listed, offer.stage)
                totals = [sum(noisy[n + key] for key in keys) for n in names]
                scores += np.array(totals) / np.sqrt(len(keys)) / offer.stage.sigma**2
        return scores

    def play_rare(self, present: bool, trials: int) -> Scores:
        """A unit with an unlisted word of its own, which only the thresholds hide."""
        scores = []
        for done in range(0, trials, TRIALS_A_CORPUS):
            names = islice(product(ascii_lowercase, repeat=3), min(TRIALS_A_CORPUS, trials - done))
            words = ["".join(name) + "own" for name in names]
            found = self.learn(words * present, persons=words * present).words
            scores += [word in found for word in words]
        return np.array(scores, dtype=float)

    def _targets_offers(self) -> list[_Offer]:
        offers = self._offers = []
        # A person's records differ, so that they offer several openings and pairs.
        turns = [" ".join((WORDS[n:] + WORDS[:n]) * 3) for n in range(len(WORDS))]
        if self.guarantee.unit == "record":
            self.learn(turns[:1])
        else:
            self.learn(turns, persons=["target"] * len(turns))
        self._offers = None
        return offers

    def _histogram(
        self, units: Iterable[Iterable[Key]], listed: Mapping[Key, float], stage: Stage
    ) -> dict[Key, float]:
        """While offers are noted, the target's words are missed once, and then found."""
        if self._offers is None:
            return super()._histogram(units, listed, stage)
        self._offers.append(_Offer([list(unit) for unit in units], listed, stage))
        weight = 0 if stage is self._stages.common_words else 100 * stage.sigma
        return dict.fromkeys(listed, weight)
