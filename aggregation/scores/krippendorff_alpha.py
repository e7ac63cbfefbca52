"""How far workers agree, beyond chance."""

import math
from collections.abc import Hashable, Iterable

import pandas as pd

from aggregation.votes.arrays import VoteArrays
from aggregation.votes.from_frame import CodedVotes, encode
from aggregation.votes.several_label_arrays import Ticks


def krippendorff_alpha(
    votes: pd.DataFrame, *, labels: Iterable[Hashable] | None = None, multiple: bool = False
) -> float:
    """Krippendorff's α for nominal labels, with each version of an item as a unit.

    It is 1 for full agreement and 0 for chance. It is NaN where it is undefined: when no text has
    two votes, or when they all name one label. With `multiple`, the distance between two votes is
    the number of labels on which they differ.
    """
    return alpha_of(encode(votes, labels=labels, multiple=multiple))


def alpha_of(coded: CodedVotes) -> float:
    return _nominal_alpha(coded.votes) if coded.ticks is None else _alpha_of_sets(coded.ticks)


def _alpha_of_sets(ticks: Ticks) -> float:
    texts, _ = ticks.by_version()
    size = texts.votes.received.round()
    counts, size = texts.counts[size > 1], size[size > 1, None]
    expected = counts.sum(axis=0) @ (size - counts).sum(axis=0)
    if expected < 1e-9:
        return math.nan
    return float(1 - (size.sum() - 1) * (counts * (size - counts) / (size - 1)).sum() / expected)


def _nominal_alpha(votes: VoteArrays) -> float:
    texts, _ = votes.by_version()
    size = texts.counts.sum(axis=1).round()
    paired = size > 1
    totals = texts.counts[paired].sum(axis=0)
    expected = totals.sum() ** 2 - (totals**2).sum()
    if expected < 1e-9:
        return math.nan
    agreeing = texts.counts[texts.item, texts.label] - texts.weight
    peers = size[texts.item] - 1
    compared = paired[texts.item]
    observed = texts.weight[compared] @ (1 - agreeing[compared] / peers[compared])
    return float(1 - (totals.sum() - 1) * observed / expected)
