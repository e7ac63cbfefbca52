"""Labels for private records, from a classifier fitted on the published texts.

The labels are as private as the records. `aggregation.transfer.learner` holds the method.
"""

import logging
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from corpus.errors import InputError

__all__ = ["transfer"]


def transfer(
    vectors: ArrayLike,
    posteriors: ArrayLike,
    private_vectors: ArrayLike,
    *,
    texts: Sequence[str] | None = None,
    private_texts: Sequence[str] | None = None,
    description_vectors: ArrayLike | None = None,
    descriptions: Sequence[str] | None = None,
) -> np.ndarray:
    """Return class probabilities: a row for each private record, a column for each class.

    Args:
        vectors: one row for each published text. Repeats are pooled.
        posteriors: the crowd's class probabilities for each; a row of NaN where no one voted.
        private_vectors: one row for each private record, from the same encoder.
        texts, private_texts: the texts themselves. With both, their words are features too.
        description_vectors, descriptions: a description of each class, in the columns' order.
            With them, a class that won no vote can still be given to records.
    """
    # Not at the top, since an exported model is loaded through this package and needs no SciPy.
    from aggregation.transfer.features import Texts
    from aggregation.transfer.learner import Evidence, Learner

    published = np.asarray(vectors, dtype=np.float32)
    private = np.asarray(private_vectors, dtype=np.float32)
    labels = np.asarray(posteriors, dtype=np.float64)
    _validate(published, labels, private, texts, private_texts)
    classes = labels.shape[1]
    if len(private) == 0 or classes == 1:
        return np.ones((len(private), classes))

    evidence = Evidence(Texts(published, texts), labels)
    if description_vectors is not None:
        described = np.asarray(description_vectors, dtype=np.float32)
        wording = [""] * classes if descriptions is None else descriptions
        if described.shape != (classes, published.shape[1]) or len(wording) != classes:
            raise InputError(
                f"Give one description, and its vector, for each of {classes} classes."
            )
        if not np.isfinite(described).all():
            raise InputError("Some vectors hold NaN or infinity. Check the encoder.")
        hints = Texts(described, wording)
        evidence = Evidence(evidence.published, labels, hints, tuple(range(classes)))
    records = Texts(private, private_texts)
    found = Learner(evidence, records).classifier({}).probabilities(records)
    if empty := classes - len(np.unique(found.argmax(axis=1))):
        logging.getLogger(__name__).warning(
            "%d of the %d labels went to no record. If some records should have them, describe "
            "those labels, or publish more texts like them.",
            empty,
            classes,
        )
    return found


def _validate(
    published: np.ndarray,
    labels: np.ndarray,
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
