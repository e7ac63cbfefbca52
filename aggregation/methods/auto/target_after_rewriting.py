"""Choose the target's items when rewriting has left little trace of it.

A rare target that rewrites keep, and a common one that they mostly lose, give nearly the same
votes. The fitted model settles on the first, and then finds almost nothing if the second is true.
So this weighs every share and rate of loss by the votes, and maximises F1 on average over them.
"""

import logging

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax

from aggregation.methods.auto.flipped_rewrites import STURDINESS, Rewritten
from aggregation.votes.arrays import TIE_TOLERANCE, Flags, Floats, Ints, shares

# The chance that a version seems to be the target, in steps of log-odds.
_STEP = 0.25
_RATES = expit(np.arange(-7, 4, _STEP))
_SHARES = np.linspace(0.1, 0.95, 18) ** 2
MOST_ITEMS = 2000  # that weigh the grid
LIKELIEST = 400  # points of the grid, over which F1 is averaged

# The fitted model is trusted if it expects this F1: what naming every item gives at a share of 1/2.
TRUSTED_F1 = 2 / 3
# With fewer versions that seem to be the target, it is taken to be rare or absent, and not lost.
FEW_SIGHTINGS, FEW_SIGHTINGS_SHARE = 30, 0.025


def choose_target(items: Rewritten, target: int) -> Flags:
    """Which items get the target, if the aim is its F1, as it is for the tx rules.

    When most rewrites lose the target, few items are more likely than not to be of it. Expected
    F1 is highest when it goes to those whose chance is above half of that F1. An item still needs
    a vote for it.
    """
    votes, chance = items.votes, items.posteriors[:, target]
    has_vote = votes.counts[:, target] > 0
    hits = np.append(0, np.sort(chance[votes.open_items])[::-1].cumsum())
    # The added ones give an F1 of 1 for finding nothing where there is nothing.
    best_f1 = ((2 * hits + 1) / (np.arange(len(hits)) + hits[-1] + 1)).max()
    chosen = (chance > best_f1 / 2) & has_vote
    versions = votes.open_items[items.parent]
    few = max(FEW_SIGHTINGS, FEW_SIGHTINGS_SHARE * versions.sum())
    if best_f1 >= TRUSTED_F1 or (items.seeming[versions, target] > 0.5).sum() < few:
        return chosen

    others = items.seeming.sum(axis=0) * (np.arange(votes.n_classes) != target)
    if_so, if_not = items.likelihood[versions, target], items.likelihood[versions] @ shares(others)
    rows, parent = np.unique(items.parent[versions], return_inverse=True)
    hedged = np.zeros_like(chosen)
    hedged[rows[_hedged(if_so / (if_so + if_not), parent)]] = True
    hedged &= has_vote
    if hedged.sum() > 2 * chosen.sum():
        logging.getLogger(__name__).warning(
            "The versions of an item hardly agree on the target: rewriting has lost it, or few "
            "items have it. To miss few, %d of %d items get it, and most of those may be wrong.",
            *(hedged.sum(), len(rows)),
        )
    return hedged


def _hedged(seems: Floats, parent: Ints) -> Ints:
    """The items to give the target to.

    `seems` is, for each version, its votes' likelihood if it seems to be the target, over the sum
    of that and their likelihood if it does not. `parent` numbers its item, from 0 and with no gap.
    """
    if_target, if_other = _likelihoods(seems, parent)
    share, kept, gained, weight = _plausible(if_target, if_other)

    def chances(point: int) -> Floats:
        target = share[point] * if_target[kept[point]]
        return target / (target + (1 - share[point]) * if_other[gained[point]])

    points = range(len(weight))
    mean = sum((weight[p] * chances(p) for p in points), np.zeros(if_target.shape[1]))
    order = np.argsort(-mean)
    f1, chosen = np.zeros(len(order)), np.arange(1, len(order) + 1)
    for point in points:
        hits = chances(point)[order].cumsum()
        f1 += weight[point] * 2 * hits / (chosen + hits[-1])
    return np.flatnonzero(mean >= mean[order[f1.argmax()]] - TIE_TOLERANCE)


def _likelihoods(seems: Floats, parent: Ints) -> tuple[Floats, Floats]:
    """[rate, item]: the votes' likelihood if the item is the target, and if it is not."""
    versions_of = sparse.csr_array((np.ones(len(parent)), (parent, np.arange(len(parent)))))
    logs = np.stack([versions_of @ np.log(r * seems + (1 - r) * (1 - seems)) for r in _RATES])
    plain = np.exp(np.maximum(logs - logs.max(axis=0), -300))
    rows, shift = np.arange(len(_RATES)), round(STURDINESS / _STEP)
    sturdy, fragile = (plain.take(rows + by, axis=0, mode="clip") for by in (shift, -shift))
    return (sturdy + fragile) / 2, plain


def _plausible(if_target: Floats, if_other: Floats) -> tuple[Floats, Ints, Ints, Floats]:
    """The likeliest shares, rates of keeping and of gaining the target, and their weights."""
    every = -(-if_target.shape[1] // MOST_ITEMS)
    kept, gained = np.tril_indices(len(_RATES), -1)
    target, other = if_target[kept, ::every], if_other[gained, ::every]
    fit = np.stack([np.log(share * target + (1 - share) * other).sum(axis=1) for share in _SHARES])
    # Beforehand, a smaller share is likelier, and any rate of keeping is as likely as another.
    prior = np.outer(np.sqrt(_SHARES) * (1 - _SHARES), (_RATES * (1 - _RATES))[kept])
    log_weight = (fit + np.log(prior)).ravel()
    best = np.argsort(-log_weight, kind="stable")[:LIKELIEST]
    row, column = np.divmod(best, len(kept))
    return _SHARES[row], kept[column], gained[column], softmax(log_weight[best])
