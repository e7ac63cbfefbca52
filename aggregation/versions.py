"""From the class that a text seems to have to the class of its item.

A rewrite may flip the class, and all the votes on that rewrite then flip with it. So the votes on
a version bear only on that version, and the versions are the item's independent witnesses.
"""

import numpy as np

from aggregation.votes import UNKNOWN, Floats, Ints, Votes, infer, shares

# Prior counts for a class's rewrites: those that keep it, and those that flip to any other.
KEPT, FLIPPED = 4.0, 1.0
# Rewriting loses the target class far more often than it produces it.
TARGET_LOSS_FACTOR = 4.0


class AsShown:
    """Each item was shown as one text, and has the class of that text."""

    flips: Floats | None = None

    def __init__(self, votes: Votes) -> None:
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
    """Each version seems to have a class drawn from `flips[the item's class]`."""

    flips: Floats

    def __init__(self, votes: Votes, texts: Votes, parent: Ints, target: int) -> None:
        super().__init__(votes)
        self.texts, self.parent = texts, parent
        self.rewritten = texts.known == UNKNOWN
        classes = votes.n_classes
        self.prior = np.where(np.eye(classes), KEPT, FLIPPED / (classes - 1))
        if target != UNKNOWN:
            others = np.arange(classes) != target
            self.prior[target, others] *= TARGET_LOSS_FACTOR
            self.prior[others, target] /= TARGET_LOSS_FACTOR
        self.flips = shares(self.prior)

    def explain(self, log_likelihood: Floats) -> Floats:
        likelihood = np.exp(log_likelihood - log_likelihood.max(axis=1, keepdims=True))
        witness = likelihood @ self.flips.T
        sums = [np.bincount(self.parent, row, self.votes.n_items) for row in np.log(witness).T]
        super().explain(np.column_stack(sums))
        from_others = self.posteriors[self.parent] / witness
        seeming = likelihood * (from_others @ self.flips)
        counts = self.flips * (from_others[self.rewritten].T @ likelihood[self.rewritten])
        self.flips = shares(counts + self.prior)
        return self.texts.clamp(seeming)
