"""What to ask next. A function of the store alone, so a preview shows just what will be sent.

Nothing here reads a private text or a transferred label: only releasable texts and votes.
"""

import math
import random
from collections import Counter
from dataclasses import dataclass
from functools import partial

from corpus import Encoder
from crowd import Batch, Task
from crowdveil.rewriters import Round
from crowdveil.settings import Settings
from crowdveil.stages.tally import Tally
from crowdveil.store import Release, Store, StoredItem

MAX_ROUNDS = 10
CONTROL_SHARE = 0.1
EXTRA_VOTES = 2


@dataclass(frozen=True)
class Planner:
    store: Store
    settings: Settings
    task: Task
    tally: Tally
    encoder: Encoder

    def plan(self) -> list[tuple[Release, Batch]]:
        """The next batch of each release that has one and is not waiting for votes."""
        store = self.store
        rounds = Counter(batch.release for batch in store.batches.rounds())
        controls = store.items.unasked_controls()
        planned: list[tuple[Release, Batch]] = []
        for release in store.releases.all():
            done = rounds[release.id]
            if store.closed or done >= MAX_ROUNDS or store.votes.missing(release):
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
                name = f"batch-{rounds.total() + len(planned) + 1:03}"
                planned.append((release, Batch(name, tuple(i.for_crowd() for i in items), votes)))
        return planned

    def _rewrites(self, release: Release) -> list[StoredItem]:
        items, most = self.store.items.unasked_rewrites(release), self.settings.max_texts
        if most is None:
            return items
        room = max(most - self.store.items.count_published_records(), 0)
        groups = set(list(dict.fromkeys(item.group for item in items))[:room])
        return [item for item in items if item.group in groups]

    def _from_pool(self, release: Release, done: int) -> list[StoredItem]:
        import numpy as np

        pool, total = self.store.items.pool(release), self.settings.max_texts
        sent = self.store.batches.asked()
        asked = [row for row, item in enumerate(pool) if item.id in sent]
        assert total is not None
        total -= self.store.items.count_vetoed_after_asking(release)  # they may have been paid for
        if len(asked) >= min(total, len(pool)):
            return []
        ids = [pool[row].id for row in asked]
        rewriter = self.settings.privacy
        # Vectors of texts that derive from the records are cached apart from public ones.
        encode = partial(self.encoder.encode, scope=release.id if rewriter.reads_records else None)
        posteriors = self.tally.text_posteriors(ids) if asked else np.empty(0)
        texts = [item.text for item in pool]
        rows = rewriter.next_round(Round(self.task, texts, asked, posteriors, done, total, encode))
        return [pool[row] for row in rows]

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
