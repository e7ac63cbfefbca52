"""What a release costs: guarantees, and how a fixed list of them adds up."""

import math
import sys
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from numbers import Real
from typing import Literal, get_args

from corpus.errors import InputError

Model = Literal["local", "central"]
Relation = Literal["replace", "add_remove"]
Unit = Literal["record", "person"]


@dataclass(frozen=True)
class Guarantee:
    """(ε, δ)-differential privacy of one whole release, its versions and training included.

    `relation` says which corpora count as neighbours, and `unit` what they differ by. A δ of 1
    promises nothing. `releasable` is false when the noise came from a seed or from an unproved
    formula: such output is for simulations, and must never reach a person.

    A release whose noise is all Gaussian also states `mu`, so that it can be composed exactly: it
    is μ-GDP (Dong, Roth and Su 2022), except that with a chance of `threshold_delta` it shows a key
    that only the added unit holds.
    """

    epsilon: float
    delta: float
    _: KW_ONLY
    model: Model
    relation: Relation
    unit: Unit = "record"
    releasable: bool = True
    mu: float | None = None
    threshold_delta: float = 0.0

    def __post_init__(self) -> None:
        if not (is_number(self.epsilon) and self.epsilon >= 0):
            raise InputError(f"epsilon must be a finite number, 0 or more; got {self.epsilon!r}.")
        if not (is_number(self.delta) and 0 <= self.delta <= 1):
            raise InputError(f"delta must be a number from 0 to 1; got {self.delta!r}.")
        check_choice("model", self.model, get_args(Model))
        check_choice("relation", self.relation, get_args(Relation))
        check_choice("unit", self.unit, get_args(Unit))
        if not isinstance(self.releasable, bool):
            raise InputError(f"releasable must be True or False; got {self.releasable!r}.")
        if self.mu is not None and not (is_number(self.mu) and self.mu > 0):
            raise InputError(f"mu must be a finite number above 0, or None; got {self.mu!r}.")
        if not (is_number(self.threshold_delta) and 0 <= self.threshold_delta <= self.delta):
            raise InputError(
                f"threshold_delta must be from 0 to delta; got {self.threshold_delta!r}."
            )
        if self.mu and self.threshold_delta == self.delta:
            raise InputError("A Gaussian release needs a delta above its threshold_delta.")
        object.__setattr__(self, "epsilon", float(self.epsilon))
        object.__setattr__(self, "delta", float(self.delta))


def is_number(value: object) -> bool:
    """Whether this is a real number that a float can hold, and not a Boolean."""
    if isinstance(value, bool) or not isinstance(value, Real):
        return False
    return bool(abs(value) <= sys.float_info.max)  # type: ignore[operator]


def check_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}; got {value!r}.")


def as_replace(guarantee: Guarantee) -> Guarantee:
    """The same release under the replace relation.

    A replacement is a removal and an addition, so (ε, δ) becomes (2ε, (1 + e^ε)δ), by group
    privacy (Dwork and Roth 2014, section 2.3), and μ becomes 2μ.
    """
    if guarantee.relation == "replace":
        return guarantee
    delta = 0.0
    if guarantee.delta > 0:
        delta = math.exp(min(0.0, math.log(guarantee.delta) + _log_group_factor(guarantee.epsilon)))
    doubled = replace(guarantee, relation="replace", mu=guarantee.mu and 2 * guarantee.mu)
    return _bounded(doubled, 2 * guarantee.epsilon, delta)


def for_one_record(guarantee: Guarantee) -> Guarantee:
    """What the release promises to a single record, whatever its own unit.

    A corpus with one more record of a person who is already there is no add/remove neighbour: that
    person has been replaced by one with other texts. The same goes for one record fewer, or one
    edited. So a person's guarantee passes to a record only after `as_replace`.
    """
    if guarantee.unit == "record":
        return guarantee
    return replace(as_replace(guarantee), unit="record")


def add_remove_budget(epsilon: float, delta: float) -> tuple[float, float]:
    """The add/remove (ε, δ) that `as_replace` turns into this replace (ε, δ)."""
    return epsilon / 2, delta * math.exp(-_log_group_factor(epsilon / 2))


def _log_group_factor(epsilon: float) -> float:
    """ln(1 + e^ε), without forming e^ε."""
    return epsilon + math.log1p(math.exp(-epsilon))


def _bounded(like: Guarantee, epsilon: float, delta: float) -> Guarantee:
    if math.isinf(epsilon):
        epsilon, delta = sys.float_info.max, 1.0
    return replace(like, epsilon=epsilon, delta=min(delta, 1.0))


def compose(guarantees: Iterable[Guarantee]) -> Guarantee:
    """The guarantee of all these releases together: their ε and δ add up.

    Parts that differ in relation or unit are first converted to the one statement that all of
    them imply, replacing one record. The whole is central if any part is, and releasable only
    if every part is.
    """
    parts = list(guarantees)
    if not parts:
        return Guarantee(0, 0, model="local", relation="replace")
    releasable = all(part.releasable for part in parts)
    parts = comparable(parts)
    whole = replace(
        parts[0],
        model="central" if any(part.model == "central" for part in parts) else "local",
        releasable=releasable,
    )
    if len(parts) > 1:
        whole = replace(whole, mu=None, threshold_delta=0.0)
    return _bounded(whole, sum(part.epsilon for part in parts), sum(part.delta for part in parts))


def comparable(guarantees: Sequence[Guarantee]) -> list[Guarantee]:
    """The guarantees that cost anything, under one unit and relation, so that they can be added."""
    parts = [part for part in guarantees if not is_independent(part)] or list(guarantees[:1])
    if len({part.unit for part in parts}) > 1:
        parts = [for_one_record(part) for part in parts]
    if len({part.relation for part in parts}) > 1:
        parts = [as_replace(part) for part in parts]
    return parts


def is_independent(guarantee: Guarantee) -> bool:
    """Whether the release does not depend on the corpus at all, not even on its size."""
    return guarantee.relation == "add_remove" and guarantee.epsilon == guarantee.delta == 0
