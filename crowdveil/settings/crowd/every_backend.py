"""The keys of `[crowd]` that every backend has, and what the engine asks of each."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import Field, model_validator

import crowd
from corpus.records import Record
from crowdveil.settings.crowd.llm_models_and_prices import LLMSettings
from crowdveil.settings_base import Choice, ProjectPath


@dataclass(frozen=True)
class Workplace:
    """What a backend is opened with. None of it is private."""

    task: crowd.Task
    run_dir: Path
    journal: Path
    """The SQLite file in which it may keep tables whose names start with `crowd_`."""
    examples: Callable[[], Sequence[Record]] = tuple
    """Gives the labelled public texts from which simulated workers learn, if there are any."""
    seed: int = 0
    confirmed: bool = False
    """Whether the user has agreed to spend real money."""
    earlier_costs: Mapping[str, str] = field(default_factory=dict)
    """The dollars for "people" and for "models" before `--ask-again` cleared the journal."""
    encoding: str | None = None
    """Of the owner's files that are not Unicode."""
    renamed: Callable[[str], str | None] = lambda answer: None
    """Gives today's answer for one in earlier labels, if there is a single one."""

    def spent_on(self, payee: str) -> Decimal:
        return Decimal(self.earlier_costs.get(payee, 0))


class Backend(Choice):
    """A way to reach workers: where the texts go, who votes, and its own settings.

    A subclass adds its own keys as fields, and implements `open`.
    """

    KEY = "backend"
    KINDS: ClassVar[dict[str, Any]] = {}

    leaves_machine: ClassVar[bool] = True
    """Whether anyone but the owner can see the texts. If so, every release is charged."""
    simulated: ClassVar[bool] = False
    """Whether a simulation casts the votes. If so, every result says so."""
    models_only: ClassVar[bool] = False
    """Whether language models cast every vote."""
    after_cancel: ClassVar[str] = ""
    """What the owner should know of work that `cancel` cannot take back."""

    backend: str = "files"
    votes: int = Field(default=5, ge=1, le=1000)
    max_votes: int | None = Field(default=None, ge=1, le=1000)
    max_texts: int | None = Field(default=None, ge=1)
    recipient: str | None = Field(default=None, pattern=r"\S", max_length=200)
    controls: ProjectPath | None = None
    llm: LLMSettings | None = None

    @abstractmethod
    def open(self, place: Workplace) -> crowd.Backend:
        """The connection to the workers. It takes no credentials and no network until used."""

    def connect(self, place: Workplace) -> crowd.Backend:
        """The workers of `open`, and with them any models that vote beside them."""
        workers = self.open(place)
        if self.beside is None:
            return workers
        models = self.beside.open(place.task, place.journal, place.spent_on("models"))
        return crowd.PanelBackend(workers, models)

    @property
    def beside(self) -> LLMSettings | None:
        """The models that add their votes to the workers'. A rehearsal sends them nothing."""
        return self.llm if self.leaves_machine and not self.models_only else None

    @property
    def spending_cap(self) -> float | None:
        """The most that its own workers may cost over the whole job, in dollars."""
        return None

    def recipients(self) -> list[str]:
        """Who receives the texts, as phrases for the disclosure statement. Name no file or key."""
        return [self.recipient or f"the workers of the {self.backend} backend"]

    def unnamed_recipients(self) -> set[str]:
        """The phrases that stand for the workers in a batch that went with no `recipient`."""
        unnamed = self.model_copy(update={"recipient": None})
        named = self.model_copy(update={"recipient": "someone"})
        return {*unnamed.recipients(), *Backend.recipients(unnamed)} - set(named.recipients())

    def terms_in_words(self) -> list[str]:
        """Sentences for a preview: where the work goes, who may take it, and at what price."""
        return []

    def votes_digest(self, run_dir: Path) -> str | None:
        """A value that changes whenever there may be new votes; None if only asking can tell."""
        return None

    def fixed_by_publishing(self) -> dict[str, Any]:
        """The settings, by dotted key, that cannot change once a batch has been published."""
        return {"crowd.backend": self.backend}

    def next_step(self, run_dir: Path, batch: str) -> str:
        """What the owner is to do while the job waits for the votes on this batch."""
        return "run again later, or with --wait"

    @model_validator(mode="after")
    def _has_room_for_its_votes(self) -> Self:
        if self.max_votes is not None and self.max_votes < self.votes:
            raise ValueError(f"max_votes must be at least votes ({self.votes})")
        return self

    @model_validator(mode="after")
    def _charges_what_models_see(self) -> Self:
        if self.llm is not None and not (self.leaves_machine or self.stands_in):
            raise ValueError(f'backend "{self.backend}" sends nothing out; remove [crowd.llm]')
        return self
