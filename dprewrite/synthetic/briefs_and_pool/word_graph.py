"""The learnt words as a graph, on which a short walk gives words that could share a record."""

from collections.abc import Callable, Sequence

import numpy as np

from dprewrite.synthetic.keywords import OPENS, Keywords
from dprewrite.synthetic.words.lexicon import COMMONPLACE, Lexicon

MOST_WORDS = 2000  # the heaviest learnt words, and so the size of the matrix of links
UNTELLING = 5.5  # the Zipf frequency from which a word says nothing of a corpus
SYNONYMS = 0.6  # the cosine from which a text has no use for both of two words
PUBLIC_WEIGHT = 0.01  # against a learnt word's, which is about its number of records

Allowed = Callable[[list[int]], np.ndarray]
"""Given some nodes, whether each node may join them."""


class WordGraph:
    """Its nodes are the openings, the learnt words, and `public` words, which have no links."""

    def __init__(self, keywords: Keywords, public: Sequence[str], lexicon: Lexicon) -> None:
        learnt = sorted(keywords.words, key=keywords.words.__getitem__, reverse=True)[:MOST_WORDS]
        self.names = list(dict.fromkeys([*keywords.openings, *learnt, *public]))
        self.plain = [name.removesuffix(OPENS) for name in self.names]
        self._lexicon, self.vectors = lexicon, lexicon.vectors(self.plain)
        self.is_opening = np.array([name in keywords.openings for name in self.names], dtype=bool)
        self.is_learnt = np.array([name in keywords.words for name in self.names], dtype=bool)
        weights = np.array([keywords.words.get(name, PUBLIC_WEIGHT) for name in self.names])
        self.rarity = lexicon.rarity(self.plain) * ~self.is_opening
        self.appeal = np.sqrt(weights) * self.rarity
        """The odds of starting from each. The root gives rare topics more than their share."""
        self.even_appeal = np.sqrt(np.minimum(weights, 1)) * self.rarity
        """The same with no regard to how many records have a word, so long as some do."""
        self.mass = weights * self.rarity * self.is_learnt
        """About how many records each is a telling word of."""
        self.is_commonplace = lexicon.zipfs(self.plain) >= COMMONPLACE
        unusual = np.maximum(UNTELLING - lexicon.zipfs(self.plain), 0)
        self.keyness = weights * unusual * self.is_learnt
        """How typical each is of these records, and of no others."""

        rows = {name: row for row, name in enumerate(self.names)}
        self._links = np.zeros((len(rows), len(rows)))
        for first, second, weight in keywords.pairs:
            if first in rows and second in rows:
                ends = [rows[first], rows[second]]
                self._links[ends, ends[::-1]] = weight
        self._degrees = self._links.sum(axis=1)
        self._usual_link = np.median(self._links[self._links > 0]) if self._links.any() else np.inf
        usual = np.median(weights[self.is_learnt]) if learnt else np.inf
        self.is_established = (self._degrees > 0) | (weights >= usual)
        """Whether it has a link, or is in the heavier half of the learnt words."""

    def walk(
        self, start: int, size: int, allowed: Allowed, generator: np.random.Generator
    ) -> list[int]:
        """Up to `size` nodes, each linked to all the others, and likelier for strong links."""
        rows, odds = [start], np.sqrt(self._links[start])
        while len(rows) < size and (odds := odds * allowed(rows)).any():
            rows.append(int(generator.choice(len(odds), p=odds / odds.sum())))
            # As a share of all its links, or a word that goes with everything would always win.
            odds = odds * np.sqrt(self._links[rows[-1]] / np.maximum(self._degrees, 1e-9))
        return rows

    def card(self, rows: list[int]) -> str:
        """These nodes' words as one text, for an encoder."""
        return " ".join(self.plain[row] for row in rows)

    def occurs_in(self, texts: Sequence[str]) -> np.ndarray:
        """For each text and each node, whether the text has some form of that word."""
        keywords = (set(self._lexicon.keywords(text)) for text in texts)
        found = [[word in own for word in self.plain] for own in keywords]
        return np.array(found, dtype=bool).reshape(len(texts), len(self.plain))

    def firmly_linked(self, rows: list[int]) -> np.ndarray:
        """Whether each node's links to these are all in the heavier half, which is seldom noise."""
        return self._links[rows].min(axis=0) > self._usual_link

    def without_synonyms(self, rows: list[int]) -> list[int]:
        return [row for place, row in enumerate(rows) if not self._is_like(rows[:place])[row]]

    def _is_like(self, rows: list[int]) -> np.ndarray:
        return (self.vectors @ self.vectors[rows].T).max(axis=1, initial=0) >= SYNONYMS

    def fill(
        self, rows: list[int], size: int, allowed: Allowed, generator: np.random.Generator
    ) -> list[int]:
        """Add learnt words up to `size`, about as often as the records use them."""
        rows = list(rows)
        while len(rows) < size:
            odds = self.mass * allowed(rows)
            odds[self._is_like(rows)] = 0
            if not odds.any():
                break
            rows.append(int(generator.choice(len(odds), p=odds / odds.sum())))
        return rows
