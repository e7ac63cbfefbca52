"""The `synthetic` rewriter: a pool of new sentences, from private statistics of a whole corpus."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from corpus.errors import InputError
from dprewrite.accounting import Guarantee, Unit
from dprewrite.calibration import check_count
from dprewrite.noise import Noise
from dprewrite.synthetic.phrases import Phrases, learn_phrases, plan
from dprewrite.synthetic.sentences import draft_sentences
from dprewrite.synthetic.tokens import GAP, Sentence, render, split_sentences

if TYPE_CHECKING:
    from dprewrite.synthetic.gaps import GapFiller

DEFAULT_LANGUAGE_MODEL = "distilbert/distilbert-base-uncased"
DRAFTS = 1.5  # for each sentence of the pool
SMALLEST_POOL = 10


class CorpusTooSmallError(InputError):
    """Too little stood out from the noise. The noise was drawn, so the guarantee is spent."""


class Synthesizer:
    """Writes sentences like a corpus's from the words and phrases that many of its records share.

    The guarantee is central (ε, δ), for adding or removing one `unit`: a record, or a person with
    all their records.

    Args:
        size: the most sentences to write.
        language_model: a public masked language model, to complete sentences with learnt words.
            With None, nothing is downloaded and the gaps are shown as "…".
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
        seed: int | None = None,
    ) -> None:
        check_count("size", size)
        self._stages = plan(epsilon, delta)
        self._size, self._language_model, self._noise = size, language_model, Noise(seed)
        self.guarantee = Guarantee(
            epsilon,
            delta,
            model="central",
            relation="add_remove",
            unit=unit,
            releasable=self._noise.releasable,
        )

    def generate(self, texts: Sequence[str], *, persons: Sequence[str] | None = None) -> list[str]:
        """Different sentences, in random order. Every call is a new release, at the full guarantee.

        `persons` says whose each text is, and goes with `unit="person"`. A `CorpusTooSmallError`
        spends the guarantee too; any other `InputError` comes before the noise and spends nothing.
        """
        units = self._units(texts, persons)
        filler = self._filler
        phrases = learn_phrases(units, self._stages, self._noise)
        pool = write_pool(phrases, self._size, filler, self._noise.generator())
        if len(pool) < min(SMALLEST_POOL, self._size):
            raise CorpusTooSmallError(
                f"At ε = {self.guarantee.epsilon:g}, too few phrases stood out from the noise to "
                "write sentences, and that ε is now spent. The synthetic rewriter needs a few "
                f"thousand {self.guarantee.unit}s that share some wording. Use more of them, or "
                'find public text of the same kind and use the rewriter "proxy", which spends none.'
            )
        return pool

    @cached_property
    def _filler(self) -> "GapFiller | None":
        if self._language_model is None:
            return None
        from dprewrite.synthetic.gaps import GapFiller

        return GapFiller(self._language_model)

    def _units(self, texts: Sequence[str], persons: Sequence[str] | None) -> list[list[Sentence]]:
        if isinstance(texts, str):
            raise TypeError("Expected several texts, and got one string. Put it in a list.")
        if (persons is not None) != (self.guarantee.unit == "person"):
            raise InputError('Give both `persons` and unit="person", or neither.')
        if persons is None:
            return [split_sentences(text) for text in texts]
        if len(persons) != len(texts):
            raise InputError(f"There are {len(texts)} texts but {len(persons)} persons.")
        by_person: dict[str, list[str]] = defaultdict(list)
        for number, (person, text) in enumerate(zip(persons, texts, strict=True), start=1):
            # Each NaN is a key of its own, so a person without a name would escape the cap.
            if person is None or person != person or not str(person).strip():
                raise InputError(f"Record {number} has no person. Give every record one.")
            by_person[str(person)].append(text)
        return [
            [sentence for text in sorted(own) for sentence in split_sentences(text)]
            for own in by_person.values()
        ]


def write_pool(
    phrases: Phrases, size: int, filler: "GapFiller | None", generator: np.random.Generator
) -> list[str]:
    """Draft more sentences than are wanted, complete them, and keep those that read best."""
    drafts = draft_sentences(phrases, round(DRAFTS * size), generator)
    scored = filler.fill(drafts, phrases, generator) if filler and drafts else None
    if scored is None:
        if filler and drafts:
            logging.getLogger(__name__).warning(
                "The language model does not know most of the learnt words, so gaps are shown as "
                '"…". Choose a masked language model for the language of the records.'
            )
        scored = [(draft, -draft.count(GAP) / len(draft)) for draft in drafts]
    best_first = [render(sentence) for sentence, _ in sorted(scored, key=lambda item: -item[1])]
    pool = list(dict.fromkeys(best_first))[: min(size, round(len(drafts) / DRAFTS))]
    return [pool[row] for row in generator.permutation(len(pool))]
