"""The order of the stages, and what each is handed. `Project` and the Prefect flows both follow it.

It knows nothing of Prefect, which only supplies `step`.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Any

from corpus.errors import InputError
from corpus.models.encoder_with_cache import PRIVATE
from corpus.progress import progress
from crowd import Batch
from crowdveil.report import html_pages
from crowdveil.report.job_statistics import ALL_ABSTAIN
from crowdveil.stage_context import Job
from crowdveil.stages.dp_rewriting import (
    choose_records,
    consent,
    public_file_changes,
    store_then_charge,
)
from crowdveil.stages.dp_rewriting.call_rewriter import draw_what_is_due
from crowdveil.stages.dp_rewriting.records_in_public_texts import note_public_texts
from crowdveil.stages.forget import changed_data
from crowdveil.stages.labels.label_records import label_records
from crowdveil.stages.owner_answers.after_task_change import OldAnswers, follow_records
from crowdveil.stages.records.ingest import peek, read_into_store
from crowdveil.stages.rounds import publish_and_collect
from crowdveil.stages.rounds.lost_votes import plan_replacements
from crowdveil.stages.rounds.model_votes import complete_model_votes
from crowdveil.stages.rounds.plan_batch_and_controls import Planner
from crowdveil.stages.rounds.veto import apply_vetoes, veto_denied_words
from crowdveil.stages.settings_change import compare_settings
from crowdveil.store.row_types import Release
from crowdveil.up_to_date import inputs_digest, mark_up_to_date

AHEAD_SECONDS = 60  # other commands, such as `cancel`, wait this long for the run folder
WORTH_ENCODING_AHEAD = 50_000  # characters. Fewer take seconds, about as long as loading the model

Stage = Callable[[Job], Any]
Step = Callable[[Stage, Job], Any]
"""Runs one stage on a job, and returns its result."""


def reconcile(job: Job, answers: OldAnswers | None = None) -> None:
    """Refuse settings that contradict what was drawn or published."""
    compare_settings(job.store, job.settings, job.inputs, job.pii.fingerprint, answers)


def settle(job: Job) -> None:
    """Charge a draw that a crash left unpaid."""
    store_then_charge.store_and_charge(job.store, job.account)


def ingest(job: Job) -> None:
    """Read the records."""
    job.forgetter.follow_ledger()
    job.inputs.keep_encoding(job.store)
    had_labels = {*job.store.known.answers(), *job.store.part_answers.all()}
    with _stage_bar("Reading the records", job, 2, records_a_second=50_000):
        read_into_store(job.store, job.inputs, job.account)
    follow_records(job.store, had_labels)
    job.forgetter.drop_unquoted()


def redact(job: Job) -> None:
    """Remove PII from the records that are due."""
    if job.settings.privacy.reads_records:
        job.pii.remove([record.text for record in choose_records.due(job.store, job.settings)])
    job.pii.drop_stale(job.inputs.public)


def release(job: Job) -> None:
    """Draw the texts that may be shown, store them, and charge them."""
    with _stage_bar("Drawing the noise", job, 3, records_a_second=20_000):
        draw_what_is_due(job.store, job.settings, job.inputs, job.account, job.pii, job.encoder)
    if "encoder" in (shown := job.store.shareable or {}):  # it follows the language that was learnt
        job.store.shareable = shown | {"encoder": Path(job.encoder.name).name}
    write(job)


def write(job: Job) -> None:
    """Write the texts of a pool's next round, from a draw that has been charged."""
    public_file_changes.follow_public_texts(job.store, job.settings, job.inputs)
    veto_denied_words(job.store, job.settings, lambda: job.backend)
    if not consent.holds_words(job.store, job.settings):
        with progress("Preparing the texts", seconds=3):
            _planner(job).write()
    apply_vetoes(job.store)


def collect(job: Job) -> None:
    """Bring back the votes."""
    if job.store.batches.any():
        publish_and_collect.collect(job.store, job.backend)


def publish(job: Job) -> int:
    """Send the batches that are due, and count them."""
    store, settings = job.store, job.settings
    consent.let_words_go(store)
    finished = publish_and_collect.finish_sending(store, settings, job.backend)
    complete_model_votes(store, settings, job.inputs, job.backend)
    write(job)
    planned = plan(job)
    note_public_texts(store, settings, job.inputs, [batch for _, batch in planned])
    publish_and_collect.publish(store, settings, job.account, job.backend, planned)
    return finished + len(planned)


def encode(job: Job) -> None:
    """Encode records while the crowd is at work."""
    if sum(map(len, job.store.records.texts())) >= WORTH_ENCODING_AHEAD:
        encoding_ahead(job, AHEAD_SECONDS)()


def encoding_ahead(job: Job, seconds: float) -> Callable[..., bool]:
    """Work for any thread, with `encode_ahead`'s keyword `stop`. It says whether none is left."""
    if not job.settings.transfer or job.executor:
        return lambda stop=None: True
    texts = filter(str.strip, job.store.records.texts())
    return partial(job.encoder.encode_ahead, texts, scope=PRIVATE, seconds=seconds)


def close(job: Job) -> None:
    """Withdraw the open work."""
    publish_and_collect.close(job.store, job.backend)


def label(job: Job) -> None:
    """Aggregate the votes, label the records, and score the labels."""
    with _stage_bar("Labelling the records", job, 2, records_a_second=8000):
        label_records(job.store, job.settings, job.trainer)
    job.store.votes_used = job.store.votes.digest()


def write_report(job: Job) -> None:
    """Write the owner's report."""
    with _stage_bar("Writing the report", job, 2, records_a_second=100_000):
        html_pages.write_report(job.store, job.settings, job.account)


PREPARING = (reconcile, settle, ingest, redact, release)
STAGES: tuple[Stage, ...] = (*PREPARING, collect, publish, encode, close, label, write_report)


def plan(job: Job) -> list[tuple[Release, Batch]]:
    """A round's lost votes are asked for again before the next round is chosen."""
    planned = plan_replacements(job.store) or _planner(job).plan()
    public_file_changes.refuse_withdrawn_texts(
        job.store, job.settings, job.inputs, [b for _, b in planned]
    )
    return planned


def _stage_bar(
    doing: str, job: Job, seconds: float, *, records_a_second: int
) -> AbstractContextManager[object]:
    """The figures are for one core, and leave out the steps within the stage that have bars."""
    return progress(doing, seconds=seconds + job.store.records.count() / records_a_second)


def _planner(job: Job) -> Planner:
    inputs = job.inputs
    return Planner(job.store, job.settings, inputs.task, inputs.public, job.tally, job.encoder)


def call(stage: Stage, job: Job) -> Any:
    return stage(job)


def prepare(job: Job, step: Step = call) -> None:
    """Everything that comes before publishing. Workers get nothing, but a new draw is charged."""
    for stage in PREPARING:
        step(stage, job)


def advance(job: Job, step: Step = call, *, waits: bool = False) -> bool:
    """Go as far as the votes allow, and say whether the job is done.

    A caller that `waits` for the votes does the encoding ahead itself.
    """
    inputs = inputs_digest(job)
    prepare(job, step)
    step(collect, job)
    while step(publish, job):
        step(collect, job)
    waiting = [job.store.votes.missing(drawn) > 0 for drawn in job.store.releases.all()]
    # On a schedule some release may always be waiting, and the labels must not wait with it.
    if not all(waiting) or job.store.results:
        step(label, job)
    step(write_report, job)
    if not any(waiting):
        _require_a_label(job)
    elif not waits:
        step(encode, job)
    mark_up_to_date(job, inputs)
    return not any(waiting)


def finish(job: Job, step: Step = call) -> bool:
    """Publish nothing more, and label every record with the votes so far."""
    step(reconcile, job)
    if not job.store.batches.any():
        raise InputError("Nothing has been published, so there is nothing to finish. Run first.")
    for stage in (settle, ingest, collect, close, label, write_report):
        step(stage, job)
    _require_a_label(job)
    return True


def prepare_to_forget(job: Job, ids: Sequence[str], persons: Sequence[str]) -> None:
    """Read the data only if it has news of these records, since it may be gone or have faults."""
    store = job.store
    if store.source is None:  # no records have been read, though a sweep may hold some
        reconcile(job)
        read_into_store(store, job.inputs, job.account, keep_unsure=True)
        settle(job)
        return
    settle(job)
    news = changed_data.news_of(store, peek(store, job.inputs, job.account), ids, persons)
    if news.needs_reading:
        reconcile(job)
        ingest(job)
    if news.is_ambiguous:
        raise InputError(changed_data.TWO_MEANINGS)


def _require_a_label(job: Job) -> None:
    if job.store.votes.all_abstain():
        raise InputError(ALL_ABSTAIN)
