"""The optional `[sweep]` table: the values that `crowdveil sweep` tries. A run ignores it."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field

from aggregation.methods.method_names import check_method
from crowdveil.rewriters.privacy_table import Epsilon, Preset, Rewriter
from crowdveil.settings_base import ProjectPath, SettingsTable, one_of

T = TypeVar("T")
Control = Literal["constant", "zero-shot", "random-public"]


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _by_rewriter(value: Any) -> Any:
    spending = [name for name, kind in Rewriter.KINDS.items() if kind.spends_epsilon]
    if not isinstance(value, dict):
        return dict.fromkeys(spending, value)
    if not value.keys() <= set(spending):
        raise ValueError(f"should be {one_of(spending)}")
    return value


def _known_rewriter(name: str) -> str:
    return Rewriter.kind(name).name


Values = Annotated[list[T], Field(min_length=1), BeforeValidator(_as_list)]
"""One value, or a list of them."""

Epsilons = Annotated[dict[str, Values[Epsilon]], BeforeValidator(_by_rewriter)]
"""The same values for every rewriter, or a table with values for each."""


class SweepSettings(SettingsTable):
    """An axis that is left out has the project's own value, and ε a few usual ones."""

    rewriter: Values[Annotated[str, AfterValidator(_known_rewriter)]] | None = None
    epsilon: Epsilons = Field(default_factory=dict)
    pii: Values[Preset] | None = None
    versions: Values[int] | None = None
    votes: Values[int] | None = None
    method: Values[Annotated[str, AfterValidator(check_method)]] | None = None
    seeds: int = Field(default=3, ge=1, le=100)
    f1: float = Field(default=0.9, gt=0, le=1)
    controls: list[Control] | None = None
    labelled: ProjectPath | None = None
