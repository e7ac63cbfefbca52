"""The same figures as the page, in a few lines for a terminal."""

import math
import unicodedata
from collections.abc import Iterator

from dprewrite import Guarantee
from flows import layout
from flows.job import Job
from flows.ledger import Budget
from flows.report import summary


def status_lines(job: Job) -> Iterator[str]:
    public, results = summary.published(job), job.store.get("results")
    simulated = " simulated" if public.simulated else ""
    yield f"{public.state}."
    yield (
        f"Shown:     {public.texts:,} texts in {len(public.batches)} "
        f"batch{'' if len(public.batches) == 1 else 'es'}; "
        f"{sum(public.votes.values()):,} votes from {public.workers:,}{simulated} workers"
    )
    if job.store.releases():
        yield f"Guarantee: {in_brief(public.guarantee)}{' a release' if public.limit else ''}"
    if public.limit:
        yield f"           {limit_in_words(public.limit)}"
    if public.closed:
        yield "Closed:    nothing more is published until `crowdveil run --resume`"
    if public.cost is not None:
        yield f"Cost:      at most ${public.cost:,.2f}"
    if public.missing_answers:
        yield from _next_steps(job, public)
    if results:
        if scores := results["scores"]:
            low, high = scores["intervals"]["f1"]
            yield (
                f"F1:        {scores['f1']:.3f} ({low:.3f} to {high:.3f}) against gold"
                + (", with simulated workers" if simulated else "")
            )
        yield f"Labels:    {job.run_dir / layout.LABELS}"
    if (job.run_dir / layout.REPORT).exists():
        yield f"Report:    {job.run_dir / layout.REPORT}"


def _next_steps(job: Job, public: summary.Published) -> Iterator[str]:
    backend, people = public.settings["backend"], public.settings["votes"]
    if backend == "files":
        yield f"Next:      have {job.run_dir / 'outbox' / public.batches[-1]['name']}.* labelled,"
        yield f"           put the votes in {job.run_dir / 'inbox'}, and run again"
    else:
        invite = "send workers the market's invitation link, and " if backend == "market" else ""
        yield f"Next:      {invite}run again later, or with --wait"
    if people > 1:
        yield f"           (each text needs {people} people; if fewer will come, use --resume)"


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
