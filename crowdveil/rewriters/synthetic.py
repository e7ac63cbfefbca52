"""`rewriter = "synthetic"`."""

from typing import Literal

from crowdveil.rewriters.base import Draw, Material, Rewriter
from dprewrite import CorpusTooSmallError, Guarantee, Synthesizer
from dprewrite.synthetic.synthesizer import DEFAULT_LANGUAGE_MODEL

POOL_SIZE = 1500


class SyntheticRewriter(Rewriter):
    """Shows sentences that are made from noised statistics of the whole corpus."""

    name = "synthetic"
    shows = "sentences made from noised statistics of the whole corpus"
    pooled = True
    protects_persons = True
    harmless_keys = frozenset({"language_model"})

    language_model: str | Literal[False] = DEFAULT_LANGUAGE_MODEL

    def guarantee(self, *, has_public: bool, by_person: bool) -> Guarantee:
        return Guarantee(
            self.spend,
            self.delta,
            model="central",
            relation="add_remove",
            unit="person" if by_person else "record",
        )

    def draw(self, material: Material) -> Draw:
        self._require_enough(material)
        synthesizer = Synthesizer(
            epsilon=self.spend,
            delta=self.delta,
            unit="record" if material.persons is None else "person",
            size=max(POOL_SIZE, 3 * (material.max_texts or 0)),
            language_model=self.language_model or None,
            seed=self.seed,
        )
        try:
            pool = synthesizer.generate(material.texts, persons=material.persons)
        except CorpusTooSmallError:
            pool = []  # which has been paid for too
        return Draw(synthesizer.guarantee, pool=pool)
