"""Briefs for long records, of which a few words are only a fragment."""

from dataclasses import replace

import numpy as np

from dprewrite.synthetic.briefs_and_pool.briefs import Brief
from dprewrite.synthetic.briefs_and_pool.planner import CORPUS_SHARE, OFF_TOPIC, WORDS, Planner
from dprewrite.synthetic.briefs_and_pool.ranking import best_first, clarity
from dprewrite.synthetic.briefs_and_pool.word_graph import Allowed

CANDIDATES = 2  # walks for each that is written, of which the clearest are chosen
SETTING_WORDS = 3


class FragmentPlanner(Planner):
    """A fragment that is in doubt mostly lacks what decides its record's label, so a worker could
    not label it either. The walks therefore follow the corpus's own mix, whatever the votes.
    """

    # The records' typical words go with every label, and would be taken for signs of this one.
    KEEPS_TO_FACETS = True
    _planned = 0
    """The fragments of this round so far. It is planned again if too many of its texts fail."""

    def plan(self, count: int, generator: np.random.Generator) -> list[Brief]:
        walks, is_described = self._fragments(self._room_for_fragments(count), generator)
        self._planned += len(walks)
        briefs, setting = self._fill_round(walks, count, generator), self._setting(generator)
        return [replace(brief, setting=setting, is_loose=is_described) for brief in briefs]

    def _room_for_fragments(self, count: int) -> int:
        """How many of `count` briefs may be fragments. Labels get the others."""
        if not self._seeks_new:
            return round(CORPUS_SHARE * count)
        # The corpus's mix has little of a rare label.
        share = CORPUS_SHARE * evenness(self._agreed_counts)
        # A few words can be mixed without end, and tell the crowd nothing more.
        unseen = self._graph.is_learnt & ~self._is_in_text.any(axis=0)
        return min(round(share * count), int(unseen.sum()) - self._planned)

    def _texts_so_far(self) -> np.ndarray:
        """Only agreed ones count, since a disputed fragment says nothing of the label near it."""
        return self._agreed_counts

    def _fragments(
        self, count: int, generator: np.random.Generator
    ) -> tuple[list[list[int]], bool]:
        """Where each record has one topic, the walks that point most clearly to a label.

        It also says whether most were near a label. If not, the descriptions do not say what the
        records look like: they are no guide to clarity, and the learnt words are all there is.
        """
        if not self._has_one_topic:
            return self._new_walks(self._graph.mass, count, generator), False
        if not (walks := self._new_walks(self._graph.mass, CANDIDATES * count, generator)):
            return [], False
        cosines = self._topics.of_texts([self._graph.card(rows) for rows in walks])
        if np.median(cosines.max(axis=1)) < OFF_TOPIC:
            return walks[:count], False
        nearest = cosines.argmax(axis=1)
        ranked = best_first(clarity(cosines, nearest), nearest.tolist())
        return [walks[row] for row in ranked[:count]], True

    def _setting(self, generator: np.random.Generator) -> tuple[str, ...]:
        """Without it, "package" and "shell" make a writer think of the post and the beach."""
        graph = self._graph
        keyness = graph.keyness * self._is_off_topic
        typical = [row for row in np.argsort(-keyness)[: 3 * SETTING_WORDS] if keyness[row]]
        return tuple(graph.plain[row] for row in generator.permutation(typical)[:SETTING_WORDS])

    def _walk(self, start: int, allowed: Allowed, generator: np.random.Generator) -> list[int]:
        """Few pairs stand out in long records, so their walks are filled with typical words."""
        graph = self._graph
        rows = graph.walk(start, WORDS, lambda rows: allowed(rows) & ~graph.is_opening, generator)
        return graph.fill(graph.without_synonyms(rows), WORDS, allowed, generator)

    def _may_join(self, rows: list[int]) -> np.ndarray:
        """A long record may well have words of two labels, so no pair is an exception."""
        return self._of_one_label(rows)


def evenness(counts: np.ndarray) -> float:
    """1, less the share of the texts that would have to change label for each to have as many.

    Each label is given one more, so that a few texts decide little.
    """
    shares = (counts + 1) / (counts.sum() + len(counts))
    return 1 - float(np.abs(shares - 1 / len(counts)).sum()) / 2
