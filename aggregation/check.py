"""How good the labels are, and a correction to them, from a sample that the owner has labelled."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from aggregation.scores.from_sample import headline_f1
from aggregation.transfer.softmax import Floats
from corpus.errors import InputError

FOLDS = 20
FLOOR = 1e-4  # the least probability that a correction can start from
SHIFT_SPREAD = 1.5  # the prior standard deviation of a class's change in log-odds


@dataclass(frozen=True)
class Estimate:
    """An F1 measured on a sample, with an interval for the F1 over all records."""

    f1: float
    low: float
    high: float


@dataclass(frozen=True)
class Check:
    """The result of `check_labels`."""

    before: Estimate
    """The quality of the labels as they were."""
    after: Estimate
    """Their quality once corrected; each record is scored by a correction fitted without it."""
    posteriors: Floats = field(repr=False)
    """Corrected class probabilities for all records, the sampled ones included."""
    size: int
    level: float


def check_labels(
    posteriors: ArrayLike,
    sample: Sequence[int],
    truth: Sequence[int],
    *,
    target: int | None = None,
    level: float = 0.95,
) -> Check:
    """Measure the labels against the owner's, and correct them for a shifted class balance.

    Args:
        posteriors: class probabilities, one row a record, before any earlier correction.
        sample: the rows that the owner labelled, drawn uniformly without replacement.
        truth: the owner's class for each of `sample`, as a column of `posteriors`.
        target: the column whose F1 is wanted; without one, F1 is averaged over classes.
        level: the confidence level of the intervals.
    """
    probabilities = np.asarray(posteriors, dtype=np.float64)
    rows, classes = np.asarray(sample, dtype=np.intp), np.asarray(truth, dtype=np.intp)
    _validate(probabilities, rows, classes, target, level)
    logits = np.log(np.maximum(probabilities, FLOOR))
    sampled = logits[rows]

    held_out = np.empty_like(classes)
    folds = np.arange(len(rows)) % FOLDS
    for fold in np.unique(folds):
        inside = folds == fold
        shift = fit_shift(sampled[~inside], classes[~inside])
        held_out[inside] = (sampled[inside] + shift).argmax(axis=1)

    return Check(
        before=estimate_f1(probabilities[rows].argmax(axis=1), classes, target, level),
        after=estimate_f1(held_out, classes, target, level),
        posteriors=softmax(logits + fit_shift(sampled, classes), axis=1),
        size=len(rows),
        level=level,
    )


def fit_shift(logits: Floats, truth: np.ndarray) -> Floats:
    """The most probable change to each class's log-odds, which is all that a new balance does."""
    observed = np.eye(logits.shape[1])[truth]

    def objective(shift: Floats) -> tuple[float, Floats]:
        log_probabilities = log_softmax(logits + shift, axis=1)
        loss = shift @ shift / (2 * SHIFT_SPREAD**2) - np.sum(observed * log_probabilities)
        return loss, shift / SHIFT_SPREAD**2 + (np.exp(log_probabilities) - observed).sum(axis=0)

    return minimize(objective, np.zeros(logits.shape[1]), jac=True, method="L-BFGS-B").x


def estimate_f1(
    predicted: np.ndarray, truth: np.ndarray, target: int | None, level: float
) -> Estimate:
    """The target's F1, or the mean over classes, with an interval that is never of width zero."""
    return Estimate(*astuple(headline_f1(predicted, truth, target, level)))


def _validate(
    probabilities: Floats, rows: np.ndarray, classes: np.ndarray, target: int | None, level: float
) -> None:
    if probabilities.ndim != 2 or not np.all((probabilities >= 0) & (probabilities < np.inf)):
        raise InputError("The posteriors must be a matrix of probabilities, one row a record.")
    records, columns = probabilities.shape
    if len(rows) == 0:
        raise InputError("No record of the sample has a label yet. Label about 100, then check.")
    if len(rows) != len(classes):
        raise InputError(f"The sample has {len(rows)} records but {len(classes)} labels.")
    if rows.min() < 0 or rows.max() >= records or len(np.unique(rows)) < len(rows):
        raise InputError(f"The sample must be distinct rows, from 0 to {records - 1}.")
    if classes.min() < 0 or classes.max() >= columns or target not in (None, *range(columns)):
        raise InputError(f"Labels and the target must be columns, from 0 to {columns - 1}.")
    if not 0 < level < 1:
        raise InputError(f"The confidence level must be between 0 and 1, not {level}.")
