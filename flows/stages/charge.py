"""Enter releases in the privacy ledger. A simulated crowd sees nothing real, so costs nothing."""

import sqlite3

from corpus import InputError
from crowd import Batch
from flows.job import Job


def settle(job: Job) -> None:
    """Charge each stored draw that is still unpaid, as after a crash.

    A draw is stored first and charged second, so that one charge can never pay for two draws.
    This must run before the records are read again, while they are the ones that were drawn on.
    """
    if job.project.simulated:
        return
    for release in job.store.releases():
        if release.guarantee is None or release.guarantee.epsilon == 0:
            continue
        with job.ledger() as ledger:
            if release.unpaid:
                subjects = job.subjects(_covered(job, release.id))
                try:
                    ledger.charge(
                        release.id, subjects, release.guarantee, job.budget, id_column=job.id_column
                    )
                except InputError:
                    job.store.discard(release)
                    raise
                job.store.db.execute("UPDATE releases SET unpaid = 0 WHERE id = ?", (release.id,))
            elif not ledger.knows(release.id):
                raise InputError(
                    f"{ledger.path} is not the ledger that this run was charged to. "
                    "Restore that file, or name it in privacy.ledger."
                )


def charge_unprotected(job: Job, batch: Batch) -> None:
    """Enter the records that a batch shows with no guarantee, as no budget holds for them after."""
    if job.project.simulated or job.project.privacy.rewriter != "none":
        return
    query = "SELECT records.* FROM items JOIN records USING (handle) WHERE items.id = ?"
    records = [row for item in batch.items for row in job.store.db.execute(query, (item.id,))]
    entry = job.store.hash("shown", [item.id for item in batch.items])
    with job.ledger() as ledger:
        ledger.charge(entry, job.subjects(records), None, job.budget, id_column=job.id_column)


def _covered(job: Job, release: str) -> list[sqlite3.Row]:
    query = "SELECT records.* FROM covered JOIN records USING (handle) WHERE release = ?"
    return job.store.db.execute(query, (release,)).fetchall()
