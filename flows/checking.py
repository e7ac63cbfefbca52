"""The owner's own labels for a uniform sample of the records. They never leave the machine."""

import random
import sqlite3
from pathlib import Path

from corpus import InputError, match_label, open_table, write_rows
from flows import layout
from flows.job import Job


def extend_sample(job: Job, size: int) -> None:
    """Draw records until the sample has `size`. Its order is random, so any start of it is fair."""
    sampled = set(job.store.column("SELECT handle FROM checks"))
    rest = [r for r in job.store.records() if r["text"].strip() and r["handle"] not in sampled]
    drawn = random.SystemRandom().sample(rest, min(max(size - len(sampled), 0), len(rest)))
    with job.store.transaction():
        job.store.db.executemany(
            "INSERT INTO checks VALUES (?, ?, NULL)", ((r["handle"], r["digest"]) for r in drawn)
        )


def sample(job: Job) -> list[sqlite3.Row]:
    return job.store.db.execute(
        "SELECT handle, id, text, label FROM checks JOIN records USING (handle) "
        "ORDER BY checks.rowid"
    ).fetchall()


def answer(job: Job, handle: str, label: str) -> None:
    job.store.db.execute("UPDATE checks SET label = ? WHERE handle = ?", (label, handle))


def write_sheet(job: Job) -> Path:
    """The sample as a table to fill in. It leaves out our labels, which would sway the owner."""
    rows = ({"key": _key(row), "text": row["text"], "label": row["label"]} for row in sample(job))
    write_rows(job.run_dir / layout.CHECK_SHEET, ("key", "text", "label"), rows)
    return job.run_dir / layout.CHECK_SHEET


def read_sheet(job: Job) -> None:
    path = job.run_dir / layout.CHECK_SHEET
    if not path.is_file():
        return
    handles = {_key(row): row["handle"] for row in sample(job)}
    table = open_table(path, expect=("key", "label"))
    key_column, label_column = table.column("key"), table.column("label")
    with job.store.transaction():
        for row in table:
            handle, given = handles.get(row.text(key_column).strip()), row.text(label_column)
            if handle is None or given.strip() in ("", "?"):
                continue  # a record that has since changed or gone, or one left for later
            if (label := match_label(given, job.task.labels)) is None:
                raise InputError(
                    f"{path}, row {row.number}: unknown label. "
                    f"Use one of {', '.join(job.task.labels)}, or leave it empty."
                )
            answer(job, handle, label)


def _key(row: sqlite3.Row) -> str:
    # Not the id, which a spreadsheet would turn from 007 into 7.
    return f"k{row['handle'][:12]}"
