"""`rewriter = "proxy"`."""

from corpus import InputError
from crowdveil.rewriters.base import Draw, Material, Rewriter
from dprewrite import Guarantee

_INDEPENDENT = Guarantee(0, 0, model="central", relation="add_remove")


class ProxyRewriter(Rewriter):
    """Shows public texts alone, so nothing that is published depends on a record."""

    name = "proxy"
    shows = "public texts, chosen by the votes of earlier rounds"
    spends_epsilon = False
    pooled = True
    reads_records = False
    needs_public = True
    protects_persons = True

    def guarantee(self, *, has_public: bool, by_person: bool) -> Guarantee:
        return _INDEPENDENT

    def draw(self, material: Material) -> Draw:
        if not material.public:
            raise InputError("data.public has no text to show. Add some.")
        return Draw(_INDEPENDENT, pool=material.public)
