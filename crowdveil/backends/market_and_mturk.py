"""`backend = "market"` and `backend = "mturk"`, which both publish HITs."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import Field

from crowd import MTurkBackend, Service, Terms
from crowd.market_and_mturk.terms import fee, fee_rate
from crowdveil.backends.base import Backend, Workplace
from crowdveil.settings_base import ProjectPath


class Hits(Backend):
    """What the two have in common: the terms of the work."""

    harmless_keys = frozenset({"wage", "seconds_per_text", "texts_per_hit", "lifetime_days"})

    endpoint: str | None = None
    wage: float = Field(default=Terms.wage, ge=0)
    seconds_per_text: float = Field(default=Terms.seconds_per_text, gt=0, le=3600)
    texts_per_hit: int = Field(default=Terms.texts_per_hit, ge=1, le=100)
    max_spend: float | None = Field(default=None, ge=0)
    lifetime_days: float = Field(default=Terms.lifetime_days, ge=0.001, le=100)

    @abstractmethod
    def service(self, run_dir: Path) -> Service: ...

    @property
    def spending_cap(self) -> float | None:
        return self.max_spend

    def terms(self) -> Terms:
        given = self.model_dump(include={field.name for field in fields(Terms)})
        given["countries"] = tuple(given.get("countries", ()))
        return Terms(**given)

    def terms_in_words(self) -> list[str]:
        texts = self.texts_per_hit
        return [
            f"Endpoint: {self.service(Path()).url}",
            f"Pay: ${self.terms().reward(texts)} for {texts} texts, which is ${self.wage:g} an "
            f"hour at {self.seconds_per_text:g} seconds a text.",
        ]

    def open(self, place: Workplace) -> MTurkBackend:
        return MTurkBackend(
            place.task,
            self.service(place.run_dir),
            journal=place.journal,
            terms=self.terms(),
            confirmed=place.confirmed,
            spent_before=place.spent_on("people"),
        )

    def _host(self) -> str:
        return urlsplit(self.service(Path()).url).netloc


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
