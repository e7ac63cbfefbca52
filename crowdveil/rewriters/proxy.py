"""`rewriter = "proxy"`."""

from crowdveil.rewriters.privacy_table import Draw, Material
from crowdveil.rewriters.synthetic_and_proxy_base import WrittenPool
from dprewrite import Guarantee

_INDEPENDENT = Guarantee(0, 0, model="central", relation="add_remove")


class ProxyRewriter(WrittenPool):
    """Shows public texts, or texts written from the task. Nothing published depends on a record."""

    name = "proxy"
    shows = "public texts or texts written from the task alone, as the earlier votes steered"
    spends_epsilon = False
    reads_records = False

    def guarantee(self, *, has_public: bool, by_person: bool) -> Guarantee:
        return _INDEPENDENT

    def draw(self, material: Material) -> Draw:
        """Beside public texts, it writes only if a writer is named."""
        if material.public and self.writer is None:
            return Draw(_INDEPENDENT, pool=material.public)
        return Draw(
            _INDEPENDENT, pool=material.public, source=self._unlearnt(material.task).to_json()
        )
