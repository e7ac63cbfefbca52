"""Votes as arrays of integers: all that the mathematics sees."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]

UNKNOWN = -1
TIE_TOLERANCE = 1e-7
MAX_CELLS = 50_000_000  # in an array by class: 400 MB


@dataclass(frozen=True, eq=False)
class VoteArrays:
    """One entry a vote, sorted by item, version, worker and label.

    A worker's weights on one version of one item add up to 1. `known` has an entry for each
    item: the class of a control item, and UNKNOWN for the rest.
    """

    item: Ints
    version: Ints
    worker: Ints
    label: Ints
    weight: Floats
    known: Ints
    n_workers: int
    n_classes: int

    @property
    def n_items(self) -> int:
        return len(self.known)

    @cached_property
    def counts(self) -> Floats:
        """[item, label]: votes received."""
        return tally(self.item, self.label, self.weight, (self.n_items, self.n_classes))

    @cached_property
    def received(self) -> Floats:
        """The number of votes on each item."""
        return np.bincount(self.item, self.weight, self.n_items).astype(float)

    @cached_property
    def answers(self) -> Floats:
        """[worker, label]: votes given."""
        return tally(self.worker, self.label, self.weight, (self.n_workers, self.n_classes))

    @cached_property
    def cell(self) -> Ints:
        """Each vote's place in a flattened [worker, label] array."""
        return self.worker * self.n_classes + self.label

    @cached_property
    def incidence(self) -> sparse.csr_array:
        """Sparse [item, cell], with one entry a vote."""
        shape = (self.n_items, self.n_workers * self.n_classes)
        return sparse.csr_array((self.weight, (self.item, self.cell)), shape=shape)

    @cached_property
    def controls(self) -> Ints:
        return np.flatnonzero(self.known != UNKNOWN)

    @cached_property
    def open_items(self) -> Flags:
        """Items that have votes and are not controls: the sample that class shares describe."""
        return (self.known == UNKNOWN) & (self.received > 0)

    @cached_property
    def has_versions(self) -> bool:
        """Whether any item has votes on more than one version."""
        return bool(((np.diff(self.item) == 0) & (np.diff(self.version) != 0)).any())

    def by_version(self) -> tuple["VoteArrays", Ints]:
        """The same votes with each version as an item of its own, and the item it came from.

        A control with one version was shown as it is. One with several was rewritten, so the
        class of each version is unknown.
        """
        stride = self.version.max(initial=0) + 1
        pairs, text = np.unique(self.item * stride + self.version, return_inverse=True)
        parent = pairs // stride
        known = np.where(np.bincount(parent)[parent] == 1, self.known[parent], UNKNOWN)
        return replace(self, item=text, version=np.zeros_like(text), known=known), parent

    def clamp(self, posteriors: Floats) -> Floats:
        """Make each control item certain of its known class, in place."""
        posteriors[self.controls] = 0
        posteriors[self.controls, self.known[self.controls]] = 1
        return posteriors


def tally(rows: Ints, columns: Ints, weights: Floats | None, shape: tuple[int, int]) -> Floats:
    """Add up the weights that fall on each place of a two-dimensional array."""
    sums = np.bincount(rows * shape[1] + columns, weights, minlength=shape[0] * shape[1])
    return sums.astype(float, copy=False).reshape(shape)


def shares(counts: Floats) -> Floats:
    """Scale the last axis to add up to 1; where it holds nothing, share equally."""
    total = counts.sum(axis=-1, keepdims=True)
    equal = np.full(counts.shape, 1 / max(counts.shape[-1], 1))
    return np.divide(counts, total, out=equal, where=total > 0)


def leaders(scores: Floats) -> Flags:
    """Mark each row's best columns: several, where they tie."""
    return scores >= scores.max(axis=1, keepdims=True) - TIE_TOLERANCE


def infer(log_joint: Floats, votes: VoteArrays) -> tuple[Floats, Floats]:
    """From log P(class, votes) by item, give P(class | votes) and each item's log P(votes).

    A control item keeps its known class, and its evidence is that of this class alone.
    """
    # With classes along the first axis, numpy reduces whole rows at a time: several times faster.
    by_class = np.array(log_joint.T, order="C")
    peak = by_class.max(axis=0)
    by_class -= peak
    np.exp(by_class, out=by_class)
    total = by_class.sum(axis=0)
    by_class /= total
    evidence = peak + np.log(total)
    evidence[votes.controls] = log_joint[votes.controls, votes.known[votes.controls]]
    return votes.clamp(by_class.T), evidence
