"""Choose the clearest and most varied of the writer's texts. It never sees private text."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from dprewrite.steered.briefs import Brief, Voted
from dprewrite.steered.lexicon import TextEncoder
from dprewrite.steered.topics import Topics

# All of these are in cosines.
ON_BRIEF = 0.07  # what it counts for that a text has the word it was to be about
CLEAR_LEAD = 0.08  # more of a lead would favour texts that only repeat a description
SAME_TEXT = 0.75  # above this likeness to a text already chosen, a text adds little
TIE_COST, REPEAT_COST = 2, 2


def best_first(
    pool: dict[str, Brief],
    labels: Sequence[str],
    topics: Topics,
    voted: Voted,
    encoder: TextEncoder,
) -> list[str]:
    """The texts, each ranked among those of like briefs, so that no label or keyword is starved."""
    texts, briefs, vectors = list(pool), list(pool.values()), encoder.encode(pool)
    merits = np.array([ON_BRIEF * (b.words[0][:5] in t.casefold()) for t, b in pool.items()])
    # Where one label takes all the rest, a text that is far from every topic is as good as any.
    if topics.is_exhaustive:
        meant = np.array([[brief.label == label for label in labels] for brief in briefs])
        by_votes = vectors @ voted.directions(encoder, len(labels)).T
        merits += clarity(topics.by_label(vectors), meant, by_votes)
    groups: dict[tuple[str | None, bool], list[int]] = defaultdict(list)
    for row, brief in enumerate(briefs):
        groups[brief.label, brief.covers_label].append(row)
    ranks = {
        texts[rows[place]]: rank / len(rows)
        for rows in groups.values()
        for rank, place in enumerate(varied_order(merits[rows], vectors[rows]))
    }
    return sorted(ranks, key=ranks.__getitem__)


def clarity(nearness: np.ndarray, meant: np.ndarray, by_votes: np.ndarray) -> np.ndarray:
    """High for a text that is near one label, and near no other. Each array is texts by labels.

    It is higher if that label is the one `meant`, and lower if the text is more like those that
    the crowd gave another label.
    """
    nearest = nearness.argmax(axis=1)
    tie = np.maximum(CLEAR_LEAD - _lead(nearness, nearest), 0)
    disputed = np.maximum(-_lead(by_votes, nearest), 0)
    return nearness.max(axis=1) + np.sum(nearness * meant, axis=1) / 2 - TIE_COST * tie - disputed


def varied_order(merits: np.ndarray, vectors: np.ndarray) -> list[int]:
    """The rows by merit, which falls for those that nearly repeat an earlier one."""
    order, merits, likeness = [], merits.astype(float), np.full(len(merits), SAME_TEXT)
    for _ in range(len(merits)):
        order.append(row := int(np.argmax(merits - REPEAT_COST * likeness)))
        merits[row], likeness = -np.inf, np.maximum(likeness, vectors @ vectors[row])
    return order


def _lead(scores: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """By how much each row's score in its column exceeds its best other score."""
    is_own = np.arange(scores.shape[1]) == columns[:, None]
    return scores[is_own] - np.where(is_own, -np.inf, scores).max(axis=1)
