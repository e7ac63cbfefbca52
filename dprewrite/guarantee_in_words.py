"""What a guarantee promises, what it does not cover, and when it is too weak to rely on."""

import math
from dataclasses import dataclass

from dprewrite.guarantees import Guarantee, for_one_record, is_independent

# Past the first, the bound on an observer's odds passes 22,000; past the second, 485 million.
WEAK_EPSILON = 10.0
MEANINGLESS_EPSILON = 20.0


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
    if is_independent(guarantee):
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
    if is_independent(guarantee):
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
    if not is_independent(guarantee):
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
