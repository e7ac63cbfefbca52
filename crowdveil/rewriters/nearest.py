"""`rewriter = "nearest"`."""

from typing import Any

from crowdveil.rewriters.base import Draw, Material, Rewriter, Versions
from dprewrite import Guarantee, Nearest


class NearestRewriter(Rewriter):
    """Shows, for each record, a public text that is likely to be near it."""

    name = "nearest"
    shows = "public texts, each drawn at random with a bias towards one record"
    needs_public = True

    versions: Versions = 1

    def guarantee(self, *, has_public: bool, by_person: bool) -> Guarantee:
        return Guarantee(self.spend, 0, model="local", relation="replace")

    def draw(self, material: Material) -> Draw:
        nearest = Nearest(
            material.public,
            epsilon=self.spend,
            versions=self.versions,
            encoder=material.encoder,
            seed=self.seed,
        )
        rewrites = nearest.rewrite([material.texts[row] for row in material.to_rewrite])
        return Draw(nearest.guarantee, rewrites)

    def fixed_by_a_draw(self, *, has_public: bool) -> dict[str, Any]:
        return super().fixed_by_a_draw(has_public=has_public) | {"privacy.versions": self.versions}

    def shareable(self) -> dict[str, Any]:
        return {"versions": self.versions}
