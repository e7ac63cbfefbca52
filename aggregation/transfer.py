"""Labels for private records, from a classifier fitted on the published texts.

This runs on the owner's machine and its output never steers a round, so it may read the private
records freely. The labels that it gives are as private as the records.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import softmax

from aggregation.softmax import Features, Floats, fit_softmax

PENALTY = 0.5
WORD_WEIGHT = 0.7
MAX_WORD_FEATURES = 20_000
FOLDS = 4
SELF_TRAINING_ROUNDS = 2
SELF_TRAINING_RECORDS = 5000
SELF_TRAINING_WEIGHT = 2.0
KEEP = 0.9
SHIFT = 0.0
WHITEN = 0.0
OWN_CENTRE = 0.0


def transfer(
    vectors: ArrayLike,
    posteriors: ArrayLike,
    private_vectors: ArrayLike,
    *,
    texts: Sequence[str] | None = None,
    private_texts: Sequence[str] | None = None,
) -> Floats:
    """Return each private record's class probabilities, one column a column of `posteriors`."""
    published = np.asarray(vectors, dtype=np.float32)
    private = np.asarray(private_vectors, dtype=np.float32)
    labels = np.asarray(posteriors, dtype=np.float64)
    voted = np.flatnonzero(np.isfinite(labels).all(axis=1))
    published, labels = published[voted], labels[voted]
    texts = None if texts is None else [texts[row] for row in voted]
    seen = np.unique(labels.argmax(axis=1))
    result = np.zeros((len(private), labels.shape[1]))
    if len(seen) == 1:
        result[:] = labels.mean(axis=0)
        return result
    labels = labels[:, seen]
    taught, hidden = _features(published, private, texts, private_texts)
    model = fit_softmax(taught, _balanced(labels), penalty=PENALTY)
    rows = np.random.default_rng(0).permutation(len(private))[:SELF_TRAINING_RECORDS]
    sample = hidden[rows]
    for _ in range(SELF_TRAINING_ROUNDS):
        guesses = _confident(sample.logits(model))
        guesses = _balanced(guesses) * SELF_TRAINING_WEIGHT * len(labels) / guesses.sum()
        targets = np.vstack([_balanced(labels), guesses])
        model = fit_softmax(taught.stack(sample), targets, penalty=PENALTY)
    result[:, seen] = softmax(hidden.logits(model), axis=1)
    return result


def _confident(logits):
    p = softmax(logits, axis=1)
    guesses = np.zeros_like(p)
    classes = p.argmax(axis=1)
    for k in np.unique(classes):
        rows = np.flatnonzero(classes == k)
        guesses[rows[p[rows, k] >= np.quantile(p[rows, k], 1 - KEEP)], k] = 1
    return guesses


def _balanced(labels):
    return labels / np.maximum(labels.sum(axis=0), 1) * labels.sum() / labels.shape[1]


def _features(published, private, texts, private_texts):
    both = np.vstack([published, private])
    both -= both.mean(axis=0)
    if OWN_CENTRE:
        both[: len(published)] -= OWN_CENTRE * both[: len(published)].mean(axis=0)
        both[len(published) :] -= OWN_CENTRE * both[len(published) :].mean(axis=0)
    if WHITEN:
        values, axes = np.linalg.eigh(both.T @ both / len(both))
        both = both @ (axes * (values + values.mean()) ** -WHITEN).astype(np.float32)
    both /= np.maximum(np.linalg.norm(both, axis=1, keepdims=True), 1e-9)
    words = sparse.csr_array((len(both), 0), dtype=np.float32)
    if texts is not None and private_texts is not None and WORD_WEIGHT:
        from sklearn.feature_extraction.text import TfidfVectorizer

        counter = TfidfVectorizer(
            ngram_range=(1, 2),
            sublinear_tf=True,
            min_df=2,
            max_features=MAX_WORD_FEATURES,
            dtype=np.float32,
        )
        words = sparse.csr_array(counter.fit_transform([*texts, *private_texts])) * WORD_WEIGHT
    features = Features(both, words)
    rows = np.arange(len(both))
    return features[rows[: len(published)]], features[rows[len(published) :]]
