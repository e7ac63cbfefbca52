"""`backend = "market"` and `backend = "mturk"`, which both publish HITs."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from crowd import Batch, MTurkBackend, Service, Task, Terms
from crowdveil import layout
from crowdveil.backends.base import Backend, Workplace
from crowdveil.table import ProjectPath


class Hits(Backend):
    """What the two have in common: the terms of the work."""

    harmless_keys = frozenset({"wage", "seconds_per_text", "texts_per_hit", "lifetime_days"})

    endpoint: str | None = None
    wage: float = Field(default=15.0, ge=0)
    seconds_per_text: float = Field(default=10.0, gt=0, le=3600)
    texts_per_hit: int = Field(default=10, ge=1, le=100)
    max_spend: float | None = Field(default=None, ge=0)
    lifetime_days: float = Field(default=7.0, ge=0.001, le=100)

    @abstractmethod
    def service(self, run_dir: Path) -> Service: ...

    def terms(self) -> Terms:
        given = self.model_dump(include={field.name for field in fields(Terms)})
        given["countries"] = tuple(given.get("countries", ()))
        return Terms(**given)

    def open(self, place: Workplace) -> MTurkBackend:
        return MTurkBackend(
            place.task,
            self.service(place.run_dir),
            journal=place.journal,
            terms=self.terms(),
            confirmed=place.confirmed,
        )


class Market(Hits):
    """The site that `crowdveil market` serves."""

    name = "market"

    key_file: ProjectPath | None = None

    def service(self, run_dir: Path) -> Service:
        key_file = self.key_file or run_dir.parent / "market" / "key"
        return Service.market(self.endpoint, key_file=key_file)

    def next_step(self, run_dir: Path, batch: str) -> str:
        return f"send workers the market's invitation link, and {super().next_step(run_dir, batch)}"


class MTurk(Hits):
    """Amazon's Mechanical Turk, or a service with its interface."""

    name = "mturk"

    countries: list[Annotated[str, Field(pattern="^[A-Z]{2}$")]] = Field(default=[], max_length=30)
    min_approval_rate: int = Field(default=95, ge=0, le=100)
    min_approved_hits: int = Field(default=100, ge=0)

    def service(self, run_dir: Path) -> Service:
        return Service.mturk(self.endpoint or "sandbox")


def dry_run(
    backend: Backend, table: Mapping[str, Any], task: Task, batches: Sequence[Batch], run_dir: Path
) -> Path:
    """Check the HITs that these batches make and write their pages; returns the page listing them.

    A backend without HITs is shown as MTurk would show it, on the terms that its `table` gives.
    """
    if not isinstance(backend, Hits):
        backend = MTurk.model_validate(MTurk.own_keys(table) | {"controls": None})
    folder = run_dir / layout.DRY_RUN
    return backend.open(Workplace(task, run_dir, folder / "unused.sqlite")).dry_run(batches, folder)
