"""The same figures as the page, in a few lines for a terminal."""

import math
import unicodedata
from collections.abc import Iterator

from crowdveil import layout
from crowdveil.backends import Backend
from crowdveil.report.summary import Published
from crowdveil.store import Store
from crowdveil.store.ledger import Budget
from dprewrite import Guarantee

_INDENT = " " * len("Guarantee: ")


def shareable_lines(public: Published) -> Iterator[str]:
    """How far the job has got, from nothing but what was published."""
    simulated = " simulated" if public.simulated else ""
    yield f"{public.state}."
    yield (
        f"Shown:     {public.texts:,} texts in {len(public.batches)} "
        f"batch{'' if len(public.batches) == 1 else 'es'}; "
        f"{sum(public.votes.values()):,} votes from {public.workers:,}{simulated} workers"
    )
    if public.drawn:
        yield f"Guarantee: {in_brief(public.guarantee)}{' a release' if public.limit else ''}"
    if public.limit:
        yield f"{_INDENT}{limit_in_words(public.limit)}"
    if public.closed:
        yield "Closed:    nothing more is published until `crowdveil run --resume`"
    if public.cost is not None:
        yield f"Cost:      at most ${public.cost:,.2f}"


def status_lines(store: Store, public: Published, backend: Backend) -> Iterator[str]:
    """The shareable lines, and after them those that are for the owner."""
    yield from shareable_lines(public)
    if public.missing_answers:
        step = backend.next_step(store.folder, public.batches[-1].name)
        yield f"Next:      {step}".replace("\n", f"\n{_INDENT}")
        if (people := public.batches[-1].votes) > 1:
            yield f"{_INDENT}(each text needs {people} people; if fewer will come, use --resume)"
    if results := store.results:
        if scores := results["scores"]:
            low, high = scores["intervals"]["f1"]
            yield (
                f"F1:        {scores['f1']:.3f} ({low:.3f} to {high:.3f}) against gold"
                + (", with simulated workers" if public.simulated else "")
            )
        yield f"Labels:    {store.folder / layout.LABELS}"
    if (store.folder / layout.REPORT).exists():
        yield f"Report:    {store.folder / layout.REPORT}"


def in_brief(guarantee: Guarantee | None) -> str:
    if guarantee is None:
        return "none"
    if guarantee.epsilon == 0:
        return "ε = 0"
    unit = " a person" if guarantee.unit == "person" else ""
    return f"{guarantee.model} ε = {guarantee.epsilon:,.7g}{unit}, δ = {guarantee.delta:.3g}"


def limit_in_words(limit: Budget) -> str:
    if math.isinf(limit.epsilon):
        return "The budget is unlimited, so no guarantee holds over a record's lifetime."
    return (
        "A record may be in several releases. Over its lifetime, all that is promised is the "
        f"budget: ε = {limit.epsilon:,.7g}, δ = {limit.delta:.3g}."
    )


def printable(text: str) -> str:
    """The text on one line, without the control characters that would steer a terminal."""
    return "".join(" " if unicodedata.category(c) in ("Cc", "Cf") else c for c in text)
