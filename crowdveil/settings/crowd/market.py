"""`backend = "market"`."""

from pathlib import Path

from crowd import Service
from crowdveil.settings.crowd.wage_and_hit_size import Hits
from crowdveil.settings_base import ProjectPath


class Market(Hits):
    """The site that `crowdveil market` serves."""

    name = "market"

    key_file: ProjectPath | None = None

    def service(self, run_dir: Path) -> Service:
        key_file = self.key_file or run_dir.parent / "market" / "key"
        return Service.market(self.endpoint, key_file=key_file)

    def recipients(self) -> list[str]:
        people = f"{self.recipient}, through" if self.recipient else "the people invited to"
        return [f"{people} the owner's labelling site at {self._host()}"]

    def terms_in_words(self) -> list[str]:
        return [
            *super().terms_in_words(),
            "Fee: none. The market pays nobody, so the pay is yours to settle.",
            "Qualifications: none. Whoever has an invitation link may work.",
        ]

    def next_step(self, run_dir: Path, batch: str) -> str:
        return f"send workers the market's invitation link, and {super().next_step(run_dir, batch)}"
