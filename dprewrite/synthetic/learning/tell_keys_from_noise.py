"""Tell the keys of a noisy histogram that records really hold from those that are only noise.

This is the two-groups model of empirical Bayes (Efron 2008), with a prior that depends on what is
known of each key. It is fitted to the noisy weights themselves, so it is post-processing, and it
needs no threshold to be tuned for a corpus or an ε.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_ndtr

from corpus.threads import one_blas_thread

MEAN_SIGNAL = 2.0  # in σ: the weights of real keys are taken to be exponential, with this mean


def log_bayes_factor(scores: np.ndarray) -> np.ndarray:
    """How much likelier each score, a weight in units of σ, is for a real key than for noise."""
    shifted = np.minimum(scores, 10) - 1 / MEAN_SIGNAL
    return np.log(np.sqrt(2 * np.pi) / MEAN_SIGNAL) + shifted**2 / 2 + log_ndtr(shifted)


@one_blas_thread()
def chances_of_being_real(scores: np.ndarray, clues: np.ndarray) -> np.ndarray:
    """For each key, given its score. Its prior log-odds are linear in its row of `clues`."""
    if len(scores) == 0:
        return scores
    evidence = log_bayes_factor(scores)
    standard = (clues - clues.mean(axis=0)) / (clues.std(axis=0) + 1e-9)
    design = np.column_stack([standard, np.ones(len(scores))])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        prior = design @ weights
        likelihood = np.logaddexp(0, prior + evidence) - np.logaddexp(0, prior)
        gradient = design.T @ (expit(prior + evidence) - expit(prior))
        return weights @ weights / 2 - likelihood.sum(), weights - gradient

    start = np.append(np.zeros(clues.shape[1]), -np.log(len(scores)) / 2)
    weights = minimize(loss, start, jac=True, method="L-BFGS-B").x
    return expit(design @ weights + evidence)
