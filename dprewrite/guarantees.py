"""What a release costs: guarantees, how they add up, and what they mean in plain words."""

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

# Past the first, the bound on an observer's odds passes 22,000; past the second, 485 million.
WEAK_EPSILON = 10.0
MEANINGLESS_EPSILON = 20.0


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
    parts = [part for part in guarantees if not _is_independent(part)] or list(guarantees[:1])
    if len({part.unit for part in parts}) > 1:
        parts = [for_one_record(part) for part in parts]
    if len({part.relation for part in parts}) > 1:
        parts = [as_replace(part) for part in parts]
    return parts


def _is_independent(guarantee: Guarantee) -> bool:
    """Whether the release does not depend on the corpus at all, not even on its size."""
    return guarantee.relation == "add_remove" and guarantee.epsilon == guarantee.delta == 0


@dataclass(frozen=True)
class Explanation:
    """A guarantee for a reader who is no specialist. Every string is whole sentences."""

    statement: str
    not_covered: tuple[str, ...]
    warnings: tuple[str, ...]
    chief_limits: tuple[str, ...] = ()
    """The part of `not_covered` that bears on what can be learnt about a person."""


def explain(
    guarantee: Guarantee, *, records: int | None = None, word_limit: str | None = None
) -> Explanation:
    """Say what `guarantee` promises, what it does not, and whether it is too weak to rely on.

    `records` is the size of the corpus in the guarantee's unit. It is used to judge δ and never
    appears in the result, though the presence of that warning does depend on it. `word_limit`
    says how few units can give a word away, if the mechanism has worked that out.
    """
    chief = _chief_limits(guarantee, word_limit)
    limits = (*chief, *_other_limits(guarantee))
    return Explanation(_statement(guarantee), limits, _warnings(guarantee, records), chief)


def _statement(guarantee: Guarantee) -> str:
    epsilon, delta, unit = guarantee.epsilon, guarantee.delta, guarantee.unit
    if _is_independent(guarantee):
        return "Nothing published depends on a private record, given the settings (ε = 0, δ = 0)."
    change = {
        ("replace", "record"): "one record's text is replaced by any other",
        ("replace", "person"): "all of one person's texts are replaced by any others",
        ("add_remove", "record"): "one record is added or removed",
        ("add_remove", "person"): "one person is added or removed, with all their records",
    }[guarantee.relation, unit]
    source = {
        "local": "Each published text is drawn from one record alone.",
        "central": "What is published draws on the whole corpus, which only this machine sees.",
    }[guarantee.model]
    factor = f"{math.exp(epsilon):,.2f}".removesuffix(".00") if epsilon <= 20 else f"e^{epsilon:g}"
    slack = f", plus a probability of {delta:.3g}" if delta else ""
    return (
        f"{guarantee.model.capitalize()} differential privacy for each {unit}, with "
        f"ε = {epsilon:,.10g} and δ = {delta:.3g}. {source} If {change}, the chance of any outcome "
        f"changes by a factor of at most {factor}{slack}. {whole_person(guarantee)}"
    ).rstrip()


def whole_person(guarantee: Guarantee) -> str:
    """What a guarantee by person means for one record; nothing for any other guarantee."""
    if (guarantee.unit, guarantee.relation) != ("person", "add_remove"):
        return ""
    record = for_one_record(guarantee)
    return (
        "The unit is a whole person. One more record of someone who is already in the data, or an "
        "edit to one, replaces that person, and can cost up to "
        f"ε = {record.epsilon:,.10g} and δ = {record.delta:.3g}."
    )


def _chief_limits(guarantee: Guarantee, word_limit: str | None) -> tuple[str, ...]:
    if _is_independent(guarantee):
        return ()
    limits = [
        "A person or a secret that appears in several records is protected less: ε is multiplied "
        "by the number of those records."
        if guarantee.unit == "record"
        else "What other people's records say about a person is not protected.",
        "What is true of many records is meant to show through, and is not hidden.",
    ]
    if guarantee.model == "central":
        limits.append(
            word_limit
            or f"A word that only a handful of {guarantee.unit}s share can appear in the texts."
        )
    return tuple(limits)


def _other_limits(guarantee: Guarantee) -> tuple[str, ...]:
    limits = []
    if guarantee.relation == "replace":
        limits.append("The number of records, and when they arrive or change, are not hidden.")
        limits.append(
            "A record is held back if it was edited, or has the very text of an earlier record "
            "that has left the data or is in another corpus. That a record was held back is not "
            "hidden."
        )
    if not _is_independent(guarantee):
        limits.append(
            "A job can refuse to start because of its records, as when they are too few or seem "
            "to name persons. That it did or did not start is not hidden."
        )
    return (
        *limits,
        "The settings are not hidden, nor how long the job takes over its steps. Both can suggest "
        "roughly how many records there are: few call for ε = 0, and very many for a small δ.",
        "Public text, the question and the instructions are published as they are.",
        "Whatever the owner made by reading the records is not covered, such as a question, a "
        "list of words to hide, or a model that finds them.",
        "The labels, the run folder and the owner's report are as private as the records.",
        "Releases made without this privacy ledger are not counted. Whether the ledger took the "
        "records for those of an earlier job is not hidden.",
    )


def _warnings(guarantee: Guarantee, records: int | None) -> tuple[str, ...]:
    epsilon, delta, unit = guarantee.epsilon, guarantee.delta, guarantee.unit
    warnings = []
    if not guarantee.releasable:
        warnings.append(
            "This guarantee does not hold: the noise was seeded or came from an unproved formula. "
            "The output is for simulation only, and must not be shown to anyone."
        )
    if epsilon > MEANINGLESS_EPSILON:
        warnings.append(
            f"ε = {epsilon:,.10g} is too large to mean anything: it allows an observer to become "
            f"all but certain of what a {unit}'s text says. Treat the published texts as "
            f"sensitive, or use an ε of {WEAK_EPSILON:g} or less."
        )
    elif epsilon > WEAK_EPSILON:
        warnings.append(
            f"ε = {epsilon:.10g} is weak: it allows an observer's odds to move by a factor of "
            f"{math.exp(epsilon):,.0f}. Prefer an ε of {WEAK_EPSILON:g} or less."
        )
    if delta >= 0.01:
        warnings.append(
            f"δ = {delta:.3g} is too large to mean anything: it is the chance that a {unit} gets "
            "no protection at all."
        )
    elif records is not None and delta * records > 0.1:
        warnings.append(
            f"δ = {delta:.3g} is large for this corpus: it would allow a release that exposes "
            f"each {unit} outright with that probability. Keep δ under a tenth of 1 / (the number "
            f"of {unit}s)."
        )
    return tuple(warnings)
