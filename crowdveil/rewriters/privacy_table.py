"""The `[privacy]` table, and what the engine asks of the rewriter that it names."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from corpus import Encoder
from crowd import Task
from crowdveil.settings_base import Choice, ProjectPath
from crowdveil.shards import Executor
from dprewrite import Guarantee

Preset = Literal["off", "paper", "fast", "default", "strict"]
Epsilon = Annotated[float, Field(gt=0)]
Delta = Annotated[float, Field(gt=0, lt=1)]


@dataclass(frozen=True, repr=False)
class Material:
    """What a rewriter draws from."""

    texts: Sequence[str]
    """The private texts, after PII removal. There are none for a rewriter that reads no records."""
    persons: Sequence[str] | None
    """Whose each text is, if the person is the unit of privacy."""
    to_rewrite: Sequence[int]
    """The rows of `texts` to make rewrites of: all, or a random sample within `max_texts`."""
    task: Task
    public: Sequence[str]
    max_texts: int | None
    encoder: Encoder
    remove_pii: Callable[[Sequence[str]], list[str]]
    executor: Executor | None
    folder: Path
    """The run folder."""


@dataclass(frozen=True, repr=False)
class Draw:
    """A rewriter's output: texts that stand for one record each, or a pool that stands for none."""

    guarantee: Guarantee | None
    """The mechanism's own account of what it cost. This is what the ledger is charged."""
    rewrites: Sequence[Sequence[str]] = field(default_factory=list)
    """The versions of each text that `Material.to_rewrite` names."""
    pool: Sequence[str] = field(default_factory=list)
    source: str | None = None
    """What `PoolRewriter.write` adds texts to the pool from. The guarantee must cover all of it."""


class Rewriter(Choice):
    """A way to make texts that may be shown: its guarantee, its needs and its own settings.

    A subclass adds its own keys as fields, and implements `guarantee` and `draw`. The built-in ones
    start from `record_and_pool_bases.py`.
    """

    KEY = "rewriter"
    KINDS: ClassVar[dict[str, Any]] = {}

    shows: ClassVar[str] = "rewritten texts"
    """What workers see, as the report puts it after "Workers were sent 100 texts:"."""
    spends_epsilon: ClassVar[bool] = True
    pooled: ClassVar[bool] = False
    """Whether its texts stand for no one record, so that every label comes from transfer."""
    reads_records: ClassVar[bool] = True
    needs_public: ClassVar[bool] = False
    pools_public: ClassVar[bool] = False
    """Whether its pool holds the texts of `data.public`, and so follows changes to that file."""
    protects_persons: ClassVar[bool] = False
    """Whether it can protect all of a person's records as one."""
    usual_epsilons: ClassVar[tuple[float, ...]] = (1, 2, 4, 8)
    """The values that a sweep tries unless it is told others."""

    rewriter: str
    pii: Preset = "default"
    epsilon: Epsilon | None = None
    delta: Delta = 1e-6
    budget: Annotated[float, Field(gt=0, allow_inf_nan=True)] | None = None
    delta_budget: Delta | None = None
    ledger: ProjectPath | None = None
    seed: Annotated[int, Field(ge=0, lt=2**32)] | None = None

    @abstractmethod
    def guarantee(self, *, has_public: bool, by_person: bool) -> Guarantee | None:
        """What a release will cost, to refuse one before any time is spent on it.

        None means that the texts are shown with no guarantee. A central guarantee covers the
        whole corpus in one release, and later records get none of their own.
        """

    def exact_guarantee(self, *, has_public: bool, by_person: bool) -> Guarantee | None:
        """The guarantee with its μ, if the noise is Gaussian, as the draw will state it.

        The budget is checked with this. It is apart from `guarantee` since it takes seconds.
        """
        return self.guarantee(has_public=has_public, by_person=by_person)

    @abstractmethod
    def draw(self, material: Material) -> Draw:
        """Make the texts. The engine stores and charges them before anyone sees them."""

    def recipient(self) -> str | None:
        """Whoever outside this machine is sent a draw's source, as the report names them."""
        return None

    def expected_word_limit(self, units: str) -> str:
        """For a central guarantee: how few `units`, such as "records", can give a word away."""
        return f"A word that only a handful of {units} share can appear in the texts."

    def fixed_by_a_draw(self, *, has_public: bool) -> dict[str, Any]:
        """The settings, by dotted key, that cannot change once a draw has been paid for."""
        return {f"privacy.{key}": getattr(self, key) for key in ("epsilon", "delta", "pii")}

    def shareable(self) -> dict[str, Any]:
        """Its own settings that a report may show: none that names a file or a listed word."""
        return {}

    def why_unreleasable(self) -> str | None:
        """The remedy, if these settings give noise that must never reach a person."""
        if self.seed is not None:
            return "seeded noise protects nobody; remove privacy.seed, or simulate the crowd"
        return None

    @property
    def spend(self) -> float:
        """The ε of one release."""
        return self.epsilon or 0.0

    @model_validator(mode="after")
    def _has_epsilon_if_it_spends(self) -> Self:
        rewriter = f'rewriter "{self.rewriter}"'
        if self.spends_epsilon and self.epsilon is None:
            raise ValueError(f"{rewriter} needs epsilon; add one, such as epsilon = 3")
        if not self.spends_epsilon and self.epsilon is not None:
            raise ValueError(f"{rewriter} adds no noise, so epsilon would mean nothing; remove it")
        return self
