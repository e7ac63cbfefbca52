"""Draw the texts that may be shown: once, stored with their charge before anyone sees them."""

import logging
import random
import secrets
import sqlite3
from dataclasses import dataclass, field

from corpus import InputError
from dprewrite import Guarantee, explain
from flows import rewriters
from flows.job import Job
from flows.ledger import dump_guarantee
from flows.stages.charge import settle
from flows.stages.redact import redacted
from flows.stages.selection import is_central, records_to_release, sample
from flows.store import new_id

logger = logging.getLogger(__name__)

MIN_CENTRAL_RECORDS = 100


@dataclass(frozen=True, repr=False)
class Draw:
    """A rewriter's output: texts that stand for one record each, or a pool that stands for none."""

    guarantee: Guarantee | None
    rewrites: list[tuple[sqlite3.Row, tuple[str, ...]]] = field(default_factory=list)
    pool: list[str] = field(default_factory=list)


def release(job: Job) -> None:
    _store_controls(job)
    if records := _within_budget(job, records_to_release(job)):
        _check_public(job)
        draw = _draw(job, records)
        _store(job, draw, records)
        settle(job)
        _warn(job, draw.guarantee)
    if not job.store.releases():
        raise InputError(f"{job.project.data.path}: no record has any text. Check data.text.")
    if job.project.privacy.pooled and not job.store.column(
        "SELECT 1 FROM items WHERE release > ''"
    ):
        raise InputError(
            "No sentence survived the noise: the corpus is too small or too varied for this ε, "
            'which has been charged all the same. Set run_dir to a new folder; use "proxy" with '
            "public text, or more records and a privacy.budget that pays for a second try."
        )


def _warn(job: Job, guarantee: Guarantee | None) -> None:
    if guarantee is None or not guarantee.epsilon or job.project.simulated:
        return
    units = job.store.column("SELECT count(DISTINCT coalesce(person, handle)) FROM records")[0]
    for warning in explain(guarantee, records=units).warnings:
        logger.warning(warning)
    if job.project.pii.model_fields_set - {"types", "replacement"}:
        logger.warning(
            "The guarantee holds only if the lists, patterns and models under [pii] were made "
            "without looking at these records."
        )


def _within_budget(job: Job, records: list[sqlite3.Row]) -> list[sqlite3.Row]:
    """A first release is refused whole. A later one leaves out the records that cannot pay."""
    if not records or job.project.simulated or job.project.privacy.rewriter == "proxy":
        return records
    request = (job.subjects(records), rewriters.promised(job), job.budget)
    with job.ledger() as ledger:
        if not job.store.releases():
            ledger.check(*request, id_column=job.id_column)
            return records
        affordable = ledger.affordable(*request, id_column=job.id_column)
    if not all(affordable):
        logger.warning(
            "%d new or changed records are held back: another release would pass privacy.budget.",
            affordable.count(False),
        )
    return [record for record, fits in zip(records, affordable, strict=True) if fits]


def _check_public(job: Job) -> None:
    if job.project.privacy.rewriter in ("adept", "nearest", "proxy") and job.project.data.public:
        rewriters.check_public(job, job.public, str(job.project.data.public))


def _draw(job: Job, records: list[sqlite3.Row]) -> Draw:
    rewriter = job.project.privacy.rewriter
    if rewriter == "proxy":
        return Draw(rewriters.promised(job), pool=rewriters.public_pool(job))
    if is_central(job) and len(records) < MIN_CENTRAL_RECORDS:
        raise InputError(
            f'Rewriter "{rewriter}" has too little to train on: without public text it learns '
            f"from the records, and needs {MIN_CENTRAL_RECORDS} at the very least (a few thousand "
            'for good labels). Give it more, or set data.public and use "proxy" or "adept".'
        )
    texts = redacted(job, [record["text"] for record in records])
    if rewriter == "none":
        return Draw(None, [(record, (text,)) for record, text in zip(records, texts, strict=True)])
    if rewriter == "synthetic":
        persons = [record["person"] for record in records] if job.project.data.person else None
        guarantee, pool = rewriters.synthesize(job, texts, persons)
        return Draw(guarantee, pool=pool)
    mechanism = rewriters.fit(job, texts)
    if is_central(job):
        records = sample(job, records)
        texts = redacted(job, [record["text"] for record in records])
    rewrites = rewriters.rewrite(job, mechanism, texts)
    return Draw(mechanism.guarantee, list(zip(records, rewrites, strict=True)))


def _store(job: Job, draw: Draw, records: list[sqlite3.Row]) -> None:
    seed = job.project.privacy.seed
    rng = random.SystemRandom() if seed is None else random.Random(seed)
    name, store = secrets.token_hex(16), job.store
    items: list[tuple] = [(new_id(), new_id(), text, name, None, None, 1) for text in draw.pool]
    for record, versions in draw.rewrites:
        group = new_id()
        items += [
            (new_id(), group, text, name, record["handle"], record["digest"], number)
            for number, text in enumerate(versions, start=1)
        ]
    rng.shuffle(items)
    unpaid = job.project.privacy.epsilon is not None and not job.project.simulated
    with store.transaction():
        store.db.execute(
            "INSERT INTO releases VALUES (?, ?, ?, ?, ?)",
            (
                name,
                dump_guarantee(draw.guarantee),
                rng.getrandbits(63),
                unpaid,
                job.project.privacy.pii,
            ),
        )
        store.db.executemany(
            "INSERT INTO covered VALUES (?, ?, ?)",
            ((record["handle"], record["digest"], name) for record in records),
        )
        store.db.executemany("INSERT INTO items VALUES (?, ?, ?, ?, ?, ?, ?, NULL)", items)


def _store_controls(job: Job) -> None:
    """Keep the control questions as items that look like any other, in step with their file."""
    store, controls = job.store, job.controls
    stored = dict(store.db.execute("SELECT text, id FROM items WHERE answer IS NOT NULL"))
    if controls.keys() - stored.keys():
        rewriters.check_public(job, list(controls), str(job.project.crowd.controls))
    if job.task.examples and not store.has_batches():
        rewriters.check_public(job, list(job.task.examples), "task.examples")
    with store.transaction():
        for text in stored.keys() - controls.keys():
            store.db.execute(
                "DELETE FROM items WHERE id = ? AND id NOT IN (SELECT item FROM asked)",
                (stored[text],),
            )
        store.db.executemany(
            "INSERT INTO items (id, grp, text, answer) VALUES (?1, ?2, ?3, ?4) "
            "ON CONFLICT DO UPDATE SET answer = ?4",
            ((stored.get(text) or new_id(), new_id(), text, controls[text]) for text in controls),
        )
