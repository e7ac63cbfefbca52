"""From the class that a text seems to have to the class of its item.

A rewrite may flip the class, and all the votes on that rewrite then flip with it. So the votes on
a version bear only on that version, and the versions are the item's independent witnesses.
"""

import numpy as np
from scipy import sparse

from aggregation.votes.arrays import UNKNOWN, Floats, Ints, VoteArrays, infer, shares

# Prior counts for a class's rewrites: those that keep it, and those that flip to any other.
KEPT, FLIPPED = 4.0, 1.0
# Rewriting loses the target class far more often than it produces it.
TARGET_LOSS_FACTOR = 4.0
# Some texts survive rewriting better than others, so an item's versions are lost together more
# often than chance would have it. A few versions cannot measure that too. In log-odds, each way.
STURDINESS = 1.0
# Class shares and flips trade off, so EM moves them slowly: they take several steps at a time.
STEPS = 5


class AsShown:
    """Each item was shown as one text, and has the class of that text."""

    flips: Floats | None = None

    def __init__(self, votes: VoteArrays) -> None:
        self.votes = votes
        self.posteriors = votes.clamp(shares(votes.counts))
        # From lone votes, a rare class cannot be told from the workers' mistakes, and learning
        # its share would erase it. They are left out of the shares, and the shares out of them.
        self.lone = votes.open_items & (votes.counts.sum(axis=1) < 1.5)

    def explain(self, log_likelihood: Floats) -> Floats:
        """Take a step, given log P(votes | class) by text; return each text's posterior."""
        class_shares = shares((self.votes.open_items & ~self.lone) @ self.posteriors + 1)
        log_prior = np.outer(~self.lone, np.log(class_shares))
        self.posteriors, _ = infer(log_likelihood + log_prior, self.votes)
        return self.posteriors


class Rewritten(AsShown):
    """Each version seems to have a class drawn from `flips[the item's class]`, on average.

    Half of the target's items keep their class with higher odds than that, and half with lower.
    """

    flips: Floats
    likelihood: Floats  # [version, class]: of its votes, up to a factor
    seeming: Floats  # [version, class]: the posterior

    def __init__(self, votes: VoteArrays, texts: VoteArrays, parent: Ints, target: int) -> None:
        super().__init__(votes)
        self.texts, self.parent = texts, parent
        self.versions_of = sparse.csr_array(
            (np.ones(len(parent)), (parent, np.arange(len(parent)))), (votes.n_items, len(parent))
        )
        self.rewritten = texts.known == UNKNOWN
        classes = votes.n_classes
        self.prior = np.where(np.eye(classes), KEPT, FLIPPED / (classes - 1))
        self.tilts = np.ones((2, classes, classes))
        if target != UNKNOWN:
            self.tilts[:, target, target] = np.exp([STURDINESS, -STURDINESS])
            others = np.arange(classes) != target
            self.prior[target, others] *= TARGET_LOSS_FACTOR
            self.prior[others, target] /= TARGET_LOSS_FACTOR
        self.flips = self.odds = shares(self.prior)

    def explain(self, log_likelihood: Floats) -> Floats:
        self.likelihood = np.exp(log_likelihood - log_likelihood.max(axis=1, keepdims=True))
        for _ in range(STEPS):
            self.seeming = self._step(self.likelihood)
        return self.texts.clamp(self.seeming)

    def _step(self, likelihood: Floats) -> Floats:
        # The first axis is whether the item is sturdy or fragile.
        flips = shares(self.odds * self.tilts)
        witness = likelihood @ flips.transpose(0, 2, 1)
        by_kind = np.stack([self.versions_of @ kind for kind in np.log(witness)])
        either = np.logaddexp(*by_kind)
        joint = (super().explain(either) * np.exp(by_kind - either))[:, self.parent]
        from_others = joint / witness
        seeming = likelihood * (from_others @ flips).sum(axis=0)

        # Scale the odds by how often each flip was seen over how often they predict it.
        witnesses = from_others[:, self.rewritten].transpose(0, 2, 1)
        counts = flips * (witnesses @ likelihood[self.rewritten]) + self.prior / 2
        predicted = flips * counts.sum(axis=2, keepdims=True)
        self.odds = shares(self.odds * counts.sum(axis=0) / predicted.sum(axis=0))
        self.flips = shares(counts.sum(axis=0))
        return seeming
