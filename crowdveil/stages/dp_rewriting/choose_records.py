"""Which records the next release draws on. Under a guarantee, no choice here looks at a text."""

import random
from collections.abc import Sequence
from typing import TypeVar

from crowdveil.settings.all_tables import JobSettings
from crowdveil.store.database import Store
from crowdveil.store.row_types import StoredRecord

T = TypeVar("T")


def due(store: Store, settings: JobSettings) -> list[StoredRecord]:
    """All records for a central rewriter; for the others, new or changed ones up to max_texts."""
    protected, begun = settings.guarantee is not None, bool(store.releases.all())
    if store.closed:
        return []
    if begun and (settings.is_central or settings.labels.new_records == "transfer"):
        return []
    if settings.is_central:
        return store.records.all()
    if protected and begun and store.id_column is None:
        return []  # without ids, an edited record would pass for a new one and be charged afresh
    records = store.records.uncovered()
    if not protected:
        records = [record for record in records if record.text.strip()]
    return sample(store, settings, records)


def sample(store: Store, settings: JobSettings, records: Sequence[T]) -> list[T]:
    """As many of the records as max_texts still has room for, the same ones at every call."""
    if settings.max_texts is None:
        return list(records)
    drawn = store.items.count_drawn_groups()
    room = max(settings.max_texts - drawn, 0)
    seed = settings.privacy.seed
    rng = random.Random(store.hash("sample", drawn) if seed is None else seed)
    return rng.sample(records, room) if room < len(records) else list(records)
