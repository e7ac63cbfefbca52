"""`rewriter = "adept"`."""

from dataclasses import replace
from typing import Any, Literal

from corpus.errors import InputError
from crowdveil import shards
from crowdveil.rewriters.privacy_table import Draw, Material
from crowdveil.rewriters.record_and_pool_bases import NoisyRecordRewriter
from dprewrite import Adept, Guarantee
from dprewrite.noise_scale import gaussian_mu
from pii.entity_types import TYPES

FEWEST_RECORDS = 100


class AdeptRewriter(NoisyRecordRewriter):
    """Shows each record decoded from a noised vector. Without public text it trains by DP-SGD."""

    name = "adept"
    shows = "each decoded from a clipped and noised summary of one record"
    usual_epsilons = (30, 100, 300, 1000)

    noise: Literal["gaussian", "laplace", "textbook"] = "gaussian"

    def guarantee(self, *, has_public: bool, by_person: bool) -> Guarantee:
        return Guarantee(
            self.spend,
            0 if has_public and self.noise == "laplace" else self.delta,
            model="local" if has_public else "central",
            relation="replace",
        )

    def exact_guarantee(self, *, has_public: bool, by_person: bool) -> Guarantee:
        stated = self.guarantee(has_public=has_public, by_person=by_person)
        if has_public and self.noise == "gaussian":
            return replace(stated, mu=gaussian_mu(self.spend, self.delta))
        return stated

    def draw(self, material: Material) -> Draw:
        adept = self._fit(material)
        texts = [material.texts[row] for row in material.to_rewrite]
        if material.executor is None or self.seed is not None:  # a seed needs one stream
            return Draw(adept.guarantee, adept.rewrite(texts))
        rewrites = shards.apply(material.executor, Adept.rewrite, adept, texts)
        return Draw(adept.guarantee, list(rewrites))

    def fixed_by_a_draw(self, *, has_public: bool) -> dict[str, Any]:
        return super().fixed_by_a_draw(has_public=has_public) | {
            "privacy.noise": self.noise,
            "data.public": has_public,
        }

    def shareable(self) -> dict[str, Any]:
        return {"noise": self.noise} | super().shareable()

    def why_unreleasable(self) -> str | None:
        if self.noise == "textbook":
            return "the textbook formula understates ε; remove privacy.noise, or simulate the crowd"
        return super().why_unreleasable()

    def _fit(self, material: Material) -> Adept:
        adept = Adept(
            epsilon=self.spend,
            delta=self.delta,
            versions=self.versions,
            noise=self.noise,
            seed=self.seed,
            encoder=material.encoder if material.public else None,
        )
        if material.public:
            return adept.fit(material.remove_pii(material.public))
        if len(material.texts) < FEWEST_RECORDS:
            raise InputError(
                'Rewriter "adept" has too little to train on: with no public text it learns from '
                f"the records, and needs {FEWEST_RECORDS} at the very least (a few thousand for "
                'good labels). Give it more, or choose "proxy", which reads no record.'
            )
        return adept.fit_private(material.texts, placeholders=[f"<{kind}>" for kind in TYPES])
