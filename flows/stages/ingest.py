"""Bring the store's records into line with the data file."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import compress

from corpus import InputError, Record, Records, match_label, read_records
from flows.job import Job
from flows.settings.tables import DataSettings

logger = logging.getLogger(__name__)


def ingest(job: Job) -> None:
    records, id_column = _read(job)
    store = job.store
    if store.releases() and id_column != job.id_column:
        if (store.has_batches() and not job.project.simulated) or _has_spent(job):
            raise InputError(
                f"{job.project.data.path}: the id column has changed since this run began, so its "
                "records cannot be matched. Restore it, or set run_dir to a new folder."
            )
        job.start_over()
    rows = list(compress(_rows(job, records, id_column), _remembered(job, records, id_column)))
    with store.transaction():
        store.db.execute("DELETE FROM records")
        store.db.executemany("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        store.db.execute(
            "DELETE FROM checks WHERE (handle, digest) NOT IN (SELECT handle, digest FROM records)"
        )
        store.put("id_column", id_column)
        store.put("source", job.project.data.dataset or _source_name(job))


def _remembered(job: Job, records: Records, id_column: str | None) -> list[bool]:
    """For each record, whether it has not been forgotten, in this run or another on its data."""
    if not (job.store.get("ledger") or job.project.ledger_path.exists()):
        return [True] * len(records)
    with job.ledger() as ledger:
        marks = ledger.marks()
    keep = [not (marks("id", id_column, r.id) or marks("person", r.person)) for r in records]
    copies = defaultdict(list)
    for row, record in enumerate(records):
        copies[record.text].append(row)
    # Ids get renumbered, so texts are marked too. Each mark drops one record at the most.
    for text, rows in copies.items():
        if found := marks("text", text):
            left = [row for row in rows if keep[row]]
            spare = len(left) - min(mark.others for mark in found)
            for mark in found[: max(min(len(found) - (len(rows) - len(left)), spare), 0)]:
                _, row = min((abs(row + 1 - mark.position), row) for row in left if keep[row])
                keep[row] = False
    if not all(keep):
        logger.warning(
            "Skipping %d forgotten records that are still in the data.", keep.count(False)
        )
    return keep


def _has_spent(job: Job) -> bool:
    return job.project.privacy.epsilon is not None and not job.project.simulated


def _source_name(job: Job) -> str:
    assert job.project.data.path is not None
    return job.project.data.path.stem


def _read(job: Job) -> tuple[Records, str | None]:
    data = job.project.data
    if job.dataset is not None:
        return Records(job.dataset.crowd, id_column=None), f"{data.dataset} id"
    records = read_data(data)
    return records, records.id_column and records.id_column.strip().casefold()


def read_data(data: DataSettings) -> Records:
    assert data.path is not None
    return read_records(
        data.path,
        text=data.text_columns,
        id=None if data.id == "id" else data.id,
        gold=data.gold,
        person=data.person,
    )


def _rows(job: Job, records: Records, id_column: str | None) -> Iterator[tuple]:
    copies: Counter[str] = Counter()
    for position, record in enumerate(records, start=1):
        digest = job.store.hash("text", record.text)
        copies[digest] += 1
        # Row numbers shift, so a record without an id is known by its text.
        handle = job.store.hash(record.id) if id_column else job.store.hash(digest, copies[digest])
        gold = _gold(job, record, records.where(position - 1))
        yield handle, digest, position, record.id, record.text, gold, record.person


def _gold(job: Job, record: Record, place: str) -> str | None:
    if record.gold is None:
        return None
    if (gold := match_label(record.gold, job.task.labels)) is None:
        raise InputError(
            f"{place}: the gold label is not one of {', '.join(job.task.labels)}. "
            "Correct it, or leave it empty."
        )
    return gold
