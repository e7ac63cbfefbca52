"""Have the rewriter write a pool's texts, one round at a time, from a draw that has been charged.

A writer may be hosted, so like the planner this reads no private text. If it fails, the draw stays
as it is, and the next run writes from it.
"""

import logging
from dataclasses import replace

from corpus import InputError
from crowdveil.rewriters.base import LONGEST_WRITTEN
from crowdveil.stages.rounds.plan import Planner
from crowdveil.store import Release
from crowdveil.store.rows import PoolSource

logger = logging.getLogger(__name__)


def write_what_is_due(planner: Planner) -> None:
    """Each round is written once, so that what a preview shows is what is sent."""
    store, settings = planner.store, planner.settings
    for release in store.releases.all():
        source = store.releases.source(release)
        if source is None or (done := planner.rounds_done(release)) is None:
            continue
        rewriter, total = settings.privacy, settings.max_texts or 0
        digest = store.hash(repr(planner.task), rewriter.writing(), total)
        # After the last round, only a greater max_texts brings another.
        is_over = done >= rewriter.most_rounds and total <= (source.total or 0)
        if is_over:
            continue
        if (done, digest) != (source.rounds, source.digest):
            _write(planner, release, replace(source, rounds=done, digest=digest, total=total))
        else:
            _warn_if_none_is_left(planner, release, total)


def _warn_if_none_is_left(planner: Planner, release: Release, total: int) -> None:
    """A round that was vetoed whole is not written again unasked, since no one would read it."""
    items, sent = planner.store.items, planner.store.batches.asked()
    pool = items.pool(release)
    published = len(pool) + items.count_vetoed_after_asking(release)
    if published < total and all(item.id in sent for item in pool):
        logger.warning(
            "No text is left for the next round, so only %d of the %d texts were published. To "
            "have the round written again, change crowd.max_texts or the labels' descriptions.",
            published,
            total,
        )


def _write(planner: Planner, release: Release, source: PoolSource) -> None:
    store, rewriter, public = planner.store, planner.settings.privacy, set(planner.public)
    assert source.rounds is not None
    # Any that are left were written for other settings.
    store.items.drop_unpublished([i.id for i in store.items.pool(release) if i.text not in public])
    texts: list[str] = []
    if votes := planner.round(release, source.rounds):
        if recipient := rewriter.recipient():
            store.history.add_writer(recipient)
        known = {item.text for item in store.items.all()}
        written = rewriter.write(source.text, votes)
        texts = [t for t in written if t not in known and len(t.encode()) <= LONGEST_WRITTEN]
        if not (texts or votes.pool):
            raise InputError(
                "The writer wrote no text that can be shown. Name another in privacy.writer, and "
                "run again: that spends no more ε."
            )
    store.releases.add_written(release, texts, source)
