"""`backend = "mturk"`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from crowd import Service, Terms
from crowd.mturk.fees import fee, fee_rate
from crowdveil.settings.crowd.every_backend import Backend
from crowdveil.settings.crowd.wage_and_hit_size import Hits


class MTurk(Hits):
    """Amazon's Mechanical Turk, or a service with its interface."""

    name = "mturk"

    countries: list[Annotated[str, Field(pattern="^[A-Z]{2}$")]] = Field(default=[], max_length=30)
    min_approval_rate: int = Field(default=Terms.min_approval_rate, ge=0, le=100)
    min_approved_hits: int = Field(default=Terms.min_approved_hits, ge=0)

    def service(self, run_dir: Path) -> Service:
        return Service.mturk(self.endpoint or "sandbox")

    def recipients(self) -> list[str]:
        operator = f"{self.recipient}, who runs" if self.recipient else "whoever runs"
        return [f"{operator} the Mechanical Turk service at {self._host()}, and its workers"]

    def terms_in_words(self) -> list[str]:
        wanted = {
            f"{self.min_approval_rate}% or more of their work approved": self.min_approval_rate,
            f"{self.min_approved_hits:,} or more HITs approved": self.min_approved_hits,
            f"an address in {', '.join(self.countries)}": self.countries,
        }
        needs = "; ".join(words for words, value in wanted.items() if value) or "none"
        charge = fee(self.terms().reward(self.texts_per_hit), self.votes)
        return [
            *super().terms_in_words(),
            f"Fee: ${charge} on top of that ({fee_rate(self.votes):.0%}, and at least a cent).",
            f"Qualifications: {needs}.",
        ]


def as_hits(backend: Backend, table: Mapping[str, Any]) -> Hits:
    """A backend without HITs is shown as MTurk would show it, on the terms that `table` gives."""
    if isinstance(backend, Hits):
        return backend
    return MTurk.model_validate(MTurk.own_keys(table) | {"controls": None, "backend": "mturk"})
