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

PENALTY = 0.3
WORD_WEIGHT = 0.7
MAX_WORD_FEATURES = 20_000
FOLDS = 4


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
    seen = np.unique(labels.argmax(axis=1))
    result = np.zeros((len(private), labels.shape[1]))
    if len(seen) == 1:
        result[:] = labels.mean(axis=0)
        return result
    labels = labels[:, seen]
    centre = private.mean(axis=0)
    scale = np.sqrt(np.mean(np.sum((private - centre) ** 2, axis=1))) or 1.0
    taught = Features((published - centre) / scale, sparse.csr_array((len(published), 0)))
    hidden = Features((private - centre) / scale, sparse.csr_array((len(private), 0)))
    model = fit_softmax(taught, labels / labels.mean(axis=0) / len(seen), penalty=PENALTY)
    result[:, seen] = softmax(hidden.logits(model), axis=1)
    return result
