"""Have the rewriter write a pool's texts, one round at a time, from a draw that has been charged.

A writer may be hosted, so like the planner this reads no private text. If it fails, the draw stays
as it is, and the next run writes from it.
"""

from dataclasses import replace

from corpus import InputError
from crowdveil.rewriters.base import LONGEST_WRITTEN
from crowdveil.stages.plan import Planner
from crowdveil.store import Release
from crowdveil.store.rows import Source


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
        if not is_over and (done, digest) != (source.rounds, source.digest):
            _write(planner, release, replace(source, rounds=done, digest=digest, total=total))


def _write(planner: Planner, release: Release, source: Source) -> None:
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
