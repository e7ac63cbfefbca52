"""Attacks on `KeywordLearner.learn`, from the texts on: by record and by person.

One corpus holds many trials, each a unit with words of its own, which makes them independent.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations, islice, product
from string import ascii_lowercase

import numpy as np

from dprewrite.accounting import Unit
from dprewrite.audit.bound import Scores
from dprewrite.steered.keywords import Keywords
from dprewrite.steered.learner import KeywordLearner
from dprewrite.steered.lexicon import Lexicon
from dprewrite.synthetic.histogram import Key, Stage

TRIALS_A_CORPUS = 2000
RECORDS_A_PERSON = 4
AMPLE, MOST_BYSTANDERS = 6, 200  # in σ, and in units: the weight that makes sure of a common word

_NAMES = ["".join(letters) for letters in product(ascii_lowercase, repeat=3)]
_COMMON = [f"{name}common" for name in _NAMES[-64:]]  # enough for a pair in each trial
_LISTED = [f"{name}listed" for name in _NAMES[:TRIALS_A_CORPUS]]


@dataclass(frozen=True)
class _Task:
    question: str = "Is it?"
    labels: Sequence[str] = ("yes", "no")
    instructions: str = ""
    descriptions: Mapping[str, str] = field(default_factory=dict)
    examples: Mapping[str, str] = field(default_factory=dict)


class _BlankEncoder:
    def encode(self, texts: Iterable[str]) -> np.ndarray:
        return np.ones((len(list(texts)), 2), dtype=np.float32)


@cache
def _lexicon() -> Lexicon:
    zipf = {"the": 7.0} | dict.fromkeys(_COMMON, 5.0) | dict.fromkeys(_LISTED, 4.0)
    return Lexicon(zipf, _BlankEncoder())


class WatchedLearner(KeywordLearner):
    """Shows the attacker every noisy histogram, of which a writer sees only a part."""

    def __init__(self, epsilon: float, delta: float, unit: Unit, seed: int | None) -> None:
        super().__init__(
            _Task(), epsilon=epsilon, delta=delta, unit=unit, lexicon=_lexicon(), seed=seed
        )
        self._seen: list[tuple[Stage, dict[Key, float]]] = []

    def play_counts(self, present: bool, trials: int) -> Scores:
        """A unit with a listed word and a pair of common words, which it repeats."""
        copies = min(math.ceil(AMPLE * self._stages[0].sigma), MOST_BYSTANDERS)
        scores = []
        for count in _corpora(trials):
            owned = list(zip(_LISTED, islice(combinations(_COMMON, 2), count), strict=False))
            texts = [" ".join([word, *pair] * 3) for word, pair in owned]
            self._learn(texts if present else [], _COMMON * copies)
            scores += [self._evidence((word,)) + self._evidence(pair) for word, pair in owned]
        return np.array(scores)

    def play_rare(self, present: bool, trials: int) -> Scores:
        """A unit with an unlisted word and an opening of its own, which only thresholds hide."""
        scores = []
        for count in _corpora(trials):
            owned = [(f"the {word}", f"{word}not") for word in _LISTED[:count]]
            found = self._learn([" ".join(own) for own in owned] if present else [], [])
            scores += [(start in found.openings) + (word in found.words) for start, word in owned]
        return np.array(scores, dtype=float)

    def _learn(self, targets: list[str], bystanders: list[str]) -> Keywords:
        self._seen.clear()
        if self.guarantee.unit == "record":
            return self.learn(targets + bystanders)
        persons = [*targets * RECORDS_A_PERSON, *map(str, range(len(bystanders)))]
        return self.learn(targets * RECORDS_A_PERSON + bystanders, persons=persons)

    def _histogram(
        self, units: Iterable[Iterable[Key]], listed: Mapping[Key, int], stage: Stage
    ) -> dict[Key, float]:
        self._seen.append((stage, super()._histogram(units, listed, stage)))
        return self._seen[-1][1]

    def _evidence(self, key: Key) -> float:
        return sum(noisy.get(key, 0) / stage.sigma**2 for stage, noisy in self._seen)


def _corpora(trials: int) -> Iterator[int]:
    return (min(TRIALS_A_CORPUS, trials - done) for done in range(0, trials, TRIALS_A_CORPUS))
