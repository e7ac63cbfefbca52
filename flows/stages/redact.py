"""Remove PII from the texts that a rewriter is about to read, keeping results as they come."""

from collections.abc import Iterator, Sequence
from itertools import islice

from tqdm import tqdm

from flows import shard_work
from flows.job import Job
from flows.stages.selection import records_to_release

CHECKPOINT = 500


def redact(job: Job) -> None:
    """Redact ahead of the draw, and drop the redactions of texts that are gone."""
    texts = [record["text"] for record in records_to_release(job)]
    if job.project.privacy.rewriter != "proxy":
        redacted(job, texts)
    stale = set(job.store.column("SELECT key FROM redactions"))
    if stale:
        stale -= set(_keys(job, [*job.store.column("SELECT text FROM records"), *job.public]))
    with job.store.transaction():
        job.store.db.executemany("DELETE FROM redactions WHERE key = ?", ((k,) for k in stale))


def redacted(job: Job, texts: Sequence[str]) -> list[str]:
    """The texts after PII removal. Each is redacted once, however often it is asked for."""
    if job.project.privacy.pii == "off" or not texts:
        return list(texts)
    store, keys = job.store, _keys(job, texts)
    known = dict(store.db.execute("SELECT key, text FROM redactions"))
    missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in known}
    if missing:
        results = zip(missing, _remove_pii(job, list(missing.values())), strict=True)
        progress = iter(tqdm(results, "Removing PII", len(missing), unit="text", disable=None))
        while done := list(islice(progress, CHECKPOINT)):
            with store.transaction():
                store.db.executemany("REPLACE INTO redactions VALUES (?, ?)", done)
            known.update(done)
    return [known[key] for key in keys]


def _remove_pii(job: Job, texts: list[str]) -> Iterator[str]:
    redactor = job.project.pii.redactor(job.project.privacy.pii)
    if job.project.compute.dask:
        return job.cluster.apply(shard_work.redact, redactor, texts)
    return (redaction.text for redaction in redactor.redact(texts))


def _keys(job: Job, texts: Sequence[str]) -> list[str]:
    return [job.store.hash(job.pii_fingerprint, text) for text in texts]
