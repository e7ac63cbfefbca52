"""Choose the writer's texts that are clear, varied and new. It never sees private text."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from dprewrite.steered.briefs import Brief, Voted
from dprewrite.steered.lexicon import Lexicon
from dprewrite.steered.topics import Topics

# All of these are in cosines.
ON_BRIEF = 0.07  # what it counts for that a text has the word it was to be about
NEW_WORD = 0.8  # and that it is the first with a heavy keyword, which may be far from every label
CLEAR_LEAD = 0.15  # more of a lead would favour texts that only repeat a description
SAME_TEXT = 0.75  # above this likeness to a text already chosen, a text adds little
TIE_COST, REPEAT_COST = 2, 2

# Quantiles of the keywords' weights. The light ones include those that are only noise.
LIGHT, HEAVY = 0.5, 0.85  # up to the first a keyword is worth nothing, and at the second NEW_WORD
MOST_WORTH = 1.5  # in multiples of that
AGAIN = 0.4  # what is left of a keyword's worth after each text that has it


class Coverage:
    """What one more text about each keyword is worth."""

    def __init__(self, weights: Mapping[str, float]) -> None:
        values = np.array(list(weights.values()))
        light, heavy = np.quantile(values if weights else [0], [LIGHT, HEAVY])
        worth = np.clip((values - light) / max(heavy - light, 1e-9), 0, MOST_WORTH)
        self._worth = dict(zip(weights, NEW_WORD * worth, strict=True))

    def gain(self, words: Iterable[str]) -> float:
        return max((self._worth.get(word, 0) for word in words), default=0)

    def add(self, words: Iterable[str]) -> None:
        for word in self._worth.keys() & words:
            self._worth[word] *= AGAIN


def choose(
    pool: Mapping[str, Brief],
    size: int,
    *,
    labels: Sequence[str],
    topics: Topics,
    voted: Voted,
    weights: Mapping[str, float],
    lexicon: Lexicon,
) -> list[str]:
    """Up to `size` texts, one at a time. Each is the best of its group, given those before it.

    `weights` are the keywords'. By clarity alone, the texts would only repeat the descriptions, and
    the crowd would never be asked about the rest of the corpus.
    """
    texts, briefs, vectors = list(pool), list(pool.values()), lexicon.encoder.encode(pool)
    merits = np.array([ON_BRIEF * (b.words[0][:5] in t.casefold()) for t, b in pool.items()])
    # Where one label takes all the rest, a text that is far from every topic is as good as any.
    if topics.is_exhaustive:
        meant = np.array([[brief.label == label for label in labels] for brief in briefs])
        by_votes = vectors @ voted.directions(lexicon.encoder, len(labels)).T
        merits += clarity(topics.by_label(vectors), meant, by_votes)
    coverage, words = Coverage(weights), [set(lexicon.keywords(text)) for text in texts]
    for text in voted.texts:
        coverage.add(lexicon.keywords(text))
    about = [own.intersection(brief.words) for own, brief in zip(words, briefs, strict=True)]
    chosen, likeness = [], np.full(len(texts), SAME_TEXT)
    for rows in turns(briefs)[:size]:
        gains = [coverage.gain(about[row]) for row in rows]
        best = rows[np.argmax(merits[rows] + gains - REPEAT_COST * likeness[rows])]
        chosen.append(texts[best])
        coverage.add(words[best])
        merits[best], likeness = -np.inf, np.maximum(likeness, vectors @ vectors[best])
    return chosen


def turns(briefs: Sequence[Brief]) -> list[list[int]]:
    """For each choice, the rows of the group of like briefs that it is made from.

    Every group has a turn before any has a second, so that no label is starved. After that they
    have turns in proportion to their sizes.
    """
    groups: dict[tuple[str | None, bool], list[int]] = defaultdict(list)
    for row, brief in enumerate(briefs):
        groups[brief.label, brief.covers_label].append(row)
    every = [(turn / len(rows), rows) for rows in groups.values() for turn in range(len(rows))]
    return [rows for _, rows in sorted(every, key=lambda pair: pair[0])]


def clarity(nearness: np.ndarray, meant: np.ndarray, by_votes: np.ndarray) -> np.ndarray:
    """High for a text that is near one label, and near no other. Each array is texts by labels.

    It is higher if that label is the one `meant`, and if the text is like those that the crowd gave
    that label, and unlike those that it gave another.
    """
    nearest = nearness.argmax(axis=1)
    tie, disputed = (np.maximum(CLEAR_LEAD - _lead(x, nearest), 0) for x in (nearness, by_votes))
    support = np.sum(nearness * meant, axis=1) + by_votes[np.arange(len(nearest)), nearest]
    return nearness.max(axis=1) + support / 2 - TIE_COST * tie - disputed


def _lead(scores: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """By how much each row's score in its column exceeds its best other score."""
    is_own = np.arange(scores.shape[1]) == columns[:, None]
    return scores[is_own] - np.where(is_own, -np.inf, scores).max(axis=1)
