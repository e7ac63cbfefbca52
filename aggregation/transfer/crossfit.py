"""Learn from the owner's uniform sample, and still be able to measure the labels on it."""

from dataclasses import dataclass, field

import numpy as np

from aggregation.scores.confidence_intervals import headline_f1
from aggregation.transfer.classifier import Classifier
from aggregation.transfer.learner import Answers, Learner, sharpness
from aggregation.transfer.softmax import Floats

FOLDS = 3
CALIBRATING_SAMPLE = 50  # from this size on, the sample calibrates better than the votes do


@dataclass(frozen=True)
class CrossFit:
    classifier: Classifier
    held_out: Floats = field(repr=False)
    """For each sampled record, the probabilities from a fit that never saw its answer."""
    before_sample: np.ndarray | None = field(repr=False)
    """Each one's class before any of the sample was learnt from; None if none of it is."""


def cross_fit(
    learner: Learner, reviewed: Answers, sampled: Answers, target: int | None = None
) -> CrossFit:
    """Fit on both kinds of answer, unless the sample's make the held-out F1 worse.

    A sampled record that was also reviewed counts as sampled only, so that no fit that is
    measured on a record has been told its class.
    """
    reviewed = {row: label for row, label in reviewed.items() if row not in sampled}
    rows, truth = list(sampled), np.array(list(sampled.values()), dtype=int)
    plain = learner.fit(reviewed)
    held_out = learner.logits(plain, rows)
    answers, coefficients, before_sample = reviewed, plain, None
    if len(rows) >= FOLDS:
        with_sample = np.empty_like(held_out)
        # The folds ignore the answers: balanced folds would tell each fit what it was missing.
        for fold in range(FOLDS):
            others = {row: sampled[row] for i, row in enumerate(rows) if i % FOLDS != fold}
            fitted = learner.fit(reviewed | others, near=plain)
            with_sample[fold::FOLDS] = learner.logits(fitted, rows[fold::FOLDS])
        before, after = (
            headline_f1(logits.argmax(axis=1), truth, target).value
            for logits in (held_out, with_sample)
        )
        if after >= before:
            before_sample, held_out = held_out.argmax(axis=1), with_sample
            answers = reviewed | dict(sampled)
            coefficients = learner.fit(answers, near=plain)
    is_enough = len(rows) >= CALIBRATING_SAMPLE
    factor = sharpness(held_out, np.eye(learner.classes)[truth]) if is_enough else None
    scale = learner.calibration(answers, factor)
    return CrossFit(
        learner.scaled(coefficients, scale), scale.probabilities(held_out), before_sample
    )
