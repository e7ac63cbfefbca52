"""Fit coefficients to the labels, and then to the fit's own guesses about the records."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import softmax

from aggregation.transfer.features import directions
from aggregation.transfer.hyperparameters import Hyperparameters
from aggregation.transfer.softmax import Features, Floats, fit_softmax
from corpus.threads import one_blas_thread

PENALTY = 0.3
ANSWER_WEIGHT = 2.5  # of the owner's answer
SELF_TRAINING_ROUNDS = 3
SELF_TRAINING_WEIGHT = 3.0  # of all the guessed labels together, against all the others
SELF_TRAINING_SHARE = 0.9  # of each class's guesses, the surest share that is learnt from
ANCHOR = 0.5  # the say that the labels alone keep in each round's guesses, so that none drifts
NEIGHBOURS = 15
UNSEEN = -1e4  # the logit of a class of which there is no example


@dataclass(frozen=True)
class Unlabelled:
    features: Features
    neighbours: sparse.csr_array
    """Times a matrix with a row for each record, it gives the mean of each one's neighbours."""
    leaning: Floats
    """Logits that are added to the first guesses."""

    @classmethod
    def of(cls, features: Features, vectors: np.ndarray, leaning: Floats) -> "Unlabelled":
        size = len(vectors)
        count = min(NEIGHBOURS, size // 20)
        if count == 0:
            return cls(features, sparse.eye_array(size, format="csr"), leaning)
        vectors = directions(vectors)
        nearest = np.empty((size, count), dtype=int)
        for rows in np.array_split(np.arange(size), -(-size // 512)):
            distances = -vectors[rows] @ vectors.T
            distances[np.arange(len(rows)), rows] = np.inf
            nearest[rows] = np.argpartition(distances, count, axis=1)[:, :count]
        parts = (np.full(nearest.size, 1 / count), nearest.ravel(), np.arange(size + 1) * count)
        return cls(features, sparse.csr_array(parts, shape=(size, size)), leaning)


@one_blas_thread()
def self_train(
    training: Features,
    labels: Floats,
    records: Unlabelled,
    owned: Floats,
    chosen: Hyperparameters,
    near: Floats | None = None,
) -> Floats:
    """Learn from the labels, and then from the model's own guesses about the records too.

    The guesses carry the classes over to words and styles that only the records have.
    """
    seen = np.union1d(labels.argmax(axis=1), np.flatnonzero(owned.any(axis=0)))
    coefficients = np.zeros((training.width + 1, labels.shape[1]))
    coefficients[-1] = UNSEEN
    # The published texts' class balance says little of the records', so it is not learnt.
    labels, owned = balanced(labels[:, seen]), ANSWER_WEIGHT * balanced(owned[:, seen], 0.5)
    asked = np.flatnonzero(owned.any(axis=1))
    known = np.vstack([labels, owned[asked]])
    model = fit_softmax(training.stack(records.features[asked]), known, penalty=PENALTY)
    both = training.stack(records.features)
    first = records.features.logits(model) + records.leaning[:, seen]
    start = near[:, seen] if near is not None and np.all(near[-1, seen] > UNSEEN / 2) else model
    for _ in range(SELF_TRAINING_ROUNDS if len(owned) else 0):
        chances = softmax(ANCHOR * first + (1 - ANCHOR) * records.features.logits(model), axis=1)
        chances[asked] = owned[asked] > 0
        chances = _smoothed(chances, records.neighbours, chosen.smoothing_power)
        guesses = balanced(_surest(chances), chosen.balance_power)
        guesses *= min(1, SELF_TRAINING_WEIGHT * known.sum() / guesses.sum())
        guesses[asked] = owned[asked]
        targets = np.vstack([labels, guesses])
        start = model = fit_softmax(both, targets, penalty=PENALTY, start=start)
    coefficients[:, seen] = model
    coefficients[-1, seen] += chosen.prior_power * _log_shares(records.features.logits(model))
    return coefficients


def _log_shares(logits: Floats) -> Floats:
    """The log of how many rows each class wins, and one more, less the mean of those logs."""
    logs = np.log1p(np.bincount(logits.argmax(axis=1), minlength=logits.shape[1]))
    return logs - logs.mean()


def _smoothed(chances: Floats, neighbours: sparse.csr_array, power: int) -> Floats:
    """Mix each record's chances with its neighbours', as far as neighbours share their classes.

    They mostly do where the classes are topics. Where records are alike in ways that the question
    ignores, the neighbours of a rare class are of a common one, and would swallow it.
    """
    own = np.eye(chances.shape[1])[chances.argmax(axis=1)]
    by_chance = own.mean(axis=0)
    alike = np.sum(own * (neighbours @ own), axis=0) / (own.sum(axis=0) + 1)
    trust = np.clip(np.mean((alike - by_chance) / np.maximum(1 - by_chance, 1e-9)), 0, 0.9)
    trust **= power
    return (1 - trust) * chances + trust * (neighbours @ chances)


def _surest(chances: Floats) -> Floats:
    """One-hot guesses, and rows of zeros for the least sure of each class."""
    guessed, confidence = chances.argmax(axis=1), chances.max(axis=1)
    guesses = np.zeros_like(chances)
    for label in np.unique(guessed):
        least = np.quantile(confidence[guessed == label], 1 - SELF_TRAINING_SHARE)
        guesses[(guessed == label) & (confidence >= least), label] = 1
    return guesses


def balanced(labels: Floats, power: float = 0) -> Floats:
    """Reweight, so that each class weighs as its share of the labels raised to `power`.

    The 1 added keeps a class's only example from being trusted too far.
    """
    weighted = labels / (labels.sum(axis=0) + 1) ** (1 - power)
    return weighted * labels.sum() / max(weighted.sum(), 1e-12)
