"""A sweep from start to finish. It knows nothing of Prefect, which only supplies `measure`."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, astuple

from corpus.errors import InputError, require
from corpus.progress import tracked
from crowdveil import pipeline, run_files
from crowdveil.settings.all_tables import JobSettings
from crowdveil.stage_context import Job, OpenExecutor, open_job
from crowdveil.store.sweep_results import SweepResults
from crowdveil.sweep.grid import WITHOUT_CROWD, Cell, cell_settings, list_cells, sweep_dir, work_dir
from crowdveil.sweep.measure_cells import VOTES_NAME, CellRunner
from crowdveil.sweep.public_stand_in import with_stand_in, write_stand_in
from crowdveil.sweep.report import write_outputs

Measure = Callable[[CellRunner, Sequence[int]], Iterable[object]]
"""Has the runner measure the cells with these numbers, and yields as each is done."""


def plan(project: JobSettings) -> tuple[list[Cell], dict[Cell, JobSettings]]:
    """Every cell, and the settings of those with a crowd. Bad settings fail here, at once."""
    if project.task and project.task.multiple:
        raise InputError(
            f"{project.origin}: a sweep compares jobs with one label for a record, so it cannot "
            "take task.multiple. Sweep a yes/no question for one of the labels instead."
        )
    require("matplotlib", extra="sweep")
    source = with_stand_in(project) if project.sweep.labelled else project
    if source.data.gold is None and source.data.dataset is None:
        raise _no_gold(project)
    cells = list_cells(project)
    return cells, {c: cell_settings(source, c) for c in cells if c.system not in WITHOUT_CROWD}


def sweep(
    project: JobSettings,
    goal: float,
    measure: Measure = lambda runner, numbers: map(runner.measure, numbers),
    open_executor: OpenExecutor | None = None,
) -> None:
    """Measure the cells that are not known yet, and write the table, the plot and the report."""
    cells, settings = plan(project)
    _prepare_folder(project)
    reading = _for_reading(project, next(iter(settings.values())))
    with (
        open_job(reading, open_executor=open_executor) as base,
        SweepResults(work_dir(project) / "results.sqlite") as results,
        _warning_once("dprewrite.check_public_file"),
    ):
        _read_records(project, base)
        runner = CellRunner(base, results, cells, settings)
        due = [number for number, cell in enumerate(cells, start=1) if runner.recall(cell) is None]
        known = len(cells) - len(due)
        for _ in tracked(
            measure(runner, due), "Sweeping", "settings", len(cells), done=known, each=30
        ):
            pass
        rows = [asdict(cell) | (runner.recall(cell) or {}) for cell in cells]
        write_outputs(project, runner, rows, goal)


def _for_reading(project: JobSettings, any_cell: JobSettings) -> JobSettings:
    """A cell's project with the owner's persons and ledger, which say what has been forgotten."""
    if project.sweep.labelled:
        return any_cell
    privacy = any_cell.privacy.model_copy(update={"ledger": project.privacy.ledger})
    data = project.data.model_copy(update={"known": None})  # they would flatter every setting
    return any_cell.model_copy(update={"data": data, "privacy": privacy})


def _prepare_folder(project: JobSettings) -> None:
    if project.run_dir.is_file():
        raise InputError(f"{project.origin}: run_dir must be a folder.")
    for folder in (project.run_dir, sweep_dir(project), work_dir(project)):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    sweep_dir(project).chmod(0o700)


def _read_records(project: JobSettings, base: Job) -> None:
    if project.sweep.labelled:
        write_stand_in(project)
    pipeline.ingest(base)
    store, records, target = base.store, base.store.records.all(), base.inputs.target
    fingerprint = store.hash([astuple(record) for record in records])
    if store.get("records") != fingerprint:
        # Nothing made from a record may outlast it.
        store.remove_files(VOTES_NAME, run_files.LABELS)
        with store.transaction():
            store.start_over()
            store.redactions.remove(store.redactions.all())
            store.put("drawn", None)
            store.put("records", fingerprint)
    gold = {record.gold for record in records} - {None}
    if not gold:
        raise _no_gold(project)
    if target is not None and target not in gold:
        raise InputError(
            f'{project.origin}: no gold label is the target, "{target}", so F1 would be 0 '
            "whatever the settings. Label more records, or change task.target."
        )


def _no_gold(project: JobSettings) -> InputError:
    return InputError(
        f"{project.origin}: a sweep needs gold labels to score against. Name their column in "
        'data.gold, or sweep on labelled public text instead: labelled = "FILE" under [sweep], '
        "with the columns text and label."
    )


@contextmanager
def _warning_once(name: str) -> Iterator[None]:
    """Every draw checks the same public text, and would repeat the same warnings."""
    seen: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        new = record.getMessage() not in seen
        seen.add(record.getMessage())
        return new

    logging.getLogger(name).addFilter(is_new)
    try:
        yield
    finally:
        logging.getLogger(name).removeFilter(is_new)
