"""Which records the next release draws on. Under a guarantee, no choice here looks at a text."""

import random
import sqlite3

from flows.job import Job


def is_central(job: Job) -> bool:
    """Whether the rewriter makes one release for the whole corpus, and none for later records."""
    privacy = job.project.privacy
    return privacy.pooled or (privacy.rewriter == "adept" and not job.project.has_public)


def records_to_release(job: Job) -> list[sqlite3.Row]:
    """All records for a central rewriter; for the others, new or changed ones up to max_texts."""
    store, protected = job.store, job.project.privacy.rewriter != "none"
    if store.get("closed"):
        return []
    if store.releases() and (is_central(job) or job.project.labels.new_records == "transfer"):
        return []
    if is_central(job):
        return store.records()
    if protected and store.releases() and job.id_column is None:
        return []  # without ids, an edited record would pass for a new one and be charged afresh
    records = uncovered(job)
    if not protected:
        records = [record for record in records if record["text"].strip()]
    return sample(job, records)


def uncovered(job: Job) -> list[sqlite3.Row]:
    """The records whose present text no release has drawn on."""
    return job.store.db.execute(
        "SELECT records.* FROM records LEFT JOIN covered USING (handle, digest) "
        "WHERE release IS NULL ORDER BY position"
    ).fetchall()


def sample(job: Job, records: list[sqlite3.Row]) -> list[sqlite3.Row]:
    """As many of the records as max_texts still has room for, the same ones at every call."""
    if job.project.max_texts is None:
        return records
    drawn = job.store.column("SELECT count(DISTINCT grp) FROM items WHERE release IS NOT NULL")[0]
    room = max(job.project.max_texts - drawn, 0)
    seed = job.project.privacy.seed
    rng = random.Random(job.store.hash("sample", drawn) if seed is None else seed)
    return rng.sample(records, room) if room < len(records) else records
