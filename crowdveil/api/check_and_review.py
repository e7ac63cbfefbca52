"""What the owner does once there are labels: `check` them, and `review` the doubtful ones."""

from corpus.errors import InputError
from corpus.tables.cells import match_label
from crowdveil import pipeline
from crowdveil.report.check_and_review_output import Check, Review
from crowdveil.stage_context import Job
from crowdveil.stages.label_change import OUTDATED
from crowdveil.stages.labels.label_records import voters
from crowdveil.stages.owner_answers.check_sample_and_scores import draw_sample
from crowdveil.stages.owner_answers.choose_for_review import choose_questions
from crowdveil.stages.owner_answers.questionnaire import Ask, Questionnaire
from crowdveil.store.row_types import SampledRecord


def check(job: Job, size: int | None, ask: Ask | None, accuracy: float | None, xlsx: bool) -> Check:
    _require_size(size)
    if accuracy is not None and not 0 < accuracy < 1:
        raise InputError(f"The accuracy must be between 0 and 1, such as 0.9; got {accuracy}.")
    store = job.store
    _catch_up(job, "check")
    questions = Questionnaire.of_check(store, job.inputs.task.choices)
    store.wanted_accuracy = accuracy or store.wanted_accuracy
    questions.read()
    draw_sample(store, size)
    if ask is not None:
        # If the prompt is cut short, the sheet must already show the new sample.
        questions.write(_to_check(job), job.inputs.as_written, xlsx=xlsx)
        questions.ask(ask, job.inputs.as_written)
    sheet = questions.write(_to_check(job), job.inputs.as_written, xlsx=xlsx)
    relabel(job)
    estimates, left = (store.results or {})["check"], len(store.checks.unanswered())
    return Check(estimates, left, sheet, voters(store, job.settings))


def review(job: Job, size: int | None, label: str | None, ask: Ask | None, xlsx: bool) -> Review:
    _require_size(size)
    store, labels = job.store, job.inputs.task.labels
    if label is not None and (label := match_label(str(label), labels)) is None:
        raise InputError(f"That label does not exist. Name one of {', '.join(labels)}.")
    _catch_up(job, "review")
    questions = Questionnaire.of_review(store, job.inputs.task.choices)
    old, had_sheet = store.labels.by_handle(), bool(questions.sheets())
    questions.read()
    # A call that takes in a finished sheet ends that review, and starts no other.
    if ask is not None or not had_sheet or store.reviews.unanswered():
        choose_questions(store, job.settings, job.trainer, size, label)
    if ask is not None:
        questions.ask(ask, job.inputs.as_written)
        store.reviews.replace_open([])
    relabel(job)
    sheet, left = None, store.reviews.unanswered()
    if left:
        sheet = questions.write(left, job.inputs.as_written, xlsx=xlsx)
    else:
        questions.put_away()
    answers, new = store.answers(), store.labels.by_handle()
    earlier = {handle: found.label for handle, found in old.items() if found.source == "owner"}
    learnt = len(answers.items() - earlier.items())
    changed = sum(old[h].label not in ("", new[h].label) for h in old.keys() & new.keys())
    return Review(learnt, len(answers), changed, len(left), sheet, store.results or {})


def require_labels(job: Job, verb: str) -> None:
    pipeline.reconcile(job)
    if not job.store.results:
        raise InputError(f"There are no labels to {verb} yet. Finish `crowdveil run` first.")
    if job.store.votes_used == OUTDATED:
        pipeline.settle(job)
        pipeline.ingest(job)
        relabel(job)


def _to_check(job: Job) -> list[SampledRecord]:
    known = job.store.known.answers()
    return [record for record in job.store.checks.sample() if record.handle not in known]


def _catch_up(job: Job, verb: str) -> None:
    """Read the data again, so that no answer is taken for a text that has since been edited."""
    require_labels(job, verb)
    pipeline.settle(job)
    pipeline.ingest(job)


def relabel(job: Job) -> None:
    pipeline.label(job)
    pipeline.write_report(job)


def _require_size(size: int | None) -> None:
    if size is not None and (isinstance(size, bool) or not isinstance(size, int) or size < 1):
        raise InputError(f"The size must be a whole number of records, 1 or more; got {size!r}.")
