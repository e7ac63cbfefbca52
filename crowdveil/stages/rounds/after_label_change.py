"""What a change of labels leaves to ask: the published texts in doubt, and some new ones.

It reads only the task, the published texts and their votes, so it costs no ε.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from crowdveil.stages.rounds.round_inputs import RoundInputs
from crowdveil.store.label_history import LabelHistory
from crowdveil.store.row_types import Release, StoredItem
from dprewrite.label_topics_and_rest import describe, topic

POOL_SHARE = 1 / 3  # the most that one change adds to a pool's work


@dataclass(frozen=True)
class InDoubt(RoundInputs):
    """What one release must ask again, once its open work is done, since the labels changed."""

    release: Release
    had_last_round: bool

    @cached_property
    def copies(self) -> list[StoredItem]:
        """The texts to ask again, under ids of their own that are the same at every call.

        Their groups are new too, since the workers who saw them have a new question to answer.
        """
        items = self._doubtful
        if items and self.settings.privacy.pooled:
            items = items[: self._room - min(self._wanted_texts, self._room // 3)]
        today = self._history.today
        return [
            replace(
                item,
                id=f"t{self.store.hash('copy', item.id, today)[:16]}",
                group=f"t{self.store.hash('copy', item.group, today)[:16]}",
                original=item.original or item.id,
            )
            for item in items
        ]

    @property
    def new_texts(self) -> int:
        """How many texts to add to a pool that has had its last round."""
        return self._wanted_texts and min(self._wanted_texts, self._room - len(self.copies))

    @cached_property
    def _history(self) -> LabelHistory:
        return self.store.editions.history()

    @cached_property
    def _since(self) -> int:
        today = self._history.today
        offered = self.store.editions.last_offered(self.release.id) if today else None
        return today if offered is None else offered

    @cached_property
    def _pool_size(self) -> int:
        """The texts that it will have published. A small pool has fewer than it has room for."""
        most = self.settings.max_texts or 0
        if self.had_last_round:
            return min(len(self._published()), most)
        if self.store.releases.source(self.release) is None:  # so no more will be written
            return min(sum(not item.original for item in self.store.items.pool(self.release)), most)
        return most

    @property
    def _room(self) -> int:
        return max(int(POOL_SHARE * self._pool_size), 1)

    @property
    def _wanted_texts(self) -> int:
        """For each new label, as many as an average label has."""
        new = len(self._history.new_since(self._since))
        return new and new * self._pool_size // len(self.task.labels)

    @cached_property
    def _doubtful(self) -> list[StoredItem]:
        """Those whose votes are void, and then those that a label that was added could take."""
        added = self._history.added_since(self._since)
        if not (added or self._history.has_voided_since(self._since)):
            return []
        items, voided = self._published(), self.store.votes.voided()
        # The versions of a record go together.
        groups = {item.group for item in items if item.id in voided}
        first = [item for item in items if item.group in groups]
        others = [item for item in items if item.group not in groups]
        return first + (self._open_to(added, others) if added and others else [])

    def _published(self) -> list[StoredItem]:
        """The latest copy of each text that may still be shown, in a random order."""
        asked, withdrawn = self.store.batches.asked(), self._withdrawn()
        current = (item for item in self.store.items.current(self.release) if item.id in asked)
        latest = {item.original or item.id: item for item in current if item.id not in withdrawn}
        return random.Random(self.release.seed).sample(list(latest.values()), len(latest))

    def _withdrawn(self) -> set[str]:
        public, held = set(self.public), self.store.items.public_texts(self.release)
        return {item for item, text in held.items() if text not in public}

    def _open_to(self, added: Sequence[str], items: Sequence[StoredItem]) -> list[StoredItem]:
        """The likeliest first. With several labels for a text, any text may gain one.

        Otherwise a text may move if half of its workers found no topic for it, or if it is nearer
        to an added label's description than to any other's.
        """
        import numpy as np

        topics = [label for label in self.task.labels if topic(self.task, label) is not None]
        is_added = np.array([label in added for label in topics], dtype=bool)
        lead = np.full(len(items), -np.inf)
        if is_added.any():
            scope = self.release.id if self.settings.privacy.reads_records else None
            texts = self.encoder.encode([item.text for item in items], scope=scope)
            described = [describe(self.task, label) for label in topics]
            likeness = texts @ self.encoder.encode(described, scope=scope).T
            likeness -= likeness.mean(axis=0)  # some descriptions are like every text
            rivals = likeness[:, ~is_added].max(axis=1, initial=0)
            lead = likeness[:, is_added].max(axis=1) - rivals
        on_topic: dict[str, Counter[bool]] = defaultdict(Counter)
        for vote in self.store.votes.all():
            on_topic[vote.item][vote.label in topics] += 1
        groups = {
            item.group
            for item, ahead in zip(items, lead, strict=True)
            if self.task.multiple
            or ahead > 0
            or on_topic[item.id][False] >= on_topic[item.id][True]
        }
        return [
            items[row] for row in np.argsort(-lead, kind="stable") if items[row].group in groups
        ]
