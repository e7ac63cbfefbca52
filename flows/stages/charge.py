"""Enter releases in the privacy ledger. A simulated crowd sees nothing real, so costs nothing."""

import sqlite3

from corpus import InputError
from crowd import Batch
from dprewrite import Guarantee
from flows.job import Job
from flows.ledger import OverBudget
from flows.store import Release


def settle(job: Job) -> None:
    """Charge each stored draw that is still unpaid, as after a crash.

    A draw is stored first and charged second, so that one charge can never pay for two draws.
    This must run before the records are read again, while they are the ones that were drawn on.
    """
    for release in job.store.releases():
        if not release.unpaid:
            require_paid(job, release)
        else:
            try:
                _charge(job, release.id, _covered(job, release.id), release.guarantee)
            except OverBudget:
                job.store.discard(release)
                raise
            job.store.db.execute("UPDATE releases SET unpaid = 0 WHERE id = ?", (release.id,))


def require_paid(job: Job, release: Release) -> None:
    """Refuse a draw that real workers may not see, whatever the store says of it."""
    if job.project.simulated or release.guarantee is None or release.guarantee.epsilon == 0:
        return
    with job.ledger() as ledger:
        if not (release.guarantee.releasable and ledger.knows(release.id)):
            raise InputError(
                f"{ledger.path} has no charge for the texts in {job.run_dir}. Restore a newer copy "
                "of it, or set run_dir to a new folder."
            )


def charge_unprotected(job: Job, batch: Batch) -> None:
    """Enter the records that a batch shows with no guarantee, as no budget holds for them after."""
    if job.project.simulated or job.project.privacy.rewriter != "none":
        return
    query = "SELECT records.* FROM items JOIN records USING (handle) WHERE items.id = ?"
    records = [row for item in batch.items for row in job.store.db.execute(query, (item.id,))]
    entry = job.store.hash("shown", [item.id for item in batch.items])
    _charge(job, entry, records, None)


def _charge(job: Job, entry: str, records: list[sqlite3.Row], guarantee: Guarantee | None) -> None:
    budget = job.budget
    with job.ledger() as ledger:
        job.store.put("ledger", ledger.identity)
        loosest = job.store.get("budget") or (0, 0)
        job.store.put("budget", [max(loosest[0], budget.epsilon), max(loosest[1], budget.delta)])
        ledger.charge(entry, job.subjects(records), guarantee, budget, id_column=job.id_column)


def _covered(job: Job, release: str) -> list[sqlite3.Row]:
    query = "SELECT records.* FROM covered JOIN records USING (handle) WHERE release = ?"
    return job.store.db.execute(query, (release,)).fetchall()
