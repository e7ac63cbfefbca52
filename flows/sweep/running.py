"""A sweep from start to finish. It knows nothing of Prefect, which only supplies `step`."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial

from tqdm import tqdm

from corpus import InputError
from corpus.errors import require
from flows import layout
from flows.job import Job, open_job
from flows.settings.project import Project
from flows.stages.ingest import ingest
from flows.sweep.grid import WITHOUT_CROWD, Cell, cell_project, list_cells, sweep_dir, work_dir
from flows.sweep.memory import Memory
from flows.sweep.report import write_outputs
from flows.sweep.stand_in import with_stand_in, write_stand_in
from flows.sweep.workbench import VOTES_NAME, Workbench

Step = Callable[[int, Callable[[], None]], None]
"""Does the work of the cell with this number."""


def plan(project: Project) -> tuple[list[Cell], dict[Cell, Project]]:
    """Every cell, and the projects of those with a crowd. Bad settings fail here, at once."""
    require("matplotlib", extra="sweep")
    source = with_stand_in(project) if project.sweep.labelled else project
    if source.data.gold is None and source.data.dataset is None:
        raise _no_gold(project)
    cells = list_cells(project)
    return cells, {c: cell_project(source, c) for c in cells if c.system not in WITHOUT_CROWD}


def sweep(project: Project, goal: float, step: Step = lambda number, work: work()) -> None:
    """Measure the cells that are not known yet, and write the table, the plot and the report."""
    cells, projects = plan(project)
    _prepare_folder(project)
    with (
        open_job(_for_reading(project, next(iter(projects.values())))) as base,
        Memory(work_dir(project) / "results.sqlite") as memory,
        _warning_once("dprewrite.public_text"),
    ):
        _read_records(project, base)
        bench = Workbench(base, memory, projects)
        due = [(n, cell) for n, cell in enumerate(cells, start=1) if bench.recall(cell) is None]
        known = len(cells) - len(due)
        for number, cell in tqdm(due, "Sweeping", len(cells), initial=known, disable=None):
            step(number, partial(bench.measure, cell))
        rows = [asdict(cell) | (bench.recall(cell) or {}) for cell in cells]
        write_outputs(project, bench, rows, goal)


def _for_reading(project: Project, any_cell: Project) -> Project:
    """A cell's project with the owner's persons and ledger, which say what has been forgotten."""
    if project.sweep.labelled:
        return any_cell
    privacy = any_cell.privacy.model_copy(update={"ledger": project.privacy.ledger})
    return any_cell.model_copy(update={"data": project.data, "privacy": privacy})


def _prepare_folder(project: Project) -> None:
    if project.run_dir.is_file():
        raise InputError(f"{project.file}: run_dir must be a folder.")
    for folder in (project.run_dir, sweep_dir(project), work_dir(project)):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    sweep_dir(project).chmod(0o700)


def _read_records(project: Project, base: Job) -> None:
    if project.sweep.labelled:
        write_stand_in(project)
    ingest(base)
    store, records = base.store, base.store.records()
    fingerprint = store.hash([tuple(record) for record in records])
    if store.get("records") != fingerprint:
        # Nothing made from a record may outlast it.
        base.remove(VOTES_NAME, layout.LABELS)
        with store.transaction():
            store.start_over()
            store.db.execute("DELETE FROM redactions")
            store.put("drawn", None)
            store.put("records", fingerprint)
    gold = {record["gold"] for record in records} - {None}
    if not gold:
        raise _no_gold(project)
    if base.target is not None and base.target not in gold:
        raise InputError(
            f'{project.file}: no gold label is the target, "{base.target}", so F1 would be 0 '
            "whatever the settings. Label more records, or change task.target."
        )


def _no_gold(project: Project) -> InputError:
    return InputError(
        f"{project.file}: a sweep needs gold labels to score against. Name their column in "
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
