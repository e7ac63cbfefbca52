"""The learner for a task in which a record may have several labels: a classifier for each.

As with `learner`, what it gives is as private as the records, if it is given any.
"""

from collections.abc import Sequence

import numpy as np

from aggregation.transfer.classifier import Classifier
from aggregation.transfer.features import Texts, fit_feature_map
from aggregation.transfer.fit_and_self_train import ANSWER_WEIGHT, PENALTY, moved_to_records
from aggregation.transfer.learner import (
    ENOUGH_RECORDS,
    Answers,
    Calibration,
    Evidence,
    choose_records,
    sharpness,
)
from aggregation.transfer.multilabel_solver import fit_sigmoids
from aggregation.transfer.multilabel_thresholds import best_for_f1, due_to_selection, even_odds
from aggregation.transfer.softmax_solver import Floats
from corpus.threads import one_blas_thread

SHARPENING = 1.5  # a penalised fit to a few hundred texts is less sure than it could be
USUAL_DROP = 0.15  # with no records to go by, even odds lie this far towards the counterexamples


class MultilabelLearner:
    """Like `Learner`, but each hint and answer is a row of ticks. NaN marks one that is unknown."""

    @one_blas_thread()
    def __init__(
        self, evidence: Evidence, records: Texts | None = None, answered: tuple[int, ...] = ()
    ) -> None:
        voted = np.flatnonzero(~np.isnan(evidence.posteriors).all(axis=1))
        training, self.classes = evidence.published[voted], evidence.posteriors.shape[1]
        if evidence.hints is not None:
            training += evidence.hints
        self._ticks = np.vstack([evidence.posteriors[voted], self._rows(evidence.hint_classes)])
        records, self._place = choose_records(
            training[np.arange(0)] if records is None else records, answered
        )
        self._map = fit_feature_map(training, records, self.classes)
        self._records = self._map.apply(records)
        # Each label is a question of two classes.
        self._training = moved_to_records(self._map.apply(training), self._records, classes=2)
        # The thresholds owe nothing to any answer, so that `check` can measure them fairly.
        self._unaided, self._unaided_level = self._fit({}, None)
        self._unaided_logits = self._records.logits(self._unaided)
        self._cuts = np.zeros(self.classes)
        if len(records):
            self._cuts = best_for_f1(SHARPENING * self._unaided_logits)

    def fit(self, answers: Answers, near: Floats | None = None) -> Floats:
        """Coefficients, whose logits are zero at even odds. A fit is quick without `near`."""
        return self._fit(answers, self._unaided)[0] if answers else self._unaided

    def logits(self, coefficients: Floats, rows: list[int]) -> Floats:
        """For some of the `answered` rows."""
        return self._records[self._places(rows)].logits(coefficients)

    def guesses(self, logits: Floats) -> np.ndarray:
        return SHARPENING * logits >= self._cuts

    def sharpness_on(self, logits: Floats, truth: np.ndarray) -> float:
        """The factor on held-out logits that best predicts these answers."""
        pairs = np.stack([logits.ravel(), np.zeros(logits.size)], axis=1)
        return sharpness(pairs, np.stack([truth.ravel(), ~truth.ravel()], axis=1))

    def classifier(self, answers: Answers) -> Classifier:
        return self.scaled(self.fit(answers), self.calibration(answers))

    def calibration(self, answers: Answers, factor: float | None = None) -> Calibration:
        """The `factor` changes how sure the classifier is, and none of its ticks."""
        factor, doubt = factor or SHARPENING, 1 / (len(self._ticks) + len(answers) + 1)
        return Calibration(factor, doubt, multiple=True)

    def scaled(self, coefficients: Floats, calibration: Calibration) -> Classifier:
        thresholds = calibration.probabilities(self._cuts[None] / SHARPENING)[0]
        return Classifier(
            self._map, calibration.factor * coefficients, calibration.doubt, thresholds
        )

    @one_blas_thread()
    def _fit(self, answers: Answers, start: Floats | None) -> tuple[Floats, Floats]:
        """Coefficients, and the records' mean logits before the zero is moved to even odds."""
        asked = self._places(list(answers))
        ticks = np.vstack([self._ticks, self._rows(list(answers.values()))])
        weights = np.repeat([1, ANSWER_WEIGHT], [len(self._ticks), len(asked)])[:, None]
        ticked, blank = np.nan_to_num(weights * ticks), np.nan_to_num(weights * (1 - ticks))
        # How many published texts have a label says little of the records, so it is not learnt.
        ticked *= (blank.sum(axis=0) + 1) / (ticked.sum(axis=0) + 1)
        features = self._training.stack(self._records[asked])
        model = fit_sigmoids(features, ticked, blank, penalty=PENALTY, start=start)
        logits = self._records.logits(model)
        level = logits.sum(axis=0) / max(len(logits), 1)
        if 0 < len(asked) < len(logits):
            # Where the published texts taught nothing of a label, the answers are all there is.
            is_taught = np.any(self._ticks > 0.5, axis=0) & np.any(self._ticks < 0.5, axis=0)
            rise = level - self._unaided_level
            owed = -(is_taught * due_to_selection(rise, self._unaided_logits, asked))
            model[-1] += owed
            logits += owed
        zero = USUAL_DROP * np.sum(blank * features.logits(model), axis=0) / (blank.sum(axis=0) + 1)
        if len(others := np.delete(logits, asked, axis=0)):
            zero += (even_odds(others) - zero) * len(others) / (len(others) + ENOUGH_RECORDS)
        model[-1] -= zero
        return model, level

    def _places(self, rows: list[int]) -> np.ndarray:
        return np.array([self._place[row] for row in rows], dtype=int)

    def _rows(self, ticks: Sequence[object]) -> Floats:
        return np.array(ticks, dtype=float).reshape(-1, self.classes)
