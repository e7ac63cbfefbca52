"""`KeywordLearner`: the private half of `synthetic`, with its guarantee."""

from collections.abc import Iterable, Mapping, Sequence

from corpus.progress import tracked
from dprewrite.guarantees import Unit
from dprewrite.label_topics_and_rest import TaskWording
from dprewrite.noise import Noise
from dprewrite.synthetic.keywords import Keywords
from dprewrite.synthetic.learning import epsilon_split, steps
from dprewrite.synthetic.learning.cut_replies_and_signatures import own_words
from dprewrite.synthetic.learning.group_by_person import group_units
from dprewrite.synthetic.learning.histogram import (
    Key,
    Stage,
    histogram_guarantee,
    noisy_histogram,
)
from dprewrite.synthetic.words.label_vectors import Topics
from dprewrite.synthetic.words.language import language_of_task
from dprewrite.synthetic.words.lexicon import Lexicon, open_lexicon


class KeywordLearner:
    """Learns which words a corpus uses, and which go together, for `write_pool` to write from.

    The guarantee is central (ε, δ), for adding or removing one `unit`: a record, or a person with
    all their records. The `language` is learnt too, unless it is given or a `lexicon` is. A `seed`
    makes the output repeatable, and so unfit for release.
    """

    def __init__(
        self,
        task: TaskWording,
        *,
        epsilon: float,
        delta: float,
        unit: Unit = "record",
        language: str | None = None,
        lexicon: Lexicon | None = None,
        seed: int | None = None,
    ) -> None:
        self._task, self._lexicon, self._noise = task, lexicon, Noise(seed)
        self._language = lexicon.language if lexicon else language
        self._stages = epsilon_split.plan(epsilon, delta)
        self._exposure = epsilon_split.exposure(epsilon, delta)
        self.guarantee = histogram_guarantee(
            epsilon, delta, unit=unit, releasable=self._noise.releasable
        )

    def learn(self, texts: Sequence[str], *, persons: Sequence[str] | None = None) -> Keywords:
        """Every call is a new release, at the full guarantee. Keep the result, and reuse it.

        `persons` says whose each text is, and goes with `unit="person"`.
        """
        grouped = group_units(texts, persons, self.guarantee.unit)
        units = [[own_words(text) for text in unit] for unit in grouped]
        stages = self._stages

        def histogram(
            keys: Iterable[Iterable[Key]], listed: Mapping[Key, float], stage: Stage
        ) -> dict[Key, float]:
            return self._histogram(tracked(keys, "Counting words", "", len(units)), listed, stage)

        assumed = self._language or language_of_task(self._task)
        lexicon = self._lexicon or open_lexicon(assumed)
        language, length = steps.learn_style(
            units, assumed, stages.style, histogram, may_differ=self._language is None
        )
        if language != assumed:
            # With the encoder in hand: a download would show noisy output before it is charged.
            lexicon = open_lexicon(language, encoded_as=assumed)
        topics = Topics(self._task, lexicon)
        # By table look-ups alone: no model reads a record, so no batch or cache can link two.
        counted = tracked(units, "Finding the records' words", "")
        worded = [[lexicon.keywords(text) for text in unit] for unit in counted]
        words = steps.learn_words(worded, topics, stages, histogram)
        openings = steps.learn_openings(worded, words, stages.openings, histogram)
        pairs = steps.learn_pairs(worded, words | openings, topics, stages.pairs, histogram)
        return Keywords(words, openings, pairs, language, length, self._exposure)

    def _histogram(
        self, units: Iterable[Iterable[Key]], listed: Mapping[Key, float], stage: Stage
    ) -> dict[Key, float]:
        return noisy_histogram(units, listed, stage, self._noise)
