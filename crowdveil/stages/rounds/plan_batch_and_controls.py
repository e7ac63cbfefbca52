"""What to ask next. A function of the store alone, so a preview shows just what will be sent.

Nothing here reads a private text or a transferred label: only releasable texts and votes.
"""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass

from crowd import Batch
from crowdveil.stages.rounds.after_label_change import InDoubt
from crowdveil.stages.rounds.extra_votes_on_close_texts import contested
from crowdveil.stages.rounds.pool_round import PoolRound, planned_rounds
from crowdveil.stages.rounds.round_inputs import RoundInputs
from crowdveil.store.row_types import Release, StoredItem

MAX_ROUNDS = 10
CONTROL_SHARE = 0.1


@dataclass(frozen=True)
class Planner(RoundInputs):
    def write(self) -> None:
        """Have the next round's texts written, where a draw leaves that to a writer."""
        for release, done in self._due():
            in_doubt = self._in_doubt(release, done)
            self._pool_round(release, done, in_doubt).write()
            self.store.items.add_copies(in_doubt.copies)

    def plan(self) -> list[tuple[Release, Batch]]:
        """The next batch of each release that has one and is not waiting for votes."""
        store = self.store
        earlier = len(store.batches.rounds())
        controls = store.items.unasked_controls()
        planned: list[tuple[Release, Batch]] = []
        for release, done in self._due():
            in_doubt = self._in_doubt(release, done)
            if self.settings.privacy.pooled:
                items = self._pool_round(release, done, in_doubt).items() + in_doubt.copies
            else:
                items = self._rewrites(release) + in_doubt.copies
            votes = self.settings.crowd.votes
            if items:
                share = math.ceil(CONTROL_SHARE * len(items))
                items, controls = items + controls[:share], controls[share:]
            else:
                most = self.settings.crowd.max_votes
                items, votes = contested(store, release, self.task.choices, most)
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

    def _due(self) -> Iterator[tuple[Release, int]]:
        """The releases whose next round can start now, and how many rounds each has had."""
        store = self.store
        most = MAX_ROUNDS + store.editions.history().today  # a change of labels may bring one
        for release in store.releases.all():
            done = sum(batch.release == release.id for batch in store.batches.rounds())
            if not (store.closed or done >= most or store.votes.missing(release)):
                yield release, done

    def _in_doubt(self, release: Release, done: int) -> InDoubt:
        had_last_round = done >= planned_rounds(self.settings)
        return InDoubt(**vars(self), release=release, had_last_round=had_last_round)

    def _pool_round(self, release: Release, done: int, in_doubt: InDoubt) -> PoolRound:
        new_texts = in_doubt.new_texts
        return PoolRound(**vars(self), release=release, done=done, for_new_labels=new_texts)
