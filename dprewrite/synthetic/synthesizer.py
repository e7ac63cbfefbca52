"""The `synthetic` rewriter: a pool of new sentences, from private statistics of a whole corpus."""

import logging
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from corpus.errors import InputError
from dprewrite.accounting import Unit
from dprewrite.calibration import check_count
from dprewrite.noise import Noise
from dprewrite.quoting import own_words
from dprewrite.screen import Screen
from dprewrite.synthetic.histogram import histogram_guarantee
from dprewrite.synthetic.phrases import Phrases, learn_lengths, learn_phrases, plan
from dprewrite.synthetic.sentences import draft_sentences, roughness
from dprewrite.synthetic.tokens import END, GAP, START, render, split_sentences
from dprewrite.synthetic.units import group_units
from dprewrite.task import TaskWording

if TYPE_CHECKING:
    from dprewrite.synthetic.gaps import GapFiller

DEFAULT_LANGUAGE_MODEL = "distilbert/distilbert-base-uncased"
DRAFTS = 1.5  # for each sentence of the pool
ROUGHNESS_WEIGHT = 2.0  # against the log-probability of a word that fills a gap
SMALLEST_POOL = 10
FULL_LENGTH_SHARE = 0.3


class CorpusTooSmallError(InputError):
    """Too little stood out from the noise. The noise was drawn, so the guarantee is spent."""


class Synthesizer:
    """Writes sentences like a corpus's from the words and phrases that many of its records share.

    The guarantee is central (ε, δ), for adding or removing one `unit`: a record, or a person with
    all their records.

    Args:
        size: the most texts to write.
        language_model: a public masked language model, to complete sentences with learnt words.
            With None, nothing is downloaded and the gaps are shown as "…".
        task: what workers are asked. It only tells the `Screen` what to let through.
        seed: makes the output repeatable, and so unfit for release.
    """

    def __init__(
        self,
        *,
        epsilon: float,
        delta: float,
        unit: Unit = "record",
        size: int = 1500,
        language_model: str | None = DEFAULT_LANGUAGE_MODEL,
        task: TaskWording | None = None,
        seed: int | None = None,
    ) -> None:
        self._screen = Screen(task)
        check_count("size", size)
        self._stages = plan(epsilon, delta)
        self._size, self._language_model, self._noise = size, language_model, Noise(seed)
        self.guarantee = histogram_guarantee(
            epsilon, delta, unit=unit, releasable=self._noise.releasable
        )

    def generate(self, texts: Sequence[str], *, persons: Sequence[str] | None = None) -> list[str]:
        """Different texts, in random order. Every call is a new release, at the full guarantee.

        `persons` says whose each text is, and goes with `unit="person"`. A `CorpusTooSmallError`
        spends the guarantee too; any other `InputError` comes before the noise and spends nothing.
        """
        grouped = group_units(texts, persons, self.guarantee.unit)
        units = [[split_sentences(own_words(text)) for text in unit] for unit in grouped]
        filler = self._filler
        self._screen.warn_of_gaps()
        phrases = learn_phrases([list(chain(*unit)) for unit in units], self._stages, self._noise)
        lengths = learn_lengths((map(len, unit) for unit in units), self._stages[-1], self._noise)
        generator = self._noise.generator()
        written = write_sentences(phrases, self._size, filler, generator)
        sentences = list(filter(self._screen.allows, written))
        if len(sentences) < min(SMALLEST_POOL, self._size):
            raise CorpusTooSmallError(
                f"At ε = {self.guarantee.epsilon:g}, too few phrases stood out from the noise to "
                "write sentences, and that ε is now spent. The synthetic rewriter needs a few "
                f"thousand {self.guarantee.unit}s that share some wording. Use more of them, or "
                'find public text of the same kind and use the rewriter "proxy", which spends none.'
            )
        return compose_texts(sentences, lengths, self._size, generator)

    @cached_property
    def _filler(self) -> "GapFiller | None":
        if self._language_model is None:
            return None
        from dprewrite.synthetic.gaps import GapFiller

        return GapFiller(self._language_model)


def write_sentences(
    phrases: Phrases, size: int, filler: "GapFiller | None", generator: np.random.Generator
) -> list[str]:
    """Draft more sentences than are wanted, complete them, and keep the best, best first."""
    drafts = draft_sentences(phrases, round(DRAFTS * size), generator)
    filled = filler.fill(drafts, phrases, generator) if filler and drafts else None
    if filled is None:
        if filler and drafts:
            logging.getLogger(__name__).warning(
                "The language model does not know most of the learnt words, so gaps are shown as "
                '"…". Choose a masked language model for the language of the records.'
            )
        filled = [(draft, -draft.count(GAP)) for draft in drafts]
    costs = [
        ROUGHNESS_WEIGHT * roughness((START, *draft, END), phrases.weights) - fit
        for draft, (_, fit) in zip(drafts, filled, strict=True)
    ]
    best_first = [render(filled[row][0]) for row in np.argsort(costs, kind="stable")]
    return list(dict.fromkeys(best_first))[: min(size, round(len(drafts) / DRAFTS))]


def compose_texts(
    sentences: Sequence[str],
    lengths: Mapping[int, float],
    size: int,
    generator: np.random.Generator,
) -> list[str]:
    """A shuffled pool, in which a share of the texts have as many sentences as records do.

    Single sentences teach most about a label. The longer texts teach what the label is when the
    sentence that decides it is one among several.
    """
    chances = np.array(list(lengths.values())) / sum(lengths.values())
    counts = generator.choice(list(lengths), round(FULL_LENGTH_SHARE * len(sentences)), p=chances)
    longer = []
    for count in counts[counts > 1]:
        rows = generator.choice(len(sentences), min(count, len(sentences)), replace=False)
        longer.append(" ".join(f"{sentences[row]}." for row in rows))
    pool = list(dict.fromkeys([*longer, *sentences]))[:size]
    return [pool[row] for row in generator.permutation(len(pool))]
