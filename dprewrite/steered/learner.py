"""The private half of the `synthetic` rewriter, with its guarantee."""

from collections.abc import Iterable, Mapping, Sequence

from dprewrite.accounting import Unit
from dprewrite.noise import Noise
from dprewrite.quoting import own_words
from dprewrite.steered.keywords import SHARES, Keywords, Steering, learn_keywords
from dprewrite.steered.lexicon import Lexicon, open_lexicon
from dprewrite.synthetic.histogram import (
    Key,
    Stage,
    histogram_guarantee,
    noisy_histogram,
    plan_stages,
)
from dprewrite.synthetic.units import group_units
from dprewrite.task import TaskWording


class KeywordLearner:
    """Learns which words of a corpus bear on a task, for `write_pool` to write texts from.

    The guarantee is central (ε, δ), for adding or removing one `unit`: a record, or a person with
    all their records. A `seed` makes the output repeatable, and so unfit for release.
    """

    def __init__(
        self,
        task: TaskWording,
        *,
        epsilon: float,
        delta: float,
        unit: Unit = "record",
        lexicon: Lexicon | None = None,
        seed: int | None = None,
    ) -> None:
        self._task, self._lexicon, self._noise = task, lexicon, Noise(seed)
        self._stages = plan_stages(epsilon, delta, SHARES)
        self.guarantee = histogram_guarantee(
            epsilon, delta, unit=unit, releasable=self._noise.releasable
        )

    def learn(self, texts: Sequence[str], *, persons: Sequence[str] | None = None) -> Keywords:
        """Every call is a new release, at the full guarantee. Keep the result, and reuse it.

        `persons` says whose each text is, and goes with `unit="person"`. An `InputError` comes
        before the noise, and spends nothing.
        """
        units = group_units(texts, persons, self.guarantee.unit)
        steering = Steering(self._task, self._lexicon or open_lexicon())
        offers = [steering.offer(list(map(own_words, unit))) for unit in units]
        return learn_keywords(offers, steering, self._stages, self._histogram)

    def _histogram(
        self, units: Iterable[Iterable[Key]], listed: Mapping[Key, int], stage: Stage
    ) -> dict[Key, float]:
        return noisy_histogram(units, listed, stage, self._noise)
