"""Ask again for votes that lapsed with a withdrawn HIT, or that the owner has set aside."""

import random
from collections import defaultdict

from crowd import Batch, Item
from crowdveil.store.database import Store
from crowdveil.store.row_types import Release

_PREFIX = "again-"


def plan_replacements(store: Store) -> list[tuple[Release, Batch]]:
    """A batch for each release and each number of votes owed. The texts have left before."""
    if store.closed or not (owed := store.votes.owed()):
        return []
    number = len(store.batches.all()) - len(store.batches.rounds())
    planned = []
    for release in store.releases.all():
        by_votes: dict[int, list[Item]] = defaultdict(list)
        for item in store.items.current(release):
            if item.id in owed:
                by_votes[owed[item.id]].append(item.for_crowd())
        for votes, items in sorted(by_votes.items()):
            number += 1
            random.Random(release.seed - number).shuffle(items)
            planned.append((release, Batch(f"{_PREFIX}{number:03}", tuple(items), votes)))
    return planned


def is_replacement(batch: Batch) -> bool:
    return batch.name.startswith(_PREFIX)
