"""What a history of releases has spent, and whether one more fits the budget."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from decimal import ROUND_CEILING, Context

from dprewrite import Guarantee
from dprewrite.composition import is_within, lifetime
from dprewrite.guarantees import Relation, Unit, for_one_record

History = tuple[Guarantee | None, ...]
"""The releases that a record or person was in, in order. None is one that has no guarantee."""


@dataclass(frozen=True)
class Budget:
    """The most that a record or person may ever spend. An infinite ε sets no limit at all."""

    epsilon: float
    delta: float


@dataclass(frozen=True)
class Spend:
    """The smallest budget that would cover the releases of every one of some records.

    ε is infinite, and δ is 1, where no guarantee covers them all.
    """

    epsilon: float = 0.0
    delta: float = 0.0
    relation: Relation | None = field(default=None, compare=False)
    """None if it is not the same for all the records, or if there was no release."""
    unit: Unit = field(default="record", compare=False)
    releases: int = field(default=0, compare=False)
    """The most releases that one record was in."""


def most_spent(histories: Collection[History], budget: Budget | None) -> Spend:
    """The most that any of these histories has spent.

    Gaussian releases can trade ε for δ. Their total is stated at the budget's δ if they fit that,
    and with no budget at the sum of their own δ.
    """
    releases = max(map(len, histories), default=0)
    composed = [_compose(history, budget) for history in histories if history]
    totals = [total for total in composed if total is not None]
    if len(totals) < len(composed):
        return Spend(math.inf, 1.0, releases=releases)
    if not totals:
        return Spend()
    if _mixes_units(totals):
        totals = [for_one_record(total) for total in totals]
    relations = {total.relation for total in totals}
    return Spend(
        max(total.epsilon for total in totals),
        max(total.delta for total in totals),
        relations.pop() if len(relations) == 1 else None,
        totals[0].unit,
        releases,
    )


def fits(history: History, guarantee: Guarantee | None, budget: Budget) -> bool:
    if math.isinf(budget.epsilon):
        return True
    if guarantee is None:
        return not any(history)
    total = _compose((*history, guarantee), budget)
    return total is not None and is_within(total, budget.epsilon, budget.delta)


def objection(histories: Collection[History], guarantee: Guarantee | None, budget: Budget) -> str:
    """Why records with these histories cannot be released, worded to follow "N records"."""
    give_up = "To go on with no lifetime guarantee, set privacy.budget = inf."
    if guarantee is None:
        return f"were released under a guarantee, which showing them would undo. {give_up}"
    if any(None in history for history in histories):
        return f'were shown with rewriter = "none", so no budget can hold for them. {give_up}'
    longer = [(*history, guarantee) for history in histories]
    if any(map(_mixes_units, longer)):
        return f"were released by another unit or person (see data.person). {give_up}"
    total = most_spent(longer, budget)
    return (
        f"would reach ε = {_round_up(total.epsilon)} and δ = {_round_up(total.delta)} over their "
        f"lifetime, past the budget of ε = {budget.epsilon:.6g} and δ = {budget.delta:.6g}. To "
        "accept that weaker guarantee, raise privacy.budget and privacy.delta_budget."
    )


def _compose(history: History, budget: Budget | None) -> Guarantee | None:
    """What the releases take of the budget; None where no one statement covers them all."""
    guarantees = [guarantee for guarantee in history if guarantee is not None]
    if len(guarantees) < len(history) or _mixes_units(guarantees):
        return None
    budget = budget or Budget(math.inf, sum(guarantee.delta for guarantee in guarantees))
    return lifetime(guarantees, epsilon=budget.epsilon, delta=budget.delta)


def _mixes_units(history: Iterable[Guarantee | None]) -> bool:
    # A release for each record says nothing of a person, whose records it did not count.
    return len({guarantee.unit for guarantee in history if guarantee}) > 1


def _round_up(value: float) -> str:
    """Round up to six digits, so that a budget copied from a refusal is large enough."""
    digits = Context(prec=6, rounding=ROUND_CEILING).create_decimal(f"{value:.13g}")
    return f"{float(digits):.6g}"
