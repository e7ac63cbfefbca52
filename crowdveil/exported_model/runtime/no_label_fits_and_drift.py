"""Which texts fit no label, and whether a batch of texts is unlike those that a model learnt from.

A text that fits no label is called a stray here.
`crowdveil.stages.labels.no_label_fits_and_drift.learn` fits what is used here.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields

import numpy as np

from .classifier_math import unit

NEAREST = 5  # so many centres have a say in whether a text fits a label
SHARPNESS = 10.0  # a centre's say grows e-fold for each tenth of cosine
UNUSUAL = 0.05  # the share of the model's own texts that count as unlike the others
SIGNIFICANCE = 0.001  # the most often that a batch of more of the same is called drift
_LARGEST_TEST = 10_000  # a larger batch is tested as if it had so many texts


@dataclass(frozen=True)
class Drift:
    """A batch with more unfamiliar texts than chance explains."""

    unlike: int
    texts: int
    usual: float
    """The share to expect of more of the same."""

    @property
    def share(self) -> float:
        return self.unlike / self.texts

    def __str__(self) -> str:
        return (
            f"{self.share:.0%} of {self.texts:,} new texts are unlike those that the model learnt "
            f"from, where {self.usual:.0%} is usual."
        )


@dataclass(frozen=True, eq=False)
class Familiarity:
    """A map of the texts that a model learnt from."""

    centres: np.ndarray = field(repr=False)
    """A unit vector for each group of like texts."""
    stray: np.ndarray = field(repr=False)
    """For each centre, the chance that a text there fits no label."""
    floor: float
    """With less likeness, a text fits no label."""
    usual: float
    """With less likeness, a text is unlike the model's own."""
    sample: int
    """How many texts `usual` was measured on."""

    def strays(self, vectors: np.ndarray) -> np.ndarray:
        """For each text, whether it fits no label."""
        is_far = likeness(vectors, self.centres) < self.floor
        return is_far | (self.near(vectors, self.stray) > 0.5)

    def unlike(self, vectors: np.ndarray) -> np.ndarray:
        """For each text, whether it is unlike the model's own."""
        return likeness(vectors, self.centres) < self.usual

    def near(self, vectors: np.ndarray, values: np.ndarray) -> np.ndarray:
        """For each text, the mean of the values of the centres near it."""
        middle = self.centres.mean(axis=0)
        cosines = unit(vectors - middle) @ unit(self.centres - middle).T
        nearest = np.argpartition(-cosines, min(NEAREST, len(values)) - 1, axis=1)[:, :NEAREST]
        say = np.exp(SHARPNESS * np.take_along_axis(cosines, nearest, axis=1))
        return (say * values[nearest]).sum(axis=1) / say.sum(axis=1)

    def drift(self, unlike: int, texts: int) -> Drift | None:
        """None unless over twice the usual share are unlike, and chance does not explain that."""
        rank = usual_rank(self.sample)
        usual = rank / (self.sample + 1)
        if unlike <= 2 * usual * texts:
            return None
        tested = min(texts, _LARGEST_TEST)
        chance = beta_binomial_tail(unlike * tested // texts, tested, rank, self.sample + 1 - rank)
        return Drift(unlike, texts, usual) if chance < SIGNIFICANCE else None

    def arrays(self) -> dict[str, np.ndarray]:
        return {part.name: np.asarray(getattr(self, part.name)) for part in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Familiarity | None":
        if "centres" not in arrays:
            return None
        numbers = (arrays[name].item() for name in ("floor", "usual", "sample"))
        return cls(arrays["centres"], arrays["stray"], *numbers)


def likeness(vectors: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Each vector's cosine to the nearest centre."""
    return (vectors @ centres.T).max(axis=1)


def usual_rank(sample: int) -> int:
    """In a sample ordered by likeness, the place of the text whose likeness is `usual`."""
    return max(1, int(UNUSUAL * (sample + 1)))


def beta_binomial_tail(count: int, trials: int, a: int, b: int) -> float:
    """The chance of `count` successes or more, at a rate that is drawn from Beta(a, b).

    That is how often new texts fall below the a-th lowest of a + b - 1 texts of their own kind,
    whatever the distribution. It allows for the luck of the sample as well as of the batch.
    """
    k = np.arange(trials)
    steps = np.log((trials - k) * (k + a) / ((k + 1) * (trials - k - 1 + b)))
    logs = np.concatenate([[0], np.cumsum(steps)])
    weights = np.exp(logs - logs.max())
    return float(weights[count:].sum() / weights.sum())
