"""How far workers agree, beyond chance."""

import math

import pandas as pd

from aggregation.votes.arrays import Votes
from aggregation.votes.from_frame import encode


def krippendorff_alpha(votes: pd.DataFrame) -> float:
    """Krippendorff's α for nominal labels, with each version of an item as a unit.

    It is 1 for full agreement and 0 for chance. It is NaN where it is undefined: when no text has
    two votes, or when they all name one label.
    """
    return nominal_alpha(encode(votes).votes)


def nominal_alpha(votes: Votes) -> float:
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
