"""Votes that tick any number of labels, as arrays."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from aggregation.votes.arrays import UNKNOWN, Floats, Ints, VoteArrays


@dataclass(frozen=True, eq=False)
class Ticks:
    """Each class of `votes` is a whole answer, and its row of `sets` has 1 for its labels."""

    votes: VoteArrays
    sets: Floats

    @cached_property
    def by_vote(self) -> sparse.csr_array:
        """Sparse [vote, label]."""
        return sparse.csr_array(self.sets)[self.votes.label]

    @cached_property
    def counts(self) -> Floats:
        """[item, label]: ticks received."""
        votes = self.votes
        places = (votes.item, np.arange(len(votes.item)))
        by_item = sparse.csr_array((votes.weight, places), (votes.n_items, len(votes.item)))
        return (by_item @ self.by_vote).toarray()

    def by_version(self) -> tuple["Ticks", Ints]:
        """As `Votes.by_version`."""
        texts, parent = self.votes.by_version()
        return Ticks(texts, self.sets), parent

    def yes_or_no(self, label: int) -> VoteArrays:
        """The votes on one label alone, with the class 1 where it is ticked."""
        votes, has = self.votes, self.sets[:, label].astype(np.intp)
        known = np.where(votes.known == UNKNOWN, UNKNOWN, has[votes.known])
        return replace(votes, label=has[votes.label], known=known, n_classes=2)

    def clamp(self, posteriors: Floats) -> Floats:
        """Make each control item certain of its known labels, in place."""
        controls = self.votes.controls
        posteriors[controls] = self.sets[self.votes.known[controls]]
        return posteriors
