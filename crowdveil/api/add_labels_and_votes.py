"""Labels and votes that the owner hands to a job as DataFrames. A fault in one row takes none."""

from typing import TYPE_CHECKING

from corpus.errors import InputError
from corpus.label_syntax import ABSTENTION
from corpus.tables.cells import as_text
from corpus.tables.dataframes import frame_table
from corpus.vote_exports.rejected_votes import standing
from corpus.vote_exports.tool_exports import VoteColumns, find_votes
from crowd import Vote
from crowd.files.formats.inbox_tables import parse_seconds
from crowdveil import pipeline
from crowdveil.api.check_and_review import relabel
from crowdveil.gold_and_known_labels import read_labels
from crowdveil.stage_context import Job
from crowdveil.stages.label_change import OUTDATED
from crowdveil.store.row_types import StoredRecord

if TYPE_CHECKING:
    import pandas as pd

_ROW = "The DataFrame, row {}".format


def add_labels(job: Job, frame: "pd.DataFrame") -> int:
    store, data = job.store, job.settings.data
    table = frame_table(frame)
    label = table.find("label") or table.find(data.known or "label") or table.column("label")
    for stage in (pipeline.reconcile, pipeline.settle, pipeline.ingest):
        stage(job)
    if id_column := table.find(data.id or "id") or table.find("id"):
        by_name = {record.id: record for record in store.records.all()}
        rows = list(table)
        names = [row.text(id_column).strip() for row in rows]
    else:
        by_name, rows = _by_index(job), list(table)
        names = [repr(name) for name in frame.index[[row.number - 1 for row in rows]].tolist()]
    cells = [row.text(label).strip() for row in rows]
    history = job.inputs.label_history
    answers = read_labels(
        cells, history, "known", lambda n: _ROW(rows[n].number), in_use=history.labels
    )
    given: dict[str, str] = {}
    for row, name, cell, answer in zip(rows, names, cells, answers, strict=True):
        if answer is None and cell != ABSTENTION:
            continue
        if name not in by_name:
            fault = "the job has no such record. Check its id."
        elif given.setdefault(name, answer or cell) != (answer or cell):
            fault = "an earlier row gives this record another label. Keep one."
        elif by_name[name].known not in (None, answer):
            fault = "the record has another label in data.known. Correct it there."
        else:
            continue
        raise InputError(f"{_ROW(row.number)}: {fault} No label was added.")
    with store.transaction():
        for name, answer in given.items():
            if answer == ABSTENTION:
                store.known.remove(by_name[name])
                store.trained_on = None
            else:
                store.known.answer(by_name[name], answer)
    if store.results:
        relabel(job)
    return sum(answer != ABSTENTION for answer in given.values())


def _by_index(job: Job) -> dict[str, StoredRecord]:
    """The records by their index in the owner's DataFrame."""
    source = job.inputs.frame_rows(job.store)
    if source is None or not source.index.is_unique:
        raise InputError("The DataFrame has no column 'id'. Add one that names each record.")
    index = source.index.tolist()
    return {repr(index[record.position - 1]): record for record in job.store.records.all()}


def add_votes(job: Job, frame: "pd.DataFrame") -> int:
    store, task = job.store, job.workplace.task
    rows = list(find_votes(frame_table(frame, expect=VoteColumns().expected())))
    casts = [(row.item.strip(), row.worker.strip(), as_text(row.label).strip()) for row in rows]
    counts = standing(casts, [row.status for row in rows])
    asked, votes = store.batches.asked(), dict[tuple[str, str], Vote]()
    for row, (item, worker, cell), does_count in zip(rows, casts, counts, strict=True):
        if not does_count:
            continue
        vote = Vote(item, worker, task.accepted.read(row.label), parse_seconds(row.seconds))
        if item not in asked:
            fault = (
                "the item has not been published. Use the ids of a batch or, for labels of the "
                "records themselves, add_labels."
            )
        elif not worker:
            fault = "the worker is empty. Name who gave this label."
        elif vote.label is None and cell not in ("", ABSTENTION):
            fault = f"the label must be {task.choices.expected}, or {ABSTENTION} to abstain."
        elif votes.setdefault((item, worker), vote).label != vote.label:
            fault = "this worker gave the item another label in an earlier row. Keep one."
        else:
            continue
        raise InputError(f"{_ROW(row.number)}: {fault} No vote was added.")
    with store.transaction():
        if store.votes.replace(votes.values()) and store.results:
            store.votes_used = OUTDATED
    return len(votes)
