"""Send batches to the crowd and bring votes back: the only stages that reach outside."""

import tempfile
from collections import defaultdict
from datetime import date
from pathlib import Path

from corpus import InputError, write_rows
from crowd import Batch
from flows import layout
from flows.job import Job
from flows.stages.charge import charge_unprotected, require_paid
from flows.stages.plan import plan
from flows.store import new_id


def publish(job: Job) -> int:
    """Finish any batch that was cut short, send those that are due, and count the new ones."""
    for batch in job.store.unsent_batches():
        _send(job, batch)
    planned = plan(job)
    for release, batch in planned:
        job.backend.check(batch)
        require_paid(job, release)
        charge_unprotected(job, batch)
        job.store.add_batch(batch, release, job.backend.cost(batch))
        _send(job, batch)
    return len(planned)


def collect(job: Job) -> None:
    if job.store.has_batches():
        job.store.add_votes(job.backend.collect())


def close(job: Job) -> None:
    """Withdraw open work, and publish nothing more."""
    with job.store.transaction():
        job.store.put("closed", True)
        job.store.db.execute("UPDATE batches SET sent = 1")
        job.store.waive_missing_answers()
    job.backend.cancel()
    collect(job)
    job.store.put("withdrawn", True)


def resume(job: Job) -> None:
    """Wait no longer for the votes that are missing, and let publishing go on."""
    collect(job)
    with job.store.transaction():
        job.store.put("closed", False)
        job.store.put("withdrawn", False)
        job.store.waive_missing_answers()


def ask_again(job: Job) -> None:
    """Set the votes aside and keep the draw, so that its texts can be published afresh.

    That is post-processing, and costs no ε. Items get new ids, since a backend knows the old.
    """
    store = job.store
    if not store.has_batches():
        return
    if not store.get("settings")["drawing"].get("privacy.epsilon") or job.project.simulated:
        raise InputError("This job spends no ε. To ask again, set run_dir to a new folder.")
    if not store.get("withdrawn"):
        raise InputError("Withdraw the earlier work first, with `crowdveil cancel`.")
    archive = Path(tempfile.mkdtemp(prefix=f"earlier-{date.today()}-", dir=job.run_dir))
    votes = store.db.execute("SELECT item, text, worker, label FROM votes JOIN items ON id = item")
    write_rows(archive / "votes.csv", ("item", "text", "worker", "label"), map(dict, votes))
    if (job.run_dir / "inbox").exists():
        (job.run_dir / "inbox").rename(archive / "inbox")
    job.remove("outbox", *layout.SHOWN_LOCALLY, *layout.RESULTS)
    groups: dict[str, str] = defaultdict(new_id)
    items = store.db.execute("SELECT id, grp FROM items").fetchall()
    with store.transaction():
        store.clear_votes()
        store.db.executemany(
            "UPDATE items SET id = ?, grp = ? WHERE id = ?",
            ((new_id(), groups[group], item) for item, group in items),
        )


def _send(job: Job, batch: Batch) -> None:
    job.backend.publish(batch)
    job.store.db.execute("UPDATE batches SET sent = 1 WHERE name = ?", (batch.name,))
