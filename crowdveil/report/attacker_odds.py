"""A guarantee as an attacker's best chance at one question, for a reader with no mathematics."""

import math
from dataclasses import dataclass, replace

from crowdveil.store.database import Store
from dprewrite import Guarantee
from dprewrite.guarantees import as_replace, compose

SEVERAL = 5
"""How many records a person is taken to have, to show what a record's guarantee means for them."""


@dataclass(frozen=True)
class AttackerOdds:
    """Each chance is of guessing right between two answers that were equally likely beforehand."""

    unit: str
    guess: str
    """What the attacker tries to find out. It follows "to guess"."""
    chance: float
    of_content: float | None
    """The chance of telling what a unit says, if `guess` is only about its being there."""
    of_several: float | None
    """The chance against a person with `SEVERAL` records, if the unit is a record."""


def best_chance(epsilon: float, delta: float) -> float:
    """The highest share of right guesses between two neighbouring corpora, each as likely.

    Under (ε, δ) the two kinds of error obey a + e^ε b ≥ 1 − δ and its mirror image, so their mean
    is at least (1 − δ) / (1 + e^ε).
    """
    return 1 - (1 - delta) * math.exp(-epsilon) / (1 + math.exp(-epsilon))


def best_gaussian_chance(mu: float) -> float:
    """The same under μ-GDP, where the best test tells N(0, 1) from N(μ, 1): Φ(μ / 2)."""
    return math.erfc(-mu / 2 / math.sqrt(2)) / 2


def _chance(guarantee: Guarantee, units: int = 1) -> float:
    """Against corpora that differ in this many units, by group privacy."""
    epsilon, delta = guarantee.epsilon, guarantee.delta
    factor = sum(math.exp(min(step * epsilon, 700)) for step in range(units))
    chance = best_chance(units * epsilon, min(delta * factor, 1))
    # Several units together can lift a key over a threshold that is set against one.
    if guarantee.mu and (units == 1 or not guarantee.threshold_delta):
        chance = min(chance, best_gaussian_chance(units * guarantee.mu) + guarantee.threshold_delta)
    return chance


def of(*holding: Guarantee) -> AttackerOdds:
    """The best that follows from guarantees of one unit and relation, all of which hold."""
    unit, relation = holding[0].unit, holding[0].relation
    return AttackerOdds(
        unit,
        question(relation, unit),
        min(map(_chance, holding)),
        min(_chance(as_replace(one)) for one in holding) if relation == "add_remove" else None,
        min(_chance(one, SEVERAL) for one in holding) if unit == "record" else None,
    )


def of_job(store: Store) -> AttackerOdds | None:
    """Against all the job's texts. An edited record may be in several of its releases.

    Together they cost it no more than their sum, and no more than the budget that admitted them.
    """
    parts = [release.guarantee for release in store.releases.all() if release.guarantee]
    if len(parts) < 2:
        return of(parts[0]) if parts else None
    whole = compose(parts)
    if store.budget is None or math.isinf(store.budget[0]):
        return of(whole)
    epsilon, delta = store.budget
    return of(
        whole, replace(whole, epsilon=epsilon, delta=min(delta, 1), mu=None, threshold_delta=0)
    )


def question(relation: str | None, unit: str) -> str:
    if relation == "add_remove":
        return f"whether a certain {unit} is in the data"
    texts = "person's texts are" if unit == "person" else "text is"
    return f"whether a certain {texts} in the data, or something else instead"


def one_in(probability: float) -> str:
    """Such as "1 in 1,000,000", rounded so that it never promises too much."""
    return f"1 in {math.floor(round(min(1 / probability, 1e18), 3)):,}"


def chance_in_words(chance: float) -> str:
    """Rounded up, so that it never promises too much."""
    if chance > 0.999:
        return "practically 100%"
    return f"{math.ceil(chance * 1000) / 10:g}%"
