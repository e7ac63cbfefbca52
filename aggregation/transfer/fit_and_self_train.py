"""Fit coefficients to the labels, and then to the fit's own guesses about the records."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from aggregation.transfer.class_weights import (
    BALANCE_POWER,
    balanced,
    lean_to_common,
    owed_to_unanswered,
)
from aggregation.transfer.features import directions
from aggregation.transfer.neighbours import (
    in_blocks,
    mean_of_nearest,
    neighbour_count,
    neighbour_graph,
    settle,
    without_false_lean,
)
from aggregation.transfer.softmax_solver import Features, Floats, fit_softmax
from corpus.threads import one_blas_thread

PENALTY = 0.3
ANSWER_WEIGHT = 2.5  # of the owner's answer
FEW_ANSWERS = 10  # from about so many on, the penalty falls as the root of their number
SELF_TRAINING_WEIGHT = 3.0  # of all the guessed labels together, against all the others
SHARPENING = 2.0  # a penalised fit to a few hundred texts is less sure than it could be
TWO_CLASS_ROUNDS = 6  # their neighbours count for little, so the fit itself must spread the labels
UNSEEN = -1e4  # the logit of a class of which there is no example


@dataclass(frozen=True)
class Unlabelled:
    features: Features
    neighbours: sparse.csr_array
    """Times a matrix with a row for each record, it gives the mean of each one's neighbours."""
    leaning: Floats
    """Logits that are added to the first guesses."""

    @classmethod
    def of(cls, features: Features, leaning: Floats) -> "Unlabelled":
        size, classes = leaning.shape
        count = min(neighbour_count(size, classes), size // 20)
        return cls(features, neighbour_graph(features, count), leaning)


def moved_to_records(training: Features, records: Features, classes: int) -> Features:
    """Move each text up to halfway to the records nearest to it, the further the more there are.

    Published texts differ from the records in length, tone and wording, whatever their class.
    """
    size = len(records.dense)
    if size <= (count := neighbour_count(size, classes)):
        return training
    likeness = (block @ records.dense.T for block in in_blocks(training.dense))
    nearest = mean_of_nearest(likeness, count) @ records.dense
    origin, belief = np.zeros(1, dtype=np.float32), size / (size + len(training.dense))
    moved = training.dense + belief * directions(nearest, origin)
    return replace(training, dense=directions(moved, origin))


def penalty_given(answers: int) -> float:
    """Under the full penalty, a rare class's few answers could not win back its records."""
    return PENALTY / (1 + answers / FEW_ANSWERS) ** 0.5


@one_blas_thread()
def self_train(
    training: Features,
    labels: Floats,
    records: Unlabelled,
    owned: Floats,
    rest: int | None = None,
    near: Floats | None = None,
) -> Floats:
    """Learn from the labels, guess the records' classes, and learn from those guesses too.

    The guesses carry the classes over to words and styles that only the records have. `rest` is
    the class that takes whatever the others do not.
    """
    seen = np.union1d(labels.argmax(axis=1), np.flatnonzero(owned.any(axis=0)))
    coefficients = np.zeros((training.width + 1, labels.shape[1]))
    coefficients[-1] = UNSEEN
    # The published texts' class balance says little of the records', so it is not learnt.
    labels, owned = balanced(labels[:, seen]), ANSWER_WEIGHT * balanced(owned[:, seen], 0.5)
    asked = np.flatnonzero(owned.any(axis=1))
    known = np.vstack([labels, owned[asked]])
    model = fit_softmax(training.stack(records.features[asked]), known, penalty=PENALTY)
    if len(asked) < len(owned):
        is_pair, is_topic = len(seen) == 2, seen != rest
        both = training.stack(records.features)
        first = records.features.logits(model)
        if len(asked):
            unaided = records.features.logits(fit_softmax(training, labels, penalty=PENALTY))
            lost, answers = (unaided - first).mean(axis=0), np.count_nonzero(owned, axis=0)
            first += owed_to_unanswered(lost, answers, labels.sum(axis=0) > 0)
        first += records.leaning[:, seen]
        first = without_false_lean(first, records.neighbours, is_topic)
        start = near[:, seen] if near is not None and all(near[-1, seen] > UNSEEN / 2) else model
        logits = SHARPENING * first
        for _ in range(TWO_CLASS_ROUNDS if is_pair else 1):
            logits[asked] = np.where(owned[asked] > 0, 0, UNSEEN)
            guesses = settle(logits, records.neighbours, is_topic)
            guesses = balanced(guesses, BALANCE_POWER if is_pair else 1)
            guesses *= min(1, SELF_TRAINING_WEIGHT * known.sum() / guesses.sum())
            guesses[asked] = owned[asked]
            targets = np.vstack([labels, guesses])
            start = model = fit_softmax(
                both, targets, penalty=penalty_given(len(asked)), start=start
            )
            logits = SHARPENING * (first + records.features.logits(model)) / 2
        if len(seen) > 2:  # of two, the rare one would lose records that it has only just won
            # The rest is large for being many topics, which is no reason to prefer it to any one.
            model[-1, is_topic] += lean_to_common(records.features.logits(model), is_topic)
    coefficients[:, seen] = model
    return coefficients
