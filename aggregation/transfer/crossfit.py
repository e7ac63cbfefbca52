"""Learn from the owner's uniform sample, and still be able to measure the labels on it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from tqdm import tqdm

from aggregation.scores.check_intervals import headline_f1
from aggregation.transfer.classifier import Classifier
from aggregation.transfer.learner import Answers, Learner
from aggregation.transfer.multilabel_learner import MultilabelLearner
from aggregation.transfer.softmax_solver import Floats
from corpus.progress import progress

FOLDS = 3
CALIBRATING_SAMPLE = 50  # from this size on, the sample calibrates better than the votes do


@dataclass(frozen=True)
class CrossFit:
    classifier: Classifier
    held_out: Floats = field(repr=False)
    """For each sampled record, the probabilities from a fit that never saw its answer."""
    before_sample: np.ndarray | None = field(repr=False)
    """Each one's class or ticks before any of the sample was learnt from; None if none is."""
    known_held_out: Floats = field(repr=False)
    """As `held_out`, for each of the `known` rows."""


def cross_fit(
    learner: Learner | MultilabelLearner,
    reviewed: Answers,
    sampled: Answers,
    target: int | None = None,
    known: Sequence[int] = (),
) -> CrossFit:
    """Fit on both kinds of answer, unless the sample's make the held-out F1 worse.

    A sampled record that was also reviewed counts as sampled only, so that no fit that is
    measured on a record has been told its class. `known` are rows among the reviewed whose answers
    are to be compared with what the others teach.
    """
    reviewed = {row: label for row, label in reviewed.items() if row not in sampled}
    rows, truth = list(sampled), np.array(list(sampled.values()))
    is_enough = len(rows) >= CALIBRATING_SAMPLE
    # In fits. Without enough of a sample, the calibration takes about as long as one more.
    steps = 1 + (FOLDS + 1) * (len(rows) >= FOLDS) + (not is_enough) + min(FOLDS, len(known))
    with progress("Fitting the model", steps, seconds=steps) as bar:
        plain = learner.fit(reviewed)
        bar.update()
        held_out = learner.logits(plain, rows)
        answers, coefficients, before_sample = reviewed, plain, None
        if len(rows) >= FOLDS:
            with_sample = _out_of_fold(learner, reviewed | dict(sampled), rows, bar, plain)
            before, after = (
                headline_f1(learner.guesses(logits), truth, target).value
                for logits in (held_out, with_sample)
            )
            if after >= before:
                before_sample, held_out = learner.guesses(held_out), with_sample
                answers = reviewed | dict(sampled)
                coefficients = learner.fit(answers, near=plain)
            bar.update()
        factor = learner.sharpness_on(held_out, truth) if is_enough else None
        scale = learner.calibration(answers, factor)
        bar.update(int(not is_enough))
        doubting = _out_of_fold(learner, answers, list(known), bar)
    return CrossFit(
        learner.scaled(coefficients, scale),
        scale.probabilities(held_out),
        before_sample,
        scale.probabilities(doubting),
    )


def _out_of_fold(
    learner: Learner | MultilabelLearner,
    answers: Answers,
    rows: list[int],
    bar: tqdm,
    near: Floats | None = None,
) -> Floats:
    """The logits of each of these rows, from a fit to all the answers but those of its fold."""
    logits = np.empty((len(rows), learner.classes))
    # The folds ignore the answers: balanced folds would tell each fit what it was missing.
    for fold in range(min(FOLDS, len(rows))):
        held = set(rows[fold::FOLDS])
        others = {row: answer for row, answer in answers.items() if row not in held}
        logits[fold::FOLDS] = learner.logits(learner.fit(others, near=near), rows[fold::FOLDS])
        bar.update()
    return logits
