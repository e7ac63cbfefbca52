"""`rewriter = "none"`."""

from crowdveil.rewriters.privacy_table import Draw, Material
from crowdveil.rewriters.record_and_pool_bases import RecordRewriter


class NoRewriter(RecordRewriter):
    """Shows each record after PII removal, with no guarantee."""

    name = "none"
    shows = "the records themselves"
    spends_epsilon = False

    def guarantee(self, *, has_public: bool, by_person: bool) -> None:
        return None

    def draw(self, material: Material) -> Draw:
        return Draw(None, [[material.texts[row]] for row in material.to_rewrite])
