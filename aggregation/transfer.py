"""Labels for private records, from a classifier fitted on the published texts.

This runs on the owner's machine and its output never steers a round, so it may read the private
records freely. The labels that it gives are as private as the records.
"""

import logging
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from aggregation.softmax import Features, Floats, fit_softmax
from corpus.errors import InputError

PENALTY = 0.5
WORD_WEIGHT = 1.1  # the length of a typical text's word features; its vector has length 1
MAX_WORD_COEFFICIENTS = 100_000
FOLDS = 4
CALIBRATION_RECORDS = 2000
SELF_TRAINING_ROUNDS = 4
SELF_TRAINING_RECORDS = 5000
SELF_TRAINING_WEIGHT = 2.0  # of all the guessed labels together, against all the crowd's
SELF_TRAINING_SHARE = 0.9  # of each class's guesses, the surest share that is learnt from

__all__ = ["transfer"]


def transfer(
    vectors: ArrayLike,
    posteriors: ArrayLike,
    private_vectors: ArrayLike,
    *,
    texts: Sequence[str] | None = None,
    private_texts: Sequence[str] | None = None,
) -> Floats:
    """Return class probabilities: a row for each private record, a column for each class.

    Args:
        vectors: one row for each published text. Repeats are pooled.
        posteriors: the crowd's class probabilities for each; a row of NaN where no one voted.
        private_vectors: one row for each private record, from the same encoder.
        texts, private_texts: the texts themselves. With both, their words are features too.
    """
    published = np.asarray(vectors, dtype=np.float32)
    private = np.asarray(private_vectors, dtype=np.float32)
    labels = np.asarray(posteriors, dtype=np.float64)
    _validate(published, labels, private, texts, private_texts)
    classes = labels.shape[1]
    if len(private) == 0 or classes == 1:
        return np.ones((len(private), classes))

    rows, labels = _pool_repeats(published, labels)
    seen = np.unique(labels.argmax(axis=1))
    if len(seen) < classes:
        logging.getLogger(__name__).warning(
            "%d of the %d labels won the vote on no published text, so no record will get them. "
            "Publish more texts, or texts more like the records.",
            classes - len(seen),
            classes,
        )
    result = np.zeros((len(private), classes))
    if len(seen) == 1:
        result[:] = labels.sum(axis=0) / labels.sum()
    else:
        dense = _centred(np.vstack([published[rows], private]))
        words = sparse.csr_array((len(dense), 0), dtype=np.float32)
        if texts is not None and private_texts is not None:
            words = _words([*(texts[row] for row in rows), *private_texts], len(rows), len(seen))
        features = Features(dense, words)
        taught, hidden = np.split(np.arange(len(dense)), [len(rows)])
        result[:, seen] = _classify(features[taught], labels[:, seen], features[hidden])
    # The rule of succession: n labels cannot rule out a surprise in one of n + 1.
    return (len(rows) * result + 1 / classes) / (len(rows) + 1)


def _classify(taught: Features, labels: Floats, hidden: Features) -> Floats:
    rows = np.random.default_rng(0).permutation(len(hidden.dense))[:SELF_TRAINING_RECORDS]
    model = _fit(taught, labels, hidden[rows])
    sharpness = _sharpness(taught, labels, hidden[rows[:CALIBRATION_RECORDS]])
    return softmax(sharpness * hidden.logits(model), axis=1)


def _fit(taught: Features, labels: Floats, unlabelled: Features) -> Floats:
    """Learn from the crowd's labels, then from the model's own surest guesses about the records.

    The guesses carry the classes over to words and styles that only the records have.
    """
    # The published texts' class balance says little of the records', so it is not learnt.
    targets = _balanced(labels)
    model = fit_softmax(taught, targets, penalty=PENALTY)
    both = taught.stack(unlabelled)
    for _ in range(SELF_TRAINING_ROUNDS):
        guesses = _balanced(_surest(unlabelled.logits(model)), power=0.5)
        guesses *= min(1, SELF_TRAINING_WEIGHT * targets.sum() / guesses.sum())
        model = fit_softmax(both, np.vstack([targets, guesses]), penalty=PENALTY, start=model)
    return model


def _balanced(labels: Floats, *, power: float = 1) -> Floats:
    """Reweight so that the classes weigh about the same, or part of the way with a `power` below 1.

    The 1 added keeps a class's only example from being trusted too far.
    """
    weighted = labels / (labels.sum(axis=0) + 1) ** power
    return weighted * labels.sum() / weighted.sum()


def _surest(logits: Floats) -> Floats:
    """One-hot guesses, and rows of zeros for the least sure of each class."""
    guessed, confidence = logits.argmax(axis=1), log_softmax(logits, axis=1).max(axis=1)
    guesses = np.zeros_like(logits)
    for label in np.unique(guessed):
        least = np.quantile(confidence[guessed == label], 1 - SELF_TRAINING_SHARE)
        guesses[(guessed == label) & (confidence >= least), label] = 1
    return guesses


def _sharpness(taught: Features, labels: Floats, unlabelled: Features) -> float:
    """The factor on a classifier's logits that best predicts votes that it was not fitted on."""
    targets = _balanced(labels)
    folds = np.empty(len(targets), dtype=int)
    folds[np.argsort(targets.argmax(axis=1), kind="stable")] = np.arange(len(targets)) % FOLDS
    logits = np.zeros_like(targets)
    for fold in np.unique(folds):
        inside, outside = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        model = _fit(taught[outside], labels[outside], unlabelled)
        logits[inside] = taught[inside].logits(model)

    def loss(log_factor: float) -> float:
        # The square keeps the factor near 1 when there are few votes to go by.
        return log_factor**2 - np.sum(targets * log_softmax(np.exp(log_factor) * logits, axis=1))

    return float(np.exp(minimize_scalar(loss, bounds=(-3, 3), method="bounded").x))


def _pool_repeats(published: np.ndarray, labels: Floats) -> tuple[np.ndarray, Floats]:
    """One row for each different text with votes, and its mean label times √(its repeats).

    Repeats make a label surer, but show nothing new of the class.
    """
    voted = np.flatnonzero(np.ptp(labels, axis=1) > 0)  # false for NaN too
    if len(voted) == 0:
        raise InputError("No published text has a label yet. Collect some votes first.")
    _, firsts, groups, repeats = np.unique(
        published[voted], axis=0, return_index=True, return_inverse=True, return_counts=True
    )
    totals = np.zeros((len(firsts), labels.shape[1]))
    np.add.at(totals, groups.ravel(), labels[voted] / labels[voted].sum(axis=1, keepdims=True))
    return voted[firsts], totals / np.sqrt(repeats)[:, None]


def _centred(vectors: np.ndarray) -> np.ndarray:
    """Remove what all the texts share, which is most of a sentence encoder's vector."""
    vectors = vectors - vectors.mean(axis=0)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def _words(texts: Sequence[str], published: int, classes: int) -> sparse.csr_array:
    """TF-IDF of texts, the first `published` of them published; no columns if none share a word.

    Rows are divided by the root of their length, not by all of it, so that one telling word still
    counts in a long record.
    """
    from sklearn.feature_extraction.text import TfidfVectorizer

    most = max(MAX_WORD_COEFFICIENTS // classes, 2000)
    vectorizer = TfidfVectorizer(sublinear_tf=True, min_df=2, max_features=most, norm=None)
    try:
        counts = sparse.csr_array(vectorizer.fit_transform(texts))
    except ValueError:
        return sparse.csr_array((len(texts), 0), dtype=np.float32)
    lengths = np.maximum(np.sqrt(counts.power(2).sum(axis=1)), 1)
    scales = WORD_WEIGHT / np.sqrt(lengths * np.median(lengths[:published]))
    return sparse.csr_array(sparse.diags_array(scales) @ counts, dtype=np.float32)


def _validate(
    published: np.ndarray,
    labels: Floats,
    private: np.ndarray,
    texts: Sequence[str] | None,
    private_texts: Sequence[str] | None,
) -> None:
    if len(published) == 0:
        raise InputError("No published text has a label yet. Collect some votes first.")
    if labels.ndim != 2 or len(labels) != len(published) or np.any((labels < 0) | np.isinf(labels)):
        raise InputError(f"Give a row of probabilities for each of the {len(published)} vectors.")
    if published.ndim != 2 or (len(private) and private.shape[1:] != published.shape[1:]):
        raise InputError("Published and private vectors must be matrices from the same encoder.")
    if not (np.isfinite(published).all() and np.isfinite(private).all()):
        raise InputError("Some vectors hold NaN or infinity. Check the encoder.")
    if (texts is None) != (private_texts is None):
        raise InputError("Give both `texts` and `private_texts`, or neither.")
    for given, matrix in ((texts, published), (private_texts, private)):
        if given is not None and len(given) != len(matrix):
            raise InputError(f"There are {len(matrix)} vectors but {len(given)} texts for them.")
