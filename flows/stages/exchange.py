"""Send batches to the crowd and bring votes back: the only stages that reach outside."""

from crowd import Batch
from flows.job import Job
from flows.stages.charge import charge_unprotected
from flows.stages.plan import plan


def publish(job: Job) -> int:
    """Finish any batch that was cut short, send those that are due, and count the new ones."""
    for batch in job.store.batches(unsent_only=True):
        _send(job, batch)
    planned = plan(job)
    for release, batch in planned:
        job.backend.check(batch)
        charge_unprotected(job, batch)
        job.store.add_batch(batch, release, job.backend.cost(batch))
        _send(job, batch)
    return len(planned)


def collect(job: Job) -> None:
    if not job.store.has_batches():
        return
    if job.project.simulated:
        # Simulated workers keep nothing between processes, and vote the same way again.
        for batch in job.store.batches():
            job.backend.publish(batch)
    job.store.add_votes(job.backend.collect())


def close(job: Job) -> None:
    """Withdraw open work, and ask nothing more of the releases that have begun."""
    with job.store.transaction():
        job.store.db.execute(
            "UPDATE releases SET closed = 1 WHERE id IN (SELECT release FROM batches)"
        )
        job.store.db.execute("UPDATE batches SET sent = 1")
    if job.store.has_batches():
        job.backend.cancel()


def _send(job: Job, batch: Batch) -> None:
    job.backend.publish(batch)
    job.store.db.execute("UPDATE batches SET sent = 1 WHERE name = ?", (batch.name,))
