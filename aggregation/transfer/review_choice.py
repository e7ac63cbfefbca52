"""Which records to ask the owner about, so that the answers teach the classifier most.

The choice reads private records, so it must never steer what is published.
"""

import numpy as np

from aggregation.transfer.features import directions
from aggregation.transfer.softmax_solver import Floats
from corpus.progress import tracked

SHORTLIST = 4  # candidates for each record that is asked about


def shortlist(probabilities: Floats, size: int, label: int | None = None) -> np.ndarray:
    """The rows nearest to a boundary between classes, or to the boundary of one class."""
    if label is None:
        ranked = np.sort(probabilities, axis=1)
        margins = ranked[:, -1] - ranked[:, -2]
    else:
        rivals = np.delete(probabilities, label, axis=1).max(axis=1)
        margins = np.abs(np.log((probabilities[:, label] + 1e-9) / (rivals + 1e-9)))
    return np.argsort(margins, kind="stable")[: SHORTLIST * size]


def shortlist_of_ticks(probabilities: Floats, size: int, label: int | None = None) -> np.ndarray:
    """The same where a row may have several labels. Doubt about a rare one counts for more."""
    doubts = probabilities * (1 - probabilities) / (probabilities.sum(axis=0) + 1)
    doubt = doubts.sum(axis=1) if label is None else doubts[:, label]
    return np.argsort(-doubt, kind="stable")[: SHORTLIST * size]


def spread(vectors: np.ndarray, size: int) -> list[int]:
    """`size` rows that stand for the rest: each is the one that brings most rows a closer match."""
    vectors = directions(vectors)
    likeness, covered = vectors @ vectors.T, np.zeros(len(vectors), dtype=vectors.dtype)
    chosen: list[int] = []
    for _ in tracked(range(min(size, len(vectors))), "Choosing records", "records"):
        gains = np.maximum(likeness - covered, 0).sum(axis=1)
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        covered = np.maximum(covered, likeness[chosen[-1]])
    return chosen
