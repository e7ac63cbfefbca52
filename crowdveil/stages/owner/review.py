"""Sittings in which the owner labels the records that will teach the classifier most."""

from crowdveil.settings import Settings
from crowdveil.stages.labels.label import gather_opinions
from crowdveil.stages.labels.training import Trainer
from crowdveil.store import Store

SITTING = 50


def open_sitting(
    store: Store, settings: Settings, trainer: Trainer, size: int | None, label: str | None
) -> None:
    """Choose records to ask about, unless some that were chosen for the same purpose are open."""
    import numpy as np

    from aggregation.transfer.review_choice import shortlist, spread

    unanswered, (old_size, old_label) = store.reviews.unanswered(), store.sitting or (None, None)
    if unanswered and size in (None, old_size) and label in (None, old_label):
        return
    size, names = size or SITTING, trainer.task.labels
    taken = {r.handle for r in (*store.reviews.sample(), *store.checks.sample())}
    taken -= {record.handle for record in unanswered}
    records = [r for r in store.records.all() if r.text.strip() and r.handle not in taken]
    known = gather_opinions(store, settings, trainer).probabilities
    # Of a record with no label nothing is known, which puts it first.
    even = np.full(len(names), 1 / len(names))
    probabilities = np.array([known.get(r.handle, even) for r in records]).reshape(-1, len(names))
    column = None if label is None else names.index(label)
    candidates = [records[row] for row in shortlist(probabilities, size, column)]
    chosen = spread(trainer.texts(candidates).vectors, size) if candidates else []
    with store.transaction():
        store.reviews.remove(unanswered)
        store.reviews.add(candidates[row] for row in chosen)
        store.sitting = [size, label]
