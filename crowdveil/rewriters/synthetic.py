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
from dprewrite.synthetic.units import group_units

logger = logging.getLogger(__name__)

POOL_SIZE = 1500
FOREIGN_SHARE = 0.8
FEWEST_UNITS, MOST_UNITS = 20, 2000  # by which the records' language is judged


class SyntheticRewriter(WrittenPool):
    """Shows texts that are written from the task and from noised counts of the corpus's words.

    With `language_model`, or in a language that the writer does not know, it strings sentences
    together from noised counts of phrases.
    """

    name = "synthetic"
    shows = "sentences made from the task and noised statistics of the corpus, and any public texts"
    harmless_keys = WrittenPool.harmless_keys | {"language_model"}

    language_model: str | Literal[False] | None = None

    def guarantee(self, *, has_public: bool, by_person: bool) -> Guarantee:
        unit = _unit(by_person)
        return Guarantee(self.spend, self.delta, model="central", relation="add_remove", unit=unit)

    def exact_guarantee(self, *, has_public: bool, by_person: bool) -> Guarantee:
        return histogram_guarantee(self.spend, self.delta, unit=_unit(by_person))

    def draw(self, material: Material) -> Draw:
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
        return Draw(learner.guarantee, source=keywords.to_json())

    def _from_phrases(self, material: Material) -> Draw:
        self._require_enough(material)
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
    """The records can only stop the draw, and each record or person has one say in that."""
    from dprewrite.steered.language import language_of

    units = group_units(material.texts, material.persons, _unit(material.persons is not None))
    foreign = [language_of(own, assumed=language) != language for own in units[:MOST_UNITS]]
    if len(foreign) >= FEWEST_UNITS and sum(foreign) > FOREIGN_SHARE * len(foreign):
        raise InputError(
            f'Most records do not seem to be in the task\'s language, "{language}". No ε has been '
            'spent. Set privacy.language to the code of theirs, such as "es" for Spanish.'
        )
