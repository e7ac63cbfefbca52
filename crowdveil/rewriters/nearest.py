"""`rewriter = "nearest"`."""

from crowdveil.rewriters.privacy_table import Draw, Material
from crowdveil.rewriters.record_and_pool_bases import NoisyRecordRewriter
from dprewrite import Guarantee
from dprewrite.nearest import Nearest


class NearestRewriter(NoisyRecordRewriter):
    """Shows, for each record, a public text that is likely to be near it."""

    name = "nearest"
    shows = "public texts, each drawn at random with a bias towards one record"
    needs_public = True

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
