"""The keys that `market` and `mturk` share: the wage, the size of a HIT, and the cap."""

from abc import abstractmethod
from dataclasses import fields
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import Field

from crowd import MTurkBackend, Service, Terms
from crowdveil.settings.crowd.every_backend import Backend, Workplace


class Hits(Backend):
    """A backend that publishes HITs, and pays for them."""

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
