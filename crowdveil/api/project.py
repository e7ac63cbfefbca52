"""`Project`: the Python API of a job, with a method for each command about it."""

import logging
import os
import sys
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self, get_args

from corpus.errors import InputError
from corpus.safe_writing import write_text
from crowd import Task
from crowdveil import pipeline, run_files
from crowdveil.api import check_and_review
from crowdveil.api.add_labels_and_votes import add_labels, add_votes
from crowdveil.api.export import export_model
from crowdveil.api.wait_for_votes import Waiter
from crowdveil.count_each_person_once import refuse_unclear_persons, refuse_unnamed_persons
from crowdveil.inputs import Inputs
from crowdveil.report.check_and_review_output import Check, Review
from crowdveil.report.disclosure_statement import draw_up
from crowdveil.report.dry_run import write_dry_run
from crowdveil.report.html_pages import owner_page, shared_page
from crowdveil.report.preview import Preview, write_preview
from crowdveil.report.run_result import NOT_STARTED, Result, as_in_source, read_result
from crowdveil.run_folder_lock import has_begun, locked, open_store, require_begun
from crowdveil.settings.all_tables import JobSettings
from crowdveil.settings.load import as_written, build_settings, load_settings
from crowdveil.stage_context import Job, OpenExecutor, open_job, view_job
from crowdveil.stages import label_change
from crowdveil.stages.dp_rewriting import consent, records_in_public_texts
from crowdveil.stages.labels.label_records import gather_opinions, probability_rows
from crowdveil.stages.owner_answers.after_task_change import OldAnswers
from crowdveil.stages.owner_answers.questionnaire import Ask
from crowdveil.stages.rounds import publish_and_collect
from crowdveil.stages.rounds.veto import veto_texts
from crowdveil.topics.explore import explore_job
from crowdveil.topics.sample import SAMPLE
from crowdveil.up_to_date import is_up_to_date

if TYPE_CHECKING:
    import pandas as pd

    from crowdveil.topics.result_and_page import Exploration

logger = logging.getLogger(__name__)

Keys = Mapping[str, Any] | None


class Project:
    """Private texts, a task, and a folder that holds the job's state.

    `records` is a pandas DataFrame, or the path of a file or a glob. Each keyword is a table of
    the project file, with the same keys and the same errors; `data` names the columns. Paths are
    relative to the working folder. Every method is safe to repeat, and to interrupt.
    """

    _open_executor: ClassVar[OpenExecutor | None] = None

    def __init__(
        self,
        records: "pd.DataFrame | str | os.PathLike[str] | None",
        folder: "str | os.PathLike[str]",
        *,
        task: Keys = None,
        privacy: Keys = None,
        data: Keys = None,
        pii: Keys = None,
        crowd: Keys = None,
        labels: Keys = None,
        compute: Keys = None,
    ) -> None:
        self._frame = records if _is_frame(records) else None
        columns = dict(data or {})
        if isinstance(records, str | os.PathLike):
            columns["path"] = records
        elif self._frame is None and records is not None:
            kind = type(records).__name__
            raise InputError(f"The records must be a pandas DataFrame or a path, not a {kind}.")
        tables = {"run_dir": folder, "data": columns, "task": task, "privacy": privacy}
        tables |= {"pii": pii, "crowd": crowd, "labels": labels, "compute": compute}
        self._settings = build_settings(as_written(tables), None, frame=self._frame is not None)

    @classmethod
    def open(cls, path: "str | os.PathLike[str]") -> Self:
        """The project that a project file describes."""
        project = cls.__new__(cls)
        project._frame, project._settings = None, load_settings(Path(path))
        return project

    @property
    def settings(self) -> JobSettings:
        return self._settings

    @property
    def task(self) -> Task:
        """The question and its labels."""
        return self._inputs().task

    @property
    def folder(self) -> Path:
        """The run folder. It is as private as the records."""
        return self._settings.run_dir

    def __repr__(self) -> str:
        return f"<Project in {self.folder}>"

    def explore(self, *, sample: int = SAMPLE) -> "Exploration":
        """The records' topics, and how they stand to the labels, on a page in the run folder.

        It spends no ε, and changes nothing in the job. The page quotes up to `sample` records.
        """
        return explore_job(self._settings, self._inputs(), sample)

    def preview(self) -> Preview:
        """The next texts, their cost and their guarantee.

        Workers get nothing, but the noise is drawn and charged now, since what you see is what
        will go. A hosted writer is called only once you have had the learnt words to read. Once a
        round has its votes, this shows the next.
        """
        self._before_drawing()
        self._prepare()
        with self._open() as job:
            pipeline.collect(job)
            pipeline.write(job)
            planned = [] if consent.holds_words(job.store, job.settings) else pipeline.plan(job)
            return write_preview(job.store, job.settings, job.backend, planned)

    def dry_run(self) -> Path:
        """Check the next requests and write the workers' pages; returns the page that lists them.

        Workers get nothing, but the noise is drawn and charged, as by `preview`.
        """
        self._before_drawing()
        self._prepare()
        with self._open() as job:
            if consent.holds_words(job.store, job.settings):
                raise InputError(
                    "The words are drawn, and the hosted writer needs them to write the pages. "
                    "Read them first, with `crowdveil preview`."
                )
            return write_dry_run(job.store, job.settings, job.workplace, pipeline.plan(job))

    def run(
        self,
        *,
        finish: bool = False,
        resume: bool = False,
        ask_again: bool = False,
        answers: OldAnswers | None = None,
        wait: bool = False,
        poll: float = 30.0,
        confirm_production: bool = False,
    ) -> Result:
        """Advance the job as far as the votes allow.

        Args:
            finish: withdraw the open work, and label with the votes so far.
            resume: go on without this round's missing votes, or after a close.
            ask_again: after `cancel`, set the votes aside and publish the same draw afresh.
            answers: after a change of question, "keep" the owner's answers or "set-aside" them.
            wait: keep collecting votes, every `poll` seconds, until the job is done.
            confirm_production: agree to spend real money on MTurk.
        """
        if finish + resume + ask_again > 1 or (wait and finish):
            raise InputError(
                "finish, resume and ask_again do not go together, nor wait and finish."
            )
        if answers not in (None, *get_args(OldAnswers)):
            raise InputError(f'answers must be "keep" or "set-aside"; got {answers!r}.')
        if not finish:
            self._before_drawing()
        if resume:
            with self._open() as job:
                publish_and_collect.resume(job.store, job.backend)
        elif ask_again:
            with self._open() as job:
                publish_and_collect.ask_again(job.store)
        if answers:
            with self._open() as job:
                pipeline.reconcile(job, answers)
        if is_due := finish or not is_up_to_date(self._settings, self._inputs()):
            self._advance(finish=finish, confirmed=confirm_production, waits=wait)
        result, waiter = self.status(), Waiter(self._open, poll)
        if not (is_due or wait or result.done or self._settings.compute.dask):
            self._go_on_encoding()
        while wait and not result.done:
            waiter.wait_then(lambda: self._advance(confirmed=confirm_production, waits=True))
            result = self.status()
        return result

    def status(self) -> Result:
        """How far the job had got when it last ran, and its labels so far."""
        if not has_begun(self._settings):
            return Result(False, None, 0, NOT_STARTED)
        with view_job(self._settings, self._inputs()) as job:
            return read_result(job.store, job.settings, job.inputs.frame_rows(job.store))

    def veto(self, items: Iterable[str] = (), *, words: Iterable[str] = ()) -> int:
        """Withdraw texts from the pool and from open work, and return how many. It costs no ε.

        `items` are ids from a preview or a batch. `words` withdraws every text that has one of
        them, in later draws too.
        """
        named_items, named_words = _names(items), _names(words)
        if not named_items and not named_words:
            raise InputError("Name the texts to withdraw, by item or by word.")
        with self._open() as job:
            count = veto_texts(job.store, lambda: job.backend, named_items, named_words)
            if (self.folder / run_files.REPORT).exists():
                pipeline.write_report(job)
            return count

    def cancel(self) -> bool:
        """Withdraw the open work, and say whether there was any. Votes already cast are kept."""
        require_begun(self._settings)
        with self._open(confirmed=True) as job:
            if not job.store.batches.any():
                return False
            # No other change of settings may stand between the user and stopping paid work.
            backend = (job.store.settings or {})["asking"]["crowd.backend"]
            if backend != job.settings.crowd.backend:
                raise InputError(
                    f'The open work is with backend = "{backend}". Set that, and cancel.'
                )
            pipeline.close(job)
            pipeline.write_report(job)
            return True

    def add_labels(self, labels: "pd.DataFrame") -> int:
        """Take labels that you have for some records, as with `data.known`, and return how many.

        The columns are `id` and `label`. Where the records are a DataFrame, its index may stand
        for `id`. An empty label is skipped, and "?" takes back one that was added before. They
        may be added before the first run, and never steer what is published.
        """
        with self._open() as job:
            return add_labels(job, labels)

    def add_votes(self, votes: "pd.DataFrame") -> int:
        """Take votes on published texts, as from the inbox, and return how many. Then `run`.

        The columns are `item`, `worker` and `label`. A worker's vote replaces their earlier one,
        and any that the backend has. Votes steer later rounds and a shareable model, so they must
        come from the published text alone: give what you know of a record to `add_labels`.
        """
        require_begun(self._settings)
        with self._open() as job:
            return add_votes(job, votes)

    def check(
        self,
        size: int | None = None,
        *,
        ask: Ask | None = None,
        accuracy: float | None = None,
        xlsx: bool = False,
    ) -> Check:
        """Have the owner label a random sample, to measure the labels.

        The sample has `size` records: 100 until you choose another number. `ask` is given each
        text, and returns its label, "?" if it can be given none, or None to stop. Without it, fill
        in the sheet that the result names, and call this again. The result names the confidence
        from which labels reach `accuracy`, which is 0.9 until you choose another.
        """
        require_begun(self._settings)
        with self._open() as job:
            return check_and_review.check(job, size, ask, accuracy, xlsx)

    def review(
        self,
        size: int | None = None,
        *,
        label: str | None = None,
        ask: Ask | None = None,
        xlsx: bool = False,
    ) -> Review:
        """Have the owner label the records that the model learns most from, and learn from them.

        It asks about `size` records, 50 by default, and `label` aims it at one class. `ask` is
        given each text, and returns its label, "?" for can't tell, or None to stop. Without it,
        fill in the sheet that the result names, and call this again.
        """
        require_begun(self._settings)
        with self._open() as job:
            return check_and_review.review(job, size, label, ask, xlsx)

    def export(self, out: "str | os.PathLike[str]", *, shareable: bool = False) -> Path:
        """Write the classifier to a folder, for `crowdveil.load_model`, and return its path.

        It is as private as the records. A `shareable` one learns from the published texts and
        their votes alone, so it carries the job's guarantee and may be given to anyone.
        """
        require_begun(self._settings)
        with self._open() as job:
            check_and_review.require_labels(job, "export")
            return export_model(job, Path(out), shareable=shareable)

    def probabilities(self) -> "pd.DataFrame":
        """`id`, and a column `p_LABEL` for each label, with the rows of `Result.labels`."""
        import pandas as pd

        require_begun(self._settings)
        with self._open() as job:
            check_and_review.require_labels(job, "give")
            opinions = gather_opinions(job.store, job.settings, job.trainer)
            table = pd.DataFrame(probability_rows(job.store, job.inputs.task.choices, opinions))
            source = job.inputs.frame_rows(job.store)
            positions = [record.position for record in job.store.records.all()]
        return as_in_source(
            table.astype(dict.fromkeys(table.columns[1:], float)), source, positions
        )

    def report(
        self,
        out: "str | os.PathLike[str] | None" = None,
        *,
        share: bool = False,
        quote: bool = False,
    ) -> Path:
        """Write the report as one HTML page, and return its path.

        `share` writes the disclosure statement, which holds nothing private. `quote` shows some
        private records beside what was published.
        """
        if share and quote:
            raise InputError("A shared report cannot quote private records. Choose one.")
        path = Path(out or self.folder / (run_files.SHARED_REPORT if share else run_files.REPORT))
        if path.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"{path}: the report is a web page, so its name must end in .html.")
        with view_job(self._settings, self._inputs()) as job:
            if share:
                page = shared_page(draw_up(job.store, job.settings, job.account))
            else:
                page = owner_page(job.store, job.settings, job.account, quote=quote)
        write_text(path, page)
        return path

    def forget(self, ids: Iterable[object] = (), *, persons: Iterable[object] = ()) -> int:
        """Erase records from the run, by id or by person, and return how many.

        Later runs skip them. Their privacy charges stay, and the data itself is left as it is.
        """
        named_ids, named_persons = _names(ids), _names(persons)
        if not named_ids and not named_persons:
            raise InputError("Name the records to forget, by id or by person.")
        if named_persons and not self._settings.data.person:
            raise InputError("This project has no data.person. Name the records by id.")
        with self._open() as job:
            store = job.store
            pipeline.prepare_to_forget(job, named_ids, named_persons)
            count = job.forgetter.forget(named_ids, named_persons)
            if store.results and not label_change.is_pending(store, job.inputs):
                pipeline.label(job)
            pipeline.write_report(job)
        return count

    def _before_drawing(self) -> None:
        settings, inputs = self._settings, self._inputs()
        with open_store(settings) if has_begun(settings) else nullcontext() as store:
            inputs.keep_encoding(store)
            is_first = consent.is_first_paid_draw(store, settings)
            has_published = store is not None and store.batches.any()
        notices = [] if has_published else [records_in_public_texts.notice(settings, inputs)]
        if is_first:
            records, _ = inputs.read_records()  # what is wrong with them is better heard first
            refuse_unclear_persons((records.where(row), r.person) for row, r in enumerate(records))
            can_protect = settings.privacy.protects_persons
            refuse_unnamed_persons(inputs.unnamed_persons(), can_protect=can_protect)
            consent.refuse_loose_default_delta(settings, len({r.person or r.id for r in records}))
            notices.append(consent.notice(settings))
        if any(notices):
            self._announce("\n".join(filter(None, notices)))

    # `flows` overrides these three, to ask at a terminal and to run the stages as Prefect tasks.

    def _announce(self, notice: str) -> None:
        logger.warning(notice)

    def _prepare(self) -> None:
        with self._open() as job:
            pipeline.prepare(job)

    def _advance(self, *, finish: bool = False, confirmed: bool, waits: bool) -> None:
        with self._open(confirmed=confirmed) as job:
            if finish:
                pipeline.finish(job)
            else:
                pipeline.advance(job, waits=waits)

    def _go_on_encoding(self) -> None:
        """No other stage runs, so a platform gets the same requests whatever is left to encode."""
        with locked(self._settings), view_job(self._settings, self._inputs()) as job:
            pipeline.encode(job)

    def _inputs(self) -> Inputs:
        return Inputs(self._settings, self._frame)

    def _open(self, *, confirmed: bool = False) -> AbstractContextManager[Job]:
        executor = type(self)._open_executor
        return open_job(self._settings, self._inputs(), open_executor=executor, confirmed=confirmed)


def _is_frame(value: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.DataFrame)


def _names(values: object) -> list[str]:
    """One id or several, as the text that a reader makes of them."""
    several = isinstance(values, Iterable) and not isinstance(values, str)
    return [str(value) for value in (values if several else [values])]  # type: ignore[attr-defined]
