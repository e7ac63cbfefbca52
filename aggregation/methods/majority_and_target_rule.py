"""Rules that only count: the tx threshold, and the second step over versions."""

import numpy as np

from aggregation.votes.arrays import TIE_TOLERANCE, Floats, Ints, leaders, shares


def target_rule(counts: Floats, *, target: int, more_than: int) -> Floats:
    """tx: the target if it has more than x votes, and otherwise the rest by their shares."""
    wins = counts[:, target] > more_than + TIE_TOLERANCE
    rest = np.insert(shares(np.delete(counts, target, axis=1)), target, 0, axis=1)
    return np.where(wins[:, None], np.arange(counts.shape[1]) == target, rest)


def count_versions(posteriors: Floats, parent: Ints, n_items: int) -> Floats:
    """[item, label]: each version casts one vote for its best label, shared where labels tie."""
    counts = np.zeros((n_items, posteriors.shape[1]))
    np.add.at(counts, parent, shares(leaders(posteriors).astype(float)))
    return counts
