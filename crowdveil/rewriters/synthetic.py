"""`rewriter = "synthetic"`."""

import logging
from dataclasses import replace
from typing import Literal, Self

from pydantic import model_validator

from corpus import InputError
from crowdveil.rewriters.base import Draw, Material
from crowdveil.rewriters.written import WrittenPool
from dprewrite import CorpusTooSmallError, Guarantee, Synthesizer
from dprewrite.accounting import Unit
from dprewrite.synthetic.histogram import histogram_guarantee

logger = logging.getLogger(__name__)

POOL_SIZE = 1500
FEW_WORDS = 20
LANGUAGE_SAMPLE = 1000


class SyntheticRewriter(WrittenPool):
    """Shows texts that are written from the task and from noised counts of the corpus's words.

    With `language_model`, or in a language that the writer does not know, it strings sentences
    together from noised counts of phrases.
    """

    name = "synthetic"
    shows = "sentences made from the task and noised statistics of the whole corpus"
    harmless_keys = WrittenPool.harmless_keys | {"language_model"}

    language_model: str | Literal[False] | None = None

    def guarantee(self, *, has_public: bool, by_person: bool) -> Guarantee:
        unit = _unit(by_person)
        return Guarantee(self.spend, self.delta, model="central", relation="add_remove", unit=unit)

    def exact_guarantee(self, *, has_public: bool, by_person: bool) -> Guarantee:
        return histogram_guarantee(self.spend, self.delta, unit=_unit(by_person))

    def draw(self, material: Material) -> Draw:
        self._require_enough(material)
        if self.language_model is not None:
            draw = self._from_phrases(material)
        elif self._can_write(language := self._language(material.task)):
            draw = self._from_keywords(material, language)
        else:
            logger.warning(
                'The default writer knows only English, and this job\'s language is "%s". So the '
                "texts are strung together from the corpus's phrases, which gives worse ones. "
                "For better, name a model that knows the language in privacy.writer.",
                language,
            )
            draw = self._from_phrases(material)
        return replace(draw, pool=list(dict.fromkeys([*draw.pool, *material.public])))

    def _from_keywords(self, material: Material, language: str) -> Draw:
        from dprewrite import steered

        if self.language is None:
            _require_language(material, language)
        self._writer().check()
        learner = steered.KeywordLearner(
            material.task,
            epsilon=self.spend,
            delta=self.delta,
            unit=_unit(material.persons is not None),
            lexicon=steered.open_lexicon(language),
            seed=self.seed,
        )
        keywords = learner.learn(material.texts, persons=material.persons)
        if len(keywords.words) < FEW_WORDS:
            logger.warning(
                "Only %d words stood out from the noise, so the texts come mostly from the task. "
                'With so few records, the rewriter "proxy" does as well and spends no ε.',
                len(keywords.words),
            )
        return Draw(learner.guarantee, source=keywords.to_json())

    def _from_phrases(self, material: Material) -> Draw:
        synthesizer = Synthesizer(
            epsilon=self.spend,
            delta=self.delta,
            unit=_unit(material.persons is not None),
            size=max(POOL_SIZE, 3 * (material.max_texts or 0)),
            language_model=self.language_model or None,
            task=material.task,
            seed=self.seed,
        )
        try:
            pool = synthesizer.generate(material.texts, persons=material.persons)
        except CorpusTooSmallError:
            pool = []  # which has been paid for too
        return Draw(synthesizer.guarantee, pool=pool)

    @model_validator(mode="after")
    def _has_one_method(self) -> Self:
        if self.language_model is not None and self.writer is not None:
            raise ValueError("language_model strings phrases together with no writer; remove one")
        return self


def _unit(by_person: bool) -> Unit:
    return "person" if by_person else "record"


def _require_language(material: Material, language: str) -> None:
    """The records can only stop the draw. What it uses is always the public choice of language."""
    from dprewrite.steered.language import language_of

    sample = material.texts[:: max(len(material.texts) // LANGUAGE_SAMPLE, 1)]
    if (found := language_of(sample, assumed=language)) != language:
        raise InputError(
            f'The task seems to be in the language "{language}", and the records in "{found}". '
            f'No ε has been spent. Say which the records are in, as privacy.language = "{found}".'
        )
