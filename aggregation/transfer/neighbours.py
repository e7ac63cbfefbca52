"""Let records that are alike settle their classes together."""

from collections.abc import Iterable
from functools import partial

import numpy as np
from scipy import sparse
from scipy.special import softmax

from aggregation.transfer.features import directions
from aggregation.transfer.softmax_solver import Features, Floats

# The most logits that a record's neighbours add to a class, where all of them have it.
PULL, TWO_CLASS_PULL = 20.0, 10.0
SWEEPS = 12
NEIGHBOURS_PER_ROOT, TWO_CLASS_NEIGHBOURS = 1.5, 15
# These two are in logits, and hold where all neighbours agree.
LIFT = 3.0  # what a class gains for each factor of e by which it is under the median
MOST_LOWERED = 0.75  # it is usual for a few classes to hold most of the records
NEARLY_ALL = 0.8
_ROWS_AT_ONCE = 512


def neighbour_count(records: int, classes: int) -> int:
    """It grows as the root of a class's size: more are surer, but reach into other classes.

    Of two classes one is often rare, so there the mean size of a class is no guide.
    """
    if classes <= 2:
        return TWO_CLASS_NEIGHBOURS
    return max(round(NEIGHBOURS_PER_ROOT * (records / classes) ** 0.5), 1)


def in_blocks(rows: np.ndarray) -> list[np.ndarray]:
    return np.split(rows, range(_ROWS_AT_ONCE, len(rows), _ROWS_AT_ONCE))


def mean_of_nearest(likeness: Iterable[np.ndarray], count: int) -> sparse.csr_array:
    """A matrix whose rows each give the mean of the `count` columns that are likest to them.

    `likeness` comes in blocks of rows, so that it is never held whole.
    """
    blocks = []
    for block in likeness:
        nearest = np.argpartition(-block, count, axis=1)[:, :count]
        weights = np.full(nearest.size, 1 / count, dtype=np.float32)
        parts = (weights, nearest.ravel(), np.arange(len(block) + 1) * count)
        blocks.append(sparse.csr_array(parts, shape=block.shape))
    return sparse.vstack(blocks, format="csr")


def neighbour_graph(records: Features, count: int) -> sparse.csr_array:
    """Times a matrix with a row for each record, it gives the mean of each one's neighbours.

    Neighbours are alike in meaning and in wording, since each makes mistakes that the other does
    not. Two that are each among the other's nearest count four times, so that a record that is
    near to everything has little say.
    """
    size = len(records.dense)
    if count == 0:
        return sparse.csr_array((size, size))
    meanings, words = directions(records.dense), _unit_rows(records.words, order=2)

    def likeness(rows: np.ndarray) -> np.ndarray:
        block = meanings[rows] @ meanings.T + (words @ words[rows].T.toarray()).T
        block[np.arange(len(rows)), rows] = -np.inf
        return block

    nearest = mean_of_nearest(map(likeness, in_blocks(np.arange(size))), count)
    return _unit_rows((nearest + nearest.T).power(2), order=1)


def _unit_rows(matrix: sparse.csr_array, *, order: int) -> sparse.csr_array:
    lengths = matrix.power(order).sum(axis=1) ** (1 / order)
    return sparse.csr_array(sparse.diags_array(1 / np.maximum(lengths, 1e-9)) @ matrix)


def settle(logits: Floats, neighbours: sparse.csr_array, is_topic: np.ndarray) -> Floats:
    """Each record's chances, given its own logits and its neighbours' chances (mean field).

    `is_topic` is false for a class that takes all the rest, whose size says nothing.
    """
    chances, shifts = softmax(logits, axis=1), np.zeros(logits.shape[1])
    trust = agreement(chances, neighbours)
    pull, is_evened = pull_of(chances, trust, is_topic), is_topic & (logits.shape[1] > 2)
    for _ in range(SWEEPS):
        pulled = logits + pull * (neighbours @ chances)
        shifts = evening_shifts(pulled, is_evened, shifts, trust)
        chances = softmax(pulled + shifts, axis=1)
    return chances


def pull_of(chances: Floats, trust: float, is_topic: np.ndarray) -> float:
    """Neighbours count for as much as they agree, and for less where one topic has most records.

    That topic is then among everyone's neighbours, and would swallow the rare ones. With only two
    classes that is the usual case.
    """
    if chances.shape[1] == 2:
        return TWO_CLASS_PULL * trust**3
    return PULL * trust * (1 - float(np.max(chances.mean(axis=0) * is_topic)))


def without_false_lean(
    logits: Floats, neighbours: sparse.csr_array, is_topic: np.ndarray
) -> Floats:
    """Take out the share of the records' lean to some classes at which neighbours agree most.

    The lean is true if those classes are common, and false if their texts only had the records'
    style. It can be partly each. Taking out a true one cuts through groups of records that are
    alike. That cannot be seen where nearly all are of one class, so there it stays.
    """
    largest = np.bincount(logits.argmax(axis=1)).max() / len(logits)
    if logits.shape[1] <= 2 or largest > NEARLY_ALL or not neighbours.nnz:
        return logits
    means = logits.mean(axis=0)
    lean = is_topic * (means - means[is_topic].mean())
    lessened = (logits - share * lean for share in np.linspace(0, 1, 5))
    return max(lessened, key=partial(_kappa, neighbours))


def _kappa(neighbours: sparse.csr_array, logits: Floats) -> float:
    """Cohen's κ between each record's likeliest class and its neighbours'."""
    own = np.eye(logits.shape[1])[logits.argmax(axis=1)]
    alike, by_chance = np.vdot(own, neighbours @ own) / len(own), np.sum(own.mean(axis=0) ** 2)
    return float((alike - by_chance) / max(1 - by_chance, 1e-3))


def agreement(chances: Floats, neighbours: sparse.csr_array) -> float:
    """How far neighbours share their likeliest class, in the mean over classes; 0 is by chance.

    It is high where the classes are topics, and low where records are alike in ways that the
    question ignores.
    """
    own = np.eye(chances.shape[1])[chances.argmax(axis=1)]
    by_chance = own.mean(axis=0)
    alike = np.sum(own * (neighbours @ own), axis=0) / (own.sum(axis=0) + 1)
    return float(np.clip(np.mean((alike - by_chance) / np.maximum(1 - by_chance, 1e-9)), 0, 1))


def evening_shifts(
    logits: Floats, is_topic: np.ndarray, start: Floats, trust: float, steps: int = 8
) -> Floats:
    """A logit for each class, which moves its number of records towards the median class's.

    Left alone, a class that starts with too few records loses the others to its neighbours. The
    less that neighbours agree (`trust`), the less it loses, and the weaker the shifts are.
    """
    if not is_topic.any():
        return start
    odds, shifts, lift = softmax(logits, axis=1), start, LIFT * trust
    for _ in range(steps):
        factors = np.exp(shifts)
        sizes = np.log1p(factors * (odds.T @ (1 / (odds @ factors))))
        wanted = np.maximum(lift * (np.median(sizes[is_topic]) - sizes), -MOST_LOWERED * trust)
        shifts = shifts + (wanted * is_topic - shifts) / (1 + lift)
    return shifts
