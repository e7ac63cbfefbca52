"""A guarantee as an attacker's best chance at one question, for a reader with no mathematics."""

import math
from dataclasses import dataclass, replace

from crowdveil.store import Store
from dprewrite import Guarantee, compose


@dataclass(frozen=True)
class Assurance:
    unit: str
    guess: str
    """What the attacker tries to find out. It follows "to guess"."""
    chance: float
    """Of guessing right, when the two answers were equally likely beforehand."""


def best_chance(epsilon: float, delta: float) -> float:
    """The highest share of right guesses between two neighbouring corpora, each as likely.

    Under (ε, δ) the two kinds of error obey a + e^ε b ≥ 1 − δ and its mirror image, so their mean
    is at least (1 − δ) / (1 + e^ε).
    """
    return 1 - (1 - delta) * math.exp(-epsilon) / (1 + math.exp(-epsilon))


def best_gaussian_chance(mu: float) -> float:
    """The same under μ-GDP, where the best test tells N(0, 1) from N(μ, 1): Φ(μ / 2)."""
    return math.erfc(-mu / 2 / math.sqrt(2)) / 2


def of(guarantee: Guarantee) -> Assurance:
    chance = best_chance(guarantee.epsilon, guarantee.delta)
    if guarantee.mu:
        chance = min(chance, best_gaussian_chance(guarantee.mu) + guarantee.threshold_delta)
    return Assurance(guarantee.unit, question(guarantee.relation, guarantee.unit), chance)


def of_job(store: Store) -> Assurance | None:
    """Against all the job's texts. An edited record may be in several of its releases.

    Together they cost it no more than their sum, and no more than the budget that admitted them.
    """
    parts = [release.guarantee for release in store.releases.all() if release.guarantee]
    if len(parts) < 2:
        return of(parts[0]) if parts else None
    whole = of(compose(parts))
    if store.budget is None:
        return whole
    return replace(whole, chance=min(whole.chance, best_chance(*store.budget)))


def question(relation: str | None, unit: str) -> str:
    if relation == "add_remove":
        return f"whether a certain {unit} is in the data"
    texts = "person's texts are" if unit == "person" else "text is"
    return f"whether a certain {texts} in the data, or something else instead"


def chance_in_words(chance: float) -> str:
    """Rounded up, so that it never promises too much."""
    if chance > 0.999:
        return "practically 100%"
    return f"{math.ceil(chance * 1000) / 10:g}%"
