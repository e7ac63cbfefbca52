"""Choose the records whose labels the classifier would learn most from."""

from math import ceil

from crowdveil.settings.all_tables import JobSettings
from crowdveil.stages.labels.label_records import gather_opinions
from crowdveil.stages.labels.train_classifier import Trainer
from crowdveil.store.database import Store
from crowdveil.store.row_types import NO_FIT, StoredRecord

SIZE = 50
# The share of the questions that goes to strays, or to the records that have drifted. A few answers
# show whether some label fits the strays after all, and other records teach the model more.
STRAY_SHARE, DRIFTED_SHARE = 0.2, 0.8


def choose_questions(
    store: Store, settings: JobSettings, trainer: Trainer, size: int | None, label: str | None
) -> None:
    """Choose records to ask about, unless some that were chosen for the same purpose are open."""
    import numpy as np

    from aggregation.transfer.review_choice import SHORTLIST, shortlist, shortlist_of_ticks, spread

    unanswered, (old_size, old_label) = store.reviews.unanswered(), store.reviews.aim
    if unanswered and size in (None, old_size) and label in (None, old_label):
        return
    size, names = size or SIZE, trainer.task.labels
    taken = {r.handle for r in (*store.reviews.all(), *store.checks.sample())}
    taken = (taken - {record.handle for record in unanswered}) | store.answers().keys()
    records = [r for r in store.records.all() if r.text.strip() and r.handle not in taken]
    opinions = gather_opinions(store, settings, trainer)
    unlike = opinions.unlike if store.model.arrivals["drift"] else set()
    unfit = {handle for handle, found in opinions.labels.items() if found.source == NO_FIT}
    drifted = [record for record in records if record.handle in unlike]
    odd = drifted or [record for record in records if record.handle in unfit]
    records = [r for r in records if r.handle not in unlike and r.handle not in unfit]
    places = max(ceil(size * (DRIFTED_SHARE if drifted else STRAY_SHARE)), size - len(records))

    def varied(candidates: list[StoredRecord], count: int) -> list[StoredRecord]:
        rows = spread(trainer.texts(candidates).vectors, count) if candidates else []
        return [candidates[row] for row in rows]

    asked = varied(odd[:: max(1, len(odd) // (SHORTLIST * size))], places)
    # Of a record with no label nothing is known, which puts it first.
    multiple = trainer.task.multiple
    even, known = np.full(len(names), 0.5 if multiple else 1 / len(names)), opinions.probabilities
    probabilities = np.array([known.get(r.handle, even) for r in records]).reshape(-1, len(names))
    column = None if label is None else names.index(label)
    rows = (shortlist_of_ticks if multiple else shortlist)(probabilities, size, column)
    candidates = [records[row] for row in rows]
    asked = varied(candidates, size - len(asked)) + asked
    store.reviews.replace_open(asked, size, label)
