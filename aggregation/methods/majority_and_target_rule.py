"""Rules that only count: the majority, the tx threshold, and the second step over versions."""

import numpy as np

from aggregation.methods.mace import fit_mace
from aggregation.votes.arrays import TIE_TOLERANCE, Floats, VoteArrays, leaders, shares


def count_votes(votes: VoteArrays, method: str) -> Floats:
    """[item, label]: its votes or, for a method of two steps, its versions.

    Each version casts one vote for its best label, shared where labels tie.
    """
    if "_" not in method:
        return votes.counts
    texts, parent = votes.by_version()
    first = fit_mace(texts).posteriors if method.startswith("mace") else shares(texts.counts)
    counts = np.zeros((votes.n_items, first.shape[1]))
    np.add.at(counts, parent, shares(leaders(first).astype(float)))
    return counts


def target_rule(counts: Floats, *, target: int, more_than: int) -> Floats:
    """tx: the target if it has more than x votes, and otherwise the rest by their shares."""
    wins = counts[:, target] > more_than + TIE_TOLERANCE
    rest = np.insert(shares(np.delete(counts, target, axis=1)), target, 0, axis=1)
    return np.where(wins[:, None], np.arange(counts.shape[1]) == target, rest)
