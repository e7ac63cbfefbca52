"""Active learning over a pool of texts that anyone may see: which to ask the crowd about next.

Nothing here takes a private record, so the choice of what to ask reveals nothing about one.
"""

import math
import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from corpus.errors import InputError
from corpus.threads import one_blas_thread

ROUNDS = 3  # each costs the user a wait for the crowd
SMALLEST_ROUND = 20
SHORTLIST = 2  # how many uncertain texts are considered for each one asked
THIN_SHARE = 0.3  # of a later round, for the classes that have the fewest texts
LARGEST_CLUSTERING = 20_000


def next_batch(
    vectors: ArrayLike,
    asked: Sequence[int],
    posteriors: ArrayLike,
    *,
    total: int,
    size: int | None = None,
    descriptions: ArrayLike | None = None,
    multiple: bool = False,
) -> list[int]:
    """Choose the rows of the pool to publish in the next round; none when the job is done.

    The first round covers the pool evenly. Later ones go after the classes that have few texts,
    and ask where a classifier fitted on the votes so far is least sure. The same arguments give the
    same answer.

    Args:
        vectors: one row for each text of the pool.
        asked: the rows published in all earlier rounds.
        posteriors: class probabilities for each of `asked`; a row of NaN where no one voted.
        total: how many texts to publish in all rounds together.
        size: how many to publish in this one; by default a third of them.
        descriptions: a vector for each class, to look for those that have no text yet.
        multiple: whether a text may have several classes, each with a probability of its own.
    """
    pool = np.asarray(vectors, dtype=np.float32)
    done = np.asarray(asked, dtype=np.intp)
    labels = np.asarray(posteriors, dtype=np.float64)
    _check(pool, done, labels, total)
    unasked = np.setdiff1d(np.arange(len(pool)), done)
    if total >= len(pool):
        return unasked.tolist()
    size = min(round_size(total, ROUNDS) if size is None else size, total - len(done))
    if size <= 0:
        return []

    centre = pool.mean(axis=0)
    pool = pool - centre
    pool /= np.sqrt(np.mean(np.sum(pool**2, axis=1))) or 1.0
    if len(done) == 0:
        return _spread(pool, unasked, size)
    if multiple:
        voted = ~np.isnan(labels).any(axis=1)
        counts = np.sum(labels[voted] > 0.5, axis=0)
    else:
        voted = np.ptp(labels, axis=1) > 0  # false for NaN too
        counts = np.bincount(labels[voted].argmax(axis=1), minlength=labels.shape[1])
    is_mixed = (counts > 0) & (counts < voted.sum())
    likeness = np.full((len(pool), len(counts)), np.nan)
    if descriptions is not None:
        likeness[:] = pool @ (np.asarray(descriptions, dtype=np.float32) - centre).T
    if not is_mixed.any():
        # Only one class has turned up, so look where the pool is least like anything asked.
        margins = -_distances(pool, pool[done])
    elif multiple:
        columns = (labels[voted][:, is_mixed] > 0.5).T
        chances = np.transpose([_chances(pool, done[voted], np.c_[~c, c])[:, 1] for c in columns])
        margins = -(chances * (1 - chances)) @ (1 / counts[is_mixed])
        likeness[:, is_mixed] = chances
    else:
        chances = _chances(pool, done[voted], labels[voted])
        second, first = np.partition(chances, -2, axis=1)[:, -2:].T
        margins = first - second
        # A class's least sure texts teach more than its surest, so those come first.
        likeness[:, counts > 0] = np.where(chances == first[:, None], 2 - chances, chances)
    thin = _for_thin_classes(likeness, counts, unasked, int(THIN_SHARE * size))
    unasked, size = np.setdiff1d(unasked, thin), size - len(thin)
    shortlist = unasked[np.argsort(margins[unasked], kind="stable")[: SHORTLIST * size]]
    return sorted(thin + _spread(pool, shortlist, size))


def round_size(texts: int, rounds: int) -> int:
    """The size of the next round, when `texts` are left to ask about in `rounds` rounds."""
    return max(min(max(math.ceil(texts / max(rounds, 1)), SMALLEST_ROUND), texts), 0)


def _for_thin_classes(
    likeness: np.ndarray, counts: np.ndarray, rows: NDArray[np.intp], most: int
) -> list[int]:
    """Choose the `rows` that are most like the classes with fewer texts than average."""
    shares = np.minimum(level_up(counts, most), np.maximum(counts.mean() - counts, 0).astype(int))
    chosen: list[int] = []
    for own, share in zip(likeness.T, shares, strict=True):
        rows = np.setdiff1d(rows, chosen).astype(np.intp)
        if not np.isnan(own).any():
            chosen += rows[np.argsort(-own[rows], kind="stable")[:share]].tolist()
    return chosen


def level_up(counts: ArrayLike, more: int) -> NDArray[np.intp]:
    """Share `more` among classes that have `counts`, each going to the one that has fewest."""
    levels = np.array(counts, dtype=np.intp)
    for _ in range(more):
        levels[levels.argmin()] += 1
    return levels - np.asarray(counts, dtype=np.intp)


def _check(pool: np.ndarray, done: np.ndarray, labels: np.ndarray, total: int) -> None:
    if total < 1:
        raise InputError(f"The number of texts to publish must be at least 1, not {total}.")
    if len(pool) and (pool.ndim != 2 or not np.isfinite(pool).all()):
        raise InputError("The pool must be a matrix of finite numbers, one row a text.")
    if len(done) and (done.min() < 0 or done.max() >= len(pool)):
        raise InputError(f"The texts asked so far must be rows of the pool, 0 to {len(pool) - 1}.")
    if len(done) and (labels.ndim != 2 or len(labels) != len(done)):
        raise InputError(f"Give one row of posteriors for each of the {len(done)} texts asked.")


def _chances(pool: np.ndarray, done: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each text's probability of each class that has turned up."""
    from sklearn.linear_model import LogisticRegression

    # Balancing moves the boundary out from a rare class, which is where more of it is found.
    model = LogisticRegression(C=5, class_weight="balanced", max_iter=200)
    # The warnings are of many classes, or of stopping early.
    with warnings.catch_warnings(action="ignore"), one_blas_thread():
        model.fit(pool[done], labels.argmax(axis=1), sample_weight=labels.max(axis=1))
    return model.predict_proba(pool)


def _distances(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Each point's distance from the nearest of the others."""
    from sklearn.metrics import pairwise_distances_argmin_min

    return pairwise_distances_argmin_min(points, others)[1]


def _spread(pool: np.ndarray, rows: NDArray[np.intp], size: int) -> list[int]:
    """Cluster the rows into `size` groups and take the most central row of each."""
    from sklearn.cluster import KMeans

    if len(rows) <= size:
        return rows.tolist()
    most = max(LARGEST_CLUSTERING, size)
    if len(rows) > most:
        rows = np.random.default_rng(0).choice(rows, most, replace=False)
    with warnings.catch_warnings(action="ignore"):  # of repeated rows
        distances = KMeans(size, n_init=1, max_iter=10, random_state=0).fit_transform(pool[rows])
    chosen = []
    for cluster in range(size):
        central = distances[:, cluster].argmin()
        distances[central] = np.inf
        chosen.append(int(rows[central]))
    return sorted(chosen)
