"""The `[crowd]` table: who labels, how often, and for how much."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from flows.settings.base import ProjectPath, Table

_PAID = ("market", "mturk")
_ONLY_FOR = {
    "format": ("files",),
    "endpoint": _PAID,
    "max_spend": _PAID,
    "key_file": ("market",),
    "countries": ("mturk",),
    "min_approval_rate": ("mturk",),
    "min_approved_hits": ("mturk",),
}
"""Keys that promise something, which another backend would silently fail to keep."""


class CrowdSettings(Table):
    backend: Literal["simulated", "files", "market", "mturk"] = "files"
    votes: int = Field(default=5, ge=1, le=1000)
    max_votes: int | None = Field(default=None, ge=1, le=1000)
    max_texts: int | None = Field(default=None, ge=1)
    controls: ProjectPath | None = None
    reader: ProjectPath | None = None
    format: Literal["csv", "label-studio", "mturk-csv"] = "csv"

    endpoint: str | None = None
    key_file: ProjectPath | None = None
    wage: float = Field(default=15.0, ge=0)
    seconds_per_text: float = Field(default=10.0, gt=0, le=3600)
    texts_per_hit: int = Field(default=10, ge=1, le=100)
    max_spend: float | None = Field(default=None, ge=0)
    lifetime_days: float = Field(default=7.0, ge=0.001, le=100)
    countries: list[Annotated[str, Field(pattern="^[A-Z]{2}$")]] = Field(default=[], max_length=30)
    min_approval_rate: int = Field(default=95, ge=0, le=100)
    min_approved_hits: int = Field(default=100, ge=0)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.max_votes is not None and self.max_votes < self.votes:
            raise ValueError(f"max_votes must be at least votes ({self.votes})")
        for key, backends in _ONLY_FOR.items():
            default = type(self).model_fields[key].default
            if getattr(self, key) != default and self.backend not in (*backends, "simulated"):
                raise ValueError(f"{key} needs backend = {' or '.join(map(repr, backends))}")
        return self
