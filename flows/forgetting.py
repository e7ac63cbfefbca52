"""Erase records from a run. Their charges stay in the ledger, which knows them only by hashes."""

import shutil
import sqlite3
from collections.abc import Sequence

from corpus import InputError
from flows import checking
from flows.job import Job
from flows.report.page import write_report
from flows.report.preview import PREVIEW_NAME
from flows.stages.charge import settle
from flows.stages.label import write_labels


def forget(job: Job, ids: Sequence[str], persons: Sequence[str]) -> int:
    """Erase the records with these ids or persons, and never read them again. Returns how many."""
    store = job.store
    settle(job)
    records = _find(job, ids, persons)
    handles = {record["handle"] for record in records}
    if job.id_column is not None:
        handles |= {store.hash(name) for name in ids}
    items = [item for item, handle in store.db.execute(_REWRITES) if handle in handles]
    if {item.id for batch in store.batches(unsent_only=True) for item in batch.items} & set(items):
        raise InputError(
            "One of these records is in a batch whose sending was cut short. "
            "Finish it with `crowdveil run`, or withdraw it with `crowdveil cancel`."
        )
    # The copies go first and the records last, so that a second try after a crash finds them.
    checking.read_sheet(job)
    _erase_copies(job, records, items)
    with store.transaction():
        rows = [(handle,) for handle in handles]
        for table in ("records", "labels", "checks"):
            store.db.executemany(f"DELETE FROM {table} WHERE handle = ?", rows)
        names = handles | {store.hash("person", person) for person in persons}
        store.db.executemany("REPLACE INTO forgotten VALUES (?)", ((name,) for name in names))
        store.db.executemany("UPDATE items SET text = '' WHERE id = ?", ((i,) for i in items))
        store.db.execute("DELETE FROM redactions")
    if store.get("results"):
        write_labels(job)
    write_report(job)
    return len(records)


_REWRITES = "SELECT id, handle FROM items WHERE handle IS NOT NULL"


def _find(job: Job, ids: Sequence[str], persons: Sequence[str]) -> list[sqlite3.Row]:
    store, records = job.store, job.store.records()
    if persons and not job.project.data.person:
        raise InputError("This project has no data.person. Name the records by id.")
    # A record that has left the data file, or was forgotten before, is known by its hash.
    past = set(store.column("SELECT handle FROM covered UNION SELECT handle FROM forgotten"))
    for column, names, prefix in (("id", ids, ()), ("person", persons, ("person",))):
        present = {record[column] for record in records}
        for number, name in enumerate(names, start=1):
            if name not in present and store.hash(*prefix, name) not in past:
                raise InputError(
                    f"Nothing was erased: the run has no record for {column} number {number} of "
                    "those you gave. Check its spelling."
                )
    wanted_ids, wanted_persons = set(ids), set(persons)
    return [r for r in records if r["id"] in wanted_ids or r["person"] in wanted_persons]


def _erase_copies(job: Job, records: list[sqlite3.Row], items: list[str]) -> None:
    if job.project.labels.vector_cache is not None:
        job.encoder.forget([record["text"] for record in records])
    for folder in ("vectors", "dry-run", "dask", "sweep/work"):
        if (job.run_dir / folder).exists():
            shutil.rmtree(job.run_dir / folder)
    for name in (PREVIEW_NAME, checking.SHEET_NAME):
        (job.run_dir / name).unlink(missing_ok=True)
    if job.store.has_batches():
        job.backend.forget(items)
