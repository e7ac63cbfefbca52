"""Dawid and Skene (1979): a confusion matrix for each worker, fitted by EM with prior counts."""

import math
from dataclasses import dataclass

import numpy as np

from aggregation.votes.arrays import MAX_CELLS, Floats, VoteArrays, infer, shares
from corpus.errors import InputError
from corpus.progress import until_converged


@dataclass(kw_only=True, eq=False, repr=False)
class DawidSkeneOptions:
    """Prior counts: `smoothing` is spread over each row of a confusion matrix, `diagonal` is
    added to its right answer, and `class_smoothing` to each class."""

    iterations: int = 100
    tolerance: float = 1e-6
    smoothing: float = 0.5
    diagonal: float = 0.5
    class_smoothing: float = 1.0

    def check(self) -> None:
        for name in ("iterations", "smoothing", "class_smoothing"):
            if not 0 < (value := getattr(self, name)) < math.inf:
                raise InputError(f"{name} must be a finite number above 0, not {value}.")
        if not 0 <= self.diagonal < math.inf:
            raise InputError(f"diagonal must be a finite number, 0 or more, not {self.diagonal}.")


@dataclass(frozen=True, eq=False)
class DawidSkeneFit:
    posteriors: Floats
    confusion: Floats  # [worker, true class, answer]
    class_shares: Floats


def _confusion_counts(votes: VoteArrays, posteriors: Floats) -> Floats:
    """[worker, true class, answer]: the expected number of such votes."""
    counts = votes.incidence.T @ posteriors
    return counts.reshape(votes.n_workers, votes.n_classes, -1).transpose(0, 2, 1)


def fit_dawid_skene(votes: VoteArrays, options: DawidSkeneOptions | None = None) -> DawidSkeneFit:
    options = options or DawidSkeneOptions()
    options.check()
    classes = votes.n_classes
    if votes.n_workers * classes**2 > MAX_CELLS:
        raise InputError(
            f"Confusion matrices for {votes.n_workers:,} workers and {classes:,} labels "
            "would not fit in memory. Use the method auto or mace."
        )
    prior = options.smoothing / classes + options.diagonal * np.eye(classes)
    posteriors = votes.clamp(shares(votes.counts))
    for _ in until_converged(options.iterations, "Weighing the votes"):
        confusion = shares(_confusion_counts(votes, posteriors) + prior)
        class_shares = shares(votes.open_items @ posteriors + options.class_smoothing)
        by_cell = np.log(confusion).transpose(0, 2, 1).reshape(-1, classes)
        previous = posteriors
        posteriors, _ = infer(votes.incidence @ by_cell + np.log(class_shares), votes)
        if np.abs(posteriors - previous).max() < options.tolerance:
            break
    return DawidSkeneFit(posteriors, confusion, class_shares)
