"""Erase records from a run. The ledger keeps their charges, and a mark that keeps them out."""

import sqlite3
from collections import Counter
from collections.abc import Sequence

from corpus import InputError
from flows import checking, layout
from flows.job import Job
from flows.ledger import Mark
from flows.report.page import write_report
from flows.stages.charge import settle
from flows.stages.label import write_labels


def forget(job: Job, ids: Sequence[str], persons: Sequence[str]) -> int:
    """Erase the records with these ids or persons, and never read them again. Returns how many."""
    store = job.store
    settle(job)
    records = _find(job, ids, persons)
    named = [*ids, *(record["id"] for record in records)] if job.id_column else []
    handles = {record["handle"] for record in records} | {store.hash(name) for name in named}
    rewrites = store.db.execute("SELECT id, handle FROM items")
    items = [item for item, handle in rewrites if handle in handles]
    if {item.id for batch in store.unsent_batches() for item in batch.items} & set(items):
        raise InputError(
            "One of these records is in a batch whose sending was cut short. "
            "Finish it with `crowdveil run`, or withdraw it with `crowdveil cancel`."
        )
    # The records go last, so that a second try after a crash finds them.
    checking.read_sheet(job)
    with job.ledger() as ledger:
        store.put("ledger", ledger.identity)
        others = Counter(r["text"] for r in store.records() if r["handle"] not in handles)
        ledger.forget(
            [Mark(("id", job.id_column, name)) for name in named]
            + [Mark(("person", name)) for name in persons]
            + [Mark(("text", r["text"]), r["position"], others[r["text"]]) for r in records]
        )
    _erase_copies(job, records, items)
    with store.transaction():
        for table in ("records", "labels", "checks"):
            store.db.executemany(f"DELETE FROM {table} WHERE handle = ?", zip(handles))
        store.db.executemany("UPDATE items SET text = '' WHERE id = ?", zip(items))
        store.db.execute("DELETE FROM redactions")
    if store.get("results"):
        write_labels(job)
    write_report(job)
    return len(records)


def _find(job: Job, ids: Sequence[str], persons: Sequence[str]) -> list[sqlite3.Row]:
    store, records = job.store, job.store.records()
    if persons and not job.project.data.person:
        raise InputError("This project has no data.person. Name the records by id.")
    # A record that has left the data file is still known by its handle.
    past = set(store.column("SELECT handle FROM covered"))
    for column, names in (("id", ids), ("person", persons)):
        present = {record[column] for record in records}
        for number, name in enumerate(names, start=1):
            known = name in present or (column == "id" and store.hash(name) in past)
            if not known and not _is_marked(job, column, name):
                raise InputError(
                    f"Nothing was erased: the run has no record for {column} number {number} of "
                    "those you gave. Check its spelling."
                )
    wanted_ids, wanted_persons = set(ids), set(persons)
    return [r for r in records if r["id"] in wanted_ids or r["person"] in wanted_persons]


def _is_marked(job: Job, column: str, name: str) -> bool:
    with job.ledger() as ledger:
        marks = ledger.marks()
    return bool(marks("id", job.id_column, name) if column == "id" else marks("person", name))


def _erase_copies(job: Job, records: list[sqlite3.Row], items: list[str]) -> None:
    if job.project.labels.vector_cache is not None:
        texts = [record["text"] for record in records]
        shown = dict(job.store.db.execute("SELECT id, text FROM items"))
        redactions = job.store.column("SELECT text FROM redactions")
        job.encoder.forget([*texts, *redactions, *(shown[item] for item in items)])
    job.remove(*layout.WORK, *layout.SHOWN_LOCALLY, layout.CHECK_SHEET)
    if job.store.has_batches():
        job.backend.forget(items)
