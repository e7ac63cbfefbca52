"""Choose the records whose labels the classifier would learn most from."""

from crowdveil.settings import Settings
from crowdveil.stages.labels.label import gather_opinions
from crowdveil.stages.labels.training import Trainer
from crowdveil.store import Store

SIZE = 50


def choose_questions(
    store: Store, settings: Settings, trainer: Trainer, size: int | None, label: str | None
) -> None:
    """Choose records to ask about, unless some that were chosen for the same purpose are open."""
    import numpy as np

    from aggregation.transfer.review_choice import shortlist, spread

    unanswered, (old_size, old_label) = store.reviews.unanswered(), store.reviews.aim
    if unanswered and size in (None, old_size) and label in (None, old_label):
        return
    size, names = size or SIZE, trainer.task.labels
    taken = {r.handle for r in (*store.reviews.all(), *store.checks.sample())}
    taken = (taken - {record.handle for record in unanswered}) | store.answers().keys()
    records = [r for r in store.records.all() if r.text.strip() and r.handle not in taken]
    known = gather_opinions(store, settings, trainer).probabilities
    # Of a record with no label nothing is known, which puts it first.
    even = np.full(len(names), 1 / len(names))
    probabilities = np.array([known.get(r.handle, even) for r in records]).reshape(-1, len(names))
    column = None if label is None else names.index(label)
    candidates = [records[row] for row in shortlist(probabilities, size, column)]
    chosen = spread(trainer.texts(candidates).vectors, size) if candidates else []
    store.reviews.replace_open((candidates[row] for row in chosen), size, label)
