"""The Dirichlet distribution, along the last axis of an array of counts."""

import numpy as np
from scipy.special import digamma, gammaln

from aggregation.votes.arrays import Floats


def expected_log(counts: Floats) -> Floats:
    """E[log p] for p ~ Dirichlet(counts)."""
    return digamma(counts) - digamma(counts.sum(axis=-1, keepdims=True))


def log_beta(counts: Floats) -> Floats:
    """The log of the distribution's normalising constant."""
    return gammaln(counts).sum(axis=-1) - gammaln(counts.sum(axis=-1))


def divergence(counts: Floats, prior: Floats | float) -> float:
    """KL(Dirichlet(counts) ‖ Dirichlet(prior)), summed over the leading axes."""
    priors = np.broadcast_to(prior, counts.shape)
    surprise = ((counts - priors) * expected_log(counts)).sum()
    return float(surprise + (log_beta(priors) - log_beta(counts)).sum())
