"""Plan one round of a pool: how many texts it has, which are written for it, and which are chosen.

A writer may be hosted, so this reads no private text: only the task, the draw, and the published
texts with their votes. If it fails, the draw stays as it is, and the next run writes from it.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from corpus.errors import InputError
from crowdveil.rewriters.record_and_pool_bases import LONGEST_WRITTEN, Order, PoolRewriter
from crowdveil.settings.all_tables import JobSettings
from crowdveil.stages.rounds.round_inputs import RoundInputs
from crowdveil.stages.rounds.vetoed_words import word_finder
from crowdveil.store.row_types import Release, StoredItem
from dprewrite.active_learning import ROUNDS, next_batch, round_size
from dprewrite.label_topics_and_rest import describe

if TYPE_CHECKING:
    import numpy as np

logger = logging.getLogger(__name__)


def planned_rounds(settings: JobSettings) -> int:
    return settings.privacy.rounds if isinstance(settings.privacy, PoolRewriter) else ROUNDS


@dataclass(frozen=True)
class PoolRound(RoundInputs):
    release: Release
    done: int
    """How many rounds the release has had."""
    for_new_labels: int
    """How many texts a change of labels calls for, if no round is left to bring them."""

    def write(self) -> None:
        """Each round is written once, so that what a preview shows is what is sent."""
        store, rewriter, total = self.store, self.settings.privacy, self.settings.max_texts or 0
        source = store.releases.source(self.release)
        if source is None or not isinstance(rewriter, PoolRewriter):
            return
        # After the last round, only a greater max_texts or a new label brings another.
        is_over = self.done >= rewriter.rounds and total <= (source.total or 0)
        if is_over and not self.for_new_labels:
            return
        rest = [] if self.task.rest is None else [self.task.rest]
        digest = store.hash(repr(self.task), rewriter.writing(), total, *rest)
        if (self.done, digest) == (source.rounds, source.digest):
            self._warn_if_none_is_left()
            return
        public = set(self.public)
        # Any that are left were written for other settings.
        pool = store.items.pool(self.release)
        store.items.drop_unpublished([item.id for item in pool if item.text not in public])
        texts = self._have_written(rewriter, source.text, self.for_new_labels if is_over else total)
        written_for = replace(source, rounds=self.done, digest=digest, total=total)
        store.releases.add_written(self.release, texts, written_for)

    def items(self) -> list[StoredItem]:
        """All that was written for this round, and a choice of the other texts of the pool."""
        asked, written, others = self._pool()
        size = self._size(asked)
        if not size or not (written or others):
            return []
        if len(written) > size:  # a pool that was drawn whole
            written, others = [], written + others
        if self._left(asked) >= len(written) + len(others):
            return written + others
        return written + self._choose(asked, written, others, size - len(written))

    def _pool(self) -> tuple[list[StoredItem], list[StoredItem], list[StoredItem]]:
        """Its texts that have been published and, of the rest, the written and the public ones."""
        pool, sent = self.store.items.pool(self.release), self.store.batches.asked()
        unasked = [item for item in pool if item.id not in sent and not item.original]
        public = set(self.public)
        return (
            [item for item in pool if item.id in sent],
            [item for item in unasked if item.text not in public],
            [item for item in unasked if item.text in public],
        )

    def _left(self, asked: Sequence[StoredItem]) -> int:
        """How many texts may yet be published. Vetoed ones count: they may have been paid for."""
        vetoed = self.store.items.count_vetoed_after_asking(self.release)
        left = (self.settings.max_texts or 0) - vetoed - sum(not item.original for item in asked)
        has_ended = left <= 0 or self.done >= planned_rounds(self.settings)
        return max(left, self.for_new_labels) if has_ended else left

    def _size(self, asked: Sequence[StoredItem]) -> int:
        return round_size(self._left(asked), planned_rounds(self.settings) - self.done)

    def _have_written(self, rewriter: PoolRewriter, source: str, most: int) -> list[str]:
        """Public texts may fill up to half of a round."""
        store, (asked, written, public) = self.store, self._pool()
        size = min(self._size(asked), most)
        size -= len(written) + min(len(public), size // 2)
        if size <= 0:
            return []
        if recipient := rewriter.recipient():
            store.history.add_writer(recipient)
        order = Order(
            task=self.task,
            size=size,
            round=self.done,
            voted=[item.text for item in asked],
            posteriors=self._posteriors(asked),
            taken=[item.text for item in (*written, *public)],
            has_vetoed_word=word_finder(store.vetoed_words or ()),
            folder=store.folder,
        )
        known = {item.text for item in store.items.all()}
        texts = [
            text
            for text in rewriter.write(source, order)
            if text not in known and len(text.encode()) <= LONGEST_WRITTEN
        ]
        if not (texts or asked or written or public):
            raise InputError(
                "The writer wrote no text that can be shown. Name another in privacy.writer, and "
                "run again: that spends no more ε."
            )
        return texts

    def _choose(
        self, asked: list[StoredItem], taken: list[StoredItem], among: list[StoredItem], size: int
    ) -> list[StoredItem]:
        """By active learning. The texts already `taken` for this round count as without votes."""
        import numpy as np

        if size <= 0:
            return []
        pool, before = [*asked, *taken, *among], len(asked) + len(taken)
        unknown = np.full((len(taken), len(self.task.labels)), np.nan)
        # Vectors of texts that derive from the records are cached apart from public ones.
        scope = self.release.id if self.settings.privacy.reads_records else None
        described = [describe(self.task, label) for label in self.task.labels]
        rows = next_batch(
            self.encoder.encode([item.text for item in pool], scope=scope),
            range(before),
            np.vstack([self._posteriors(asked), unknown]),
            total=before + size,
            size=size,
            descriptions=self.encoder.encode(described, scope=scope),
            multiple=self.task.multiple,
        )
        return [pool[row] for row in rows]

    def _posteriors(self, asked: Sequence[StoredItem]) -> "np.ndarray":
        import numpy as np

        if not asked:
            return np.empty((0, len(self.task.labels)))
        return self.tally.text_posteriors([item.id for item in asked])

    def _warn_if_none_is_left(self) -> None:
        """A round that was vetoed whole is not written again unasked: no one would read it."""
        asked, written, public = self._pool()
        if (left := self._left(asked)) > 0 and not (written or public):
            total = self.settings.max_texts or 0
            logger.warning(
                "No text is left for the next round, so only %d of the %d texts were published. To "
                "have the round written again, change crowd.max_texts or the labels' descriptions.",
                total - left,
                total,
            )
