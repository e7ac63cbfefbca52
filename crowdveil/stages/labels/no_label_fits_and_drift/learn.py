"""Map the texts that a model learns from, and mark the parts of the map that no label fits.

A part is marked if workers could not tell a label for the texts there, or if it is far from every
text that has a label. Given no records, the map is a function of what was published.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import beta
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from aggregation.transfer.features import directions
from corpus.threads import one_blas_thread
from crowdveil.exported_model.runtime.no_label_fits_and_drift import (
    Familiarity,
    likeness,
    unit,
    usual_rank,
)

MOST_TEXTS = 5000  # of each kind; more are sampled
FOLDS = 4  # one record in so many shapes no centre, and so shows how near a new one will be
ENOUGH_HELD_OUT = 400
GROUP = 10  # records for each centre, on average
SMALLEST_GROUP = 3  # so that no centre is one record's vector
# Tukey's fences, in interquartile ranges below the lower quartile.
OUTSIDE, FAR_OUTSIDE = 1.5, 3.0
SUSPECT = 0.5  # a text is suspect from this chance that workers could not place it
ON_THE_WAY = 0.6  # how far, from the usual share of unplaced texts to all, strays' must be
NEVER = -2.0  # below every cosine


@dataclass(frozen=True, repr=False)
class Sightings:
    """The vectors of the texts that someone has tried to label."""

    labelled: np.ndarray
    unplaced: np.ndarray
    """Texts for which most could not tell a label."""
    hints: np.ndarray
    """The labels' descriptions, and the task's examples."""


@one_blas_thread()
def fit_familiarity(
    seen: Sightings, records: np.ndarray | None, *, has_rest: bool
) -> Familiarity | None:
    """None if there are too few texts to map. With a rest label, every text fits a label."""
    seen = replace(seen, labelled=_sample(seen.labelled), unplaced=_sample(seen.unplaced))
    texts = np.vstack([seen.labelled, seen.unplaced]) if records is None else _sample(records)
    if len(texts) < GROUP or not len(seen.labelled):
        return None
    found = _map_of_published(texts) if records is None else _map_of_records(texts)
    if has_rest:
        return replace(found, floor=NEVER)
    # Whatever is as near to the map as the texts that have a label is never too far for one.
    lowest = [found.floor, *likeness(seen.hints, found.centres)]
    stray = _stray_by_votes(seen, texts, found)
    if records is not None:
        lowest.append(np.quantile(likeness(seen.labelled, found.centres), 0.01))
        stray = np.maximum(stray, _is_remote(seen, texts, found.centres))
    return replace(found, stray=stray.astype(np.float32), floor=float(min(lowest)))


def _map_of_records(records: np.ndarray) -> Familiarity:
    """In a small corpus each fold is held out in turn, so one odd record cannot set the norm."""
    sample: list[float] = []
    for fold in range(FOLDS):
        is_held_out = np.arange(len(records)) % FOLDS == fold
        centres = _centres(records[~is_held_out])
        sample += likeness(records[is_held_out], centres).tolist()
        if len(sample) >= ENOUGH_HELD_OUT:
            break
    usual = sorted(sample)[usual_rank(len(sample)) - 1]
    stray = np.zeros(len(centres), np.float32)
    return Familiarity(centres, stray, _fence(np.array(sample), OUTSIDE), usual, len(sample))


def _centres(records: np.ndarray) -> np.ndarray:
    count = -(-len(records) // GROUP)
    clusters = KMeans(count, init="random", n_init=1, max_iter=8, random_state=0)
    groups = clusters.fit_predict(directions(records))
    kept = np.flatnonzero(np.bincount(groups) >= SMALLEST_GROUP)
    return unit(np.array([records[groups == group].mean(axis=0) for group in kept]))


def _map_of_published(texts: np.ndarray) -> Familiarity:
    """A lax map, since real texts are further from published ones than they are apart."""
    cosines = texts @ texts.T
    np.fill_diagonal(cosines, NEVER)
    fence = _fence(cosines.max(axis=1), FAR_OUTSIDE)
    return Familiarity(texts, np.zeros(len(texts), np.float32), fence, fence, len(texts))


def _stray_by_votes(seen: Sightings, texts: np.ndarray, found: Familiarity) -> np.ndarray:
    """For each centre, the share of its texts that workers could not place, however well written.

    They cannot place a garbled text either, or one that two labels fit. But those are scattered
    among the texts that have labels, so held-out votes show that no topic predicts them.
    """
    groups, count = (texts @ found.centres.T).argmax(axis=1), len(found.centres)
    if min(len(seen.unplaced), len(seen.labelled)) < FOLDS:
        return np.zeros(count)

    def by_centre(values: np.ndarray) -> np.ndarray:
        return np.bincount(groups, values, count) / np.bincount(groups, minlength=count).clip(1)

    known = directions(np.vstack([seen.unplaced, seen.labelled, seen.hints]), texts.mean(axis=0))
    is_unplaced = np.arange(len(known)) < len(seen.unplaced)
    model = LogisticRegression(C=6)
    held_out = cross_val_predict(model, known, is_unplaced, cv=FOLDS, method="predict_proba")[:, 1]
    cut = max(trusted_cut(held_out, is_unplaced), SUSPECT)
    chances = model.fit(known, is_unplaced).predict_proba(directions(texts))[:, 1]
    return by_centre(found.near(texts, by_centre(chances)) > cut)


def trusted_cut(chances: np.ndarray, is_unplaced: np.ndarray) -> float:
    """The lowest chance above which far more texts are unplaced than is usual; 1 if there is none.

    The usual share is that of the half with the lowest chances. The share above a cut is taken at
    its lower 95% bound, so that a few texts prove nothing.
    """
    order = np.argsort(-chances)
    usual = is_unplaced[order[len(order) // 2 :]].mean()
    hits, misses = np.cumsum(is_unplaced[order]), np.cumsum(~is_unplaced[order])
    is_enough = beta.ppf(0.05, hits, misses + 1) >= usual + ON_THE_WAY * (1 - usual)
    return float(chances[order][is_enough].min(initial=1))


def _is_remote(seen: Sightings, records: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """For each centre, whether it is much further from every label than most records' are."""
    nearness = likeness(centres, np.vstack([seen.labelled, seen.hints]))
    fence = _fence(nearness[(records @ centres.T).argmax(axis=1)], OUTSIDE)
    # A label may have no text but its description, and that is far from its records in style.
    return nearness < min([fence, *likeness(seen.hints, centres)])


def _fence(values: np.ndarray, ranges: float) -> float:
    lower, upper = np.quantile(values, [0.25, 0.75])
    return float(lower - ranges * (upper - lower))


def _sample(vectors: np.ndarray) -> np.ndarray:
    """Different rows, in a random order."""
    return np.random.default_rng(0).permutation(np.unique(vectors, axis=0))[:MOST_TEXTS]
