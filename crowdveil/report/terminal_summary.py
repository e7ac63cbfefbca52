"""The same figures as the page, in a few lines for a terminal."""

import math
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

from crowdveil import run_files
from crowdveil.report.job_statistics import Published
from crowdveil.settings.crowd.every_backend import Backend
from crowdveil.stages.labels.doubted_known_labels import doubted
from crowdveil.stages.labels.weak_classes import PROBLEMS
from crowdveil.stages.rounds.cost_forecast import Bill, dollars
from crowdveil.store.database import Store
from crowdveil.store.ledger.budget_check import Budget
from crowdveil.store.row_types import BlockedWorker
from dprewrite import Guarantee

MOST_SHOWN = 5  # weak classes, or doubted labels
_INDENT = " " * len("Guarantee: ")


def shareable_lines(public: Published) -> Iterator[str]:
    """How far the job has got, from nothing but what was published."""
    simulated = " simulated" if public.simulated else ""
    yield f"{public.state}."
    batches = len(public.publications)
    yield (
        f"Shown:     {public.texts:,} texts in {batches} batch{'' if batches == 1 else 'es'}; "
        f"{sum(public.votes.values()):,} votes from {public.workers:,}{simulated} workers"
        + (f"; {public.abstentions:,} abstentions" if public.abstentions else "")
    )
    if public.provenance:
        yield f"{_INDENT}Language models voted, so the labels are {public.provenance}."
    if public.drawn:
        yield f"Guarantee: {in_brief(public.guarantee)}{' a release' if public.limit else ''}"
    if public.limit:
        yield f"{_INDENT}{limit_in_words(public.limit)}"
    if public.closed:
        yield "Closed:    nothing more is published until `crowdveil run --resume`"
    if public.cost is not None:
        yield f"Cost:      at most {dollars(public.cost)} so far"


def owners_state(public: Published, unchecked: int) -> str:
    if unchecked and public.state == "Done":
        return f"Labelled, but the check is not finished: {unchecked:,} records left"
    return public.state


def status_lines(store: Store, public: Published, backend: Backend) -> Iterator[str]:
    """The shareable lines, and after them those that are for the owner."""
    _, *rest = shareable_lines(public)
    yield f"{owners_state(public, len(store.checks.unanswered()))}."
    yield from rest
    for blocked in store.votes.blocked():
        yield f"Blocked:   {blocked_in_words(blocked)}"
    if step := next_step(store, public, backend):
        yield f"Next:      {step}".replace("\n", f"\n{_INDENT}")
    if results := store.results:
        if scores := results["scores"]:
            low, high = scores["intervals"]["f1"]
            yield (
                f"F1:        {scores['f1']:.3f} ({low:.3f} to {high:.3f}) against gold"
                + (", with simulated workers" if public.simulated else "")
                + (f", {public.provenance}" if public.provenance else "")
            )
        yield from class_lines(results)
        yield from _doubted_lines(store)
        yield f"Labels:    {store.folder / run_files.LABELS}"
    if (store.folder / run_files.REPORT).exists():
        yield f"Report:    {store.folder / run_files.REPORT}"


def class_lines(results: Mapping[str, Any]) -> Iterator[str]:
    """What changed, what awaits the owner, and the weak classes, worst first."""
    if (changed := results.get("changed")) is not None:
        yield f"Changed:   {changed:,} of the earlier labels, when they were last worked out"
    if left := results.get("unchecked"):
        yield f"Check:     not finished; {left:,} records of the sample await your answer"
    if waiting := results.get("waiting_answers"):
        yield f"Unused:    {waiting:,} of your answers, until their texts are in the data again"
    for heading, finding, command in results.get("unfamiliar", ()):
        yield f"{heading}:".ljust(len(_INDENT)) + finding
        yield f"{_INDENT}{command}"
    weak = [found for found in results.get("classes", ()) if found["problem"]]
    weak.sort(key=lambda found: (PROBLEMS.index(found["problem"]), found["texts"]))
    for found in weak[:MOST_SHOWN]:
        yield f"Weak:      {found['label']} is {found['problem']}. {found['warning']}"
    if rest := weak[MOST_SHOWN:]:
        yield "Weak too:  " + ", ".join(f"{found['label']} ({found['problem']})" for found in rest)
    if weak:
        yield f"To mend:   {weak[0]['command']}"


def _doubted_lines(store: Store) -> Iterator[str]:
    if rows := doubted(store):
        path = store.folder / run_files.DOUBTED
        yield f"Doubted:   {len(rows):,} of your known labels, which are listed in {path}"
    for row in rows[:MOST_SHOWN]:
        line = f"{row['id']} is known as {row['known']}, and looks like {row['likeliest']}"
        yield _INDENT + printable(line)


def next_step(store: Store, public: Published, backend: Backend) -> str | None:
    """What moves an unfinished job on."""
    if not public.missing_answers:
        return "run again" if public.votes and not public.labelled else None
    if not store.closed and store.votes.owed():
        return "run again, to ask for the votes that were lost or set aside"
    last = public.batches[-1]
    step, people = backend.next_step(store.folder, last.name), last.votes
    if people > 1 and not backend.models_only:
        step += f"\n(each text needs {people} people; if fewer will come, use --resume)"
    return step


def blocked_in_words(blocked: BlockedWorker) -> str:
    votes = f"The {blocked.votes:,} votes of worker {blocked.worker}"
    if blocked.set_aside:
        return f"{votes} are set aside."
    return f"{votes} still count. To leave them out, choose Set votes aside on the market's page."


def cost_lines(backend: Backend, bills: Sequence[Bill]) -> Iterator[str]:
    """What the whole job can cost, and on what terms."""
    if bills:
        total = sum((bill.total for bill in bills), Decimal())
        yield f"Cost: at most {dollars(total)} for the whole job, with fees"
    for bill in bills:
        if bill.total != bill.next_run or len(bills) > 1:
            yield f"  For the {bill.payee}: {bill.parts or 'nothing'}"
        if bill.refusal:
            yield f"  That is over max_spend = {bill.cap:g}, so a run will publish nothing."
    yield from backend.terms_in_words()
    if backend.beside:
        yield from backend.beside.terms_in_words()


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
        "A record may be in several releases. This job released it only while its total stayed "
        f"within the budget: ε = {limit.epsilon:,.7g}, δ = {limit.delta:.3g}. Other jobs may spend "
        "more."
    )


def printable(text: str) -> str:
    """The text on one line, without the control characters that would steer a terminal."""
    return "".join(" " if unicodedata.category(c) in ("Cc", "Cf") else c for c in text)
