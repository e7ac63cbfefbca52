"""The order of the stages. It knows nothing of Prefect, which only supplies `step`."""

from collections.abc import Callable
from typing import Any

from corpus import InputError
from flows.job import Job
from flows.report.page import write_report
from flows.stages.charge import settle
from flows.stages.exchange import close, collect, publish
from flows.stages.ingest import ingest
from flows.stages.label import label
from flows.stages.reconcile import reconcile
from flows.stages.redact import redact
from flows.stages.release import release

Step = Callable[[Callable[[Job], Any], Job], Any]
"""Runs one stage on a job, and returns its result."""


def call(stage: Callable[[Job], Any], job: Job) -> Any:
    return stage(job)


def prepare(job: Job, step: Step = call) -> None:
    """Everything that comes before publishing. Nothing leaves, but a new draw is charged."""
    for stage in (reconcile, settle, ingest, redact, release):
        step(stage, job)


def advance(job: Job, step: Step = call) -> bool:
    """Go as far as the votes allow, and say whether the job is done."""
    prepare(job, step)
    step(collect, job)
    while step(publish, job):
        step(collect, job)
    waiting = [job.store.missing_answers(drawn) > 0 for drawn in job.store.releases()]
    # On a schedule some release may always be waiting, and the labels must not wait with it.
    if not all(waiting) or job.store.get("results"):
        step(label, job)
    step(write_report, job)
    return not any(waiting)


def finish(job: Job, step: Step = call) -> bool:
    """Publish nothing more, and label every record with the votes so far."""
    step(reconcile, job)
    if not job.store.has_batches():
        raise InputError("Nothing has been published, so there is nothing to finish. Run first.")
    for stage in (settle, ingest, collect, close, label, write_report):
        step(stage, job)
    return True
