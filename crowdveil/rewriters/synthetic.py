"""`rewriter = "synthetic"`."""

import logging
import math

from crowdveil.rewriters.privacy_table import Draw, Material
from crowdveil.rewriters.record_and_pool_bases import Order
from crowdveil.rewriters.synthetic_and_proxy_base import WrittenPool
from dprewrite import Guarantee
from dprewrite.guarantees import Unit

logger = logging.getLogger(__name__)

FEW_WORDS = 20


class SyntheticRewriter(WrittenPool):
    """Shows texts that are written from the task and from noised counts of the corpus's words."""

    name = "synthetic"
    shows = "texts made from the task and noised statistics of the corpus, and any public texts"

    def guarantee(self, *, has_public: bool, by_person: bool) -> Guarantee:
        unit = _unit(by_person)
        return Guarantee(self.spend, self.delta, model="central", relation="add_remove", unit=unit)

    def exact_guarantee(self, *, has_public: bool, by_person: bool) -> Guarantee:
        from dprewrite.synthetic.learning.histogram import histogram_guarantee

        return histogram_guarantee(self.spend, self.delta, unit=_unit(by_person))

    def expected_word_limit(self, units: str) -> str:
        from dprewrite.synthetic.learning.epsilon_split import exposure

        return exposure(self.spend, self.delta).in_words(units)

    @classmethod
    def word_limit(cls, source: str, units: str) -> str | None:
        from dprewrite.synthetic.keywords import Keywords

        exposure = Keywords.from_json(source).exposure
        return exposure.in_words(units) if exposure else None

    def draw(self, material: Material) -> Draw:
        from dprewrite.synthetic import KeywordLearner

        self._try_the_writer(material)
        learner = KeywordLearner(
            material.task,
            epsilon=self.spend,
            delta=self.delta,
            unit=_unit(material.persons is not None),
            language=self.language,
            seed=self.seed,
        )
        keywords = learner.learn(material.texts, persons=material.persons)
        return Draw(learner.guarantee, pool=material.public, source=keywords.to_json())

    def write(self, source: str, order: Order) -> list[str]:
        if not order.round and (count := len(self.learnt_words(source))) < FEW_WORDS:
            logger.warning(
                "Only %d words stood out from the noise, so the texts come mostly from the task. "
                'With so few records, the rewriter "proxy" does as well and spends no ε.',
                count,
            )
        return super().write(source, order)

    def _try_the_writer(self, material: Material) -> None:
        """So that a fault in it shows before any ε is spent."""
        from dprewrite.synthetic.briefs_and_pool.pool import SPARE
        from dprewrite.synthetic.writers import default_writer

        writer = self._named_writer(material.folder) or default_writer(
            self._unlearnt(material.task)
        )
        writer.check(material.task, math.ceil(SPARE * (material.max_texts or 0)))


def _unit(by_person: bool) -> Unit:
    return "person" if by_person else "record"
