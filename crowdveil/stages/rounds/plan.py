"""What to ask next. A function of the store alone, so a preview shows just what will be sent.

Nothing here reads a private text or a transferred label: only releasable texts and votes.
"""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from corpus import Encoder
from crowd import Batch, Task
from crowdveil.rewriters import Round
from crowdveil.settings import Settings
from crowdveil.stages.labels.tally import Tally
from crowdveil.store import Release, Store, StoredItem
from crowdveil.words import word_finder

MAX_ROUNDS = 10
CONTROL_SHARE = 0.1
EXTRA_VOTES = 2


@dataclass(frozen=True)
class Planner:
    store: Store
    settings: Settings
    task: Task
    public: Sequence[str]
    tally: Tally
    encoder: Encoder

    def plan(self) -> list[tuple[Release, Batch]]:
        """The next batch of each release that has one and is not waiting for votes."""
        store = self.store
        earlier = len(store.batches.rounds())
        controls = store.items.unasked_controls()
        planned: list[tuple[Release, Batch]] = []
        for release in store.releases.all():
            if (done := self.rounds_done(release)) is None:
                continue
            pooled = self.settings.privacy.pooled
            items = self._from_pool(release, done) if pooled else self._rewrites(release)
            votes = self.settings.crowd.votes
            if items:
                share = math.ceil(CONTROL_SHARE * len(items))
                items, controls = items + controls[:share], controls[share:]
            else:
                items, votes = self._contested(release)
            if items:
                random.Random(release.seed + done).shuffle(items)
                name = f"batch-{earlier + len(planned) + 1:03}"
                planned.append((release, Batch(name, tuple(i.for_crowd() for i in items), votes)))
        return planned

    def _rewrites(self, release: Release) -> list[StoredItem]:
        items, most = self.store.items.unasked_rewrites(release), self.settings.max_texts
        if most is None:
            return items
        room = max(most - self.store.items.count_published_records(), 0)
        groups = set(list(dict.fromkeys(item.group for item in items))[:room])
        return [item for item in items if item.group in groups]

    def rounds_done(self, release: Release) -> int | None:
        """How many rounds the release has had; None if another cannot start now."""
        store = self.store
        done = sum(batch.release == release.id for batch in store.batches.rounds())
        is_held = store.closed or done >= MAX_ROUNDS or store.votes.missing(release)
        return None if is_held else done

    def round(self, release: Release, done: int) -> Round | None:
        """What may steer the next round of a pool; None if enough texts have been published."""
        import numpy as np

        pool, total = self.store.items.pool(release), self.settings.max_texts
        sent = self.store.batches.asked()
        asked = [row for row, item in enumerate(pool) if item.id in sent]
        assert total is not None
        total -= self.store.items.count_vetoed_after_asking(release)  # they may have been paid for
        if len(asked) >= total:
            return None
        ids = [pool[row].id for row in asked]
        # Vectors of texts that derive from the records are cached apart from public ones.
        scope = release.id if self.settings.privacy.reads_records else None
        encode = partial(self.encoder.encode, scope=scope)
        posteriors = self.tally.text_posteriors(ids) if asked else np.empty(0)
        texts, public = [item.text for item in pool], frozenset(self.public)
        vetoed = word_finder(self.store.vetoed_words or ())
        return Round(self.task, texts, public, asked, posteriors, done, total, encode, vetoed)

    def _from_pool(self, release: Release, done: int) -> list[StoredItem]:
        pool, sent = self.store.items.pool(release), self.store.batches.asked()
        if all(item.id in sent for item in pool) or not (votes := self.round(release, done)):
            return []
        return [pool[row] for row in self.settings.privacy.next_round(votes)]

    def _contested(self, release: Release) -> tuple[list[StoredItem], int]:
        """Items whose two leading labels are within a vote, and how many more votes to ask."""
        most = self.settings.crowd.max_votes
        if most is None:
            return [], 0
        standings = self.store.votes.standings()
        close = {item for item, n in standings.items() if len(n) > 1 and n[0] - n[1] <= 1}
        room = {
            item: most - wanted
            for item, wanted in self.store.votes.wanted().items()
            if wanted < most and item in close
        }
        items = [item for item in self.store.items.current(release) if item.id in room]
        return items, min([EXTRA_VOTES, *(room[item.id] for item in items)])
