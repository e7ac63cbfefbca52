"""Fit the classifier that labels the records, from votes, descriptions and the owner's answers.

This runs on the owner's machine and its output never steers a round, so it may read the private
records freely. What it gives is then as private as the records. Given no records, it is a function
of the published texts, their votes and the task alone.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from aggregation.transfer.class_weights import balanced
from aggregation.transfer.classifier import Classifier
from aggregation.transfer.features import Texts, directions, fit_feature_map
from aggregation.transfer.fit_and_self_train import (
    ANSWER_WEIGHT,
    PENALTY,
    UNSEEN,
    Unlabelled,
    moved_to_records,
    self_train,
)
from aggregation.transfer.prediction import with_doubt
from aggregation.transfer.softmax_solver import Features, Floats, fit_softmax
from corpus.errors import InputError
from corpus.threads import one_blas_thread

HINT_WEIGHT = 3.0  # of a description or an example, where a published text weighs 1
LEANING = 0.4  # logits for each standard deviation of a record's likeness to a description
SELF_TRAINING_RECORDS = 5000
ENOUGH_RECORDS = 50  # with so many records, their mean and spread are half believed
FOLDS = 4
CALIBRATION_RECORDS = 1000

Answers = Mapping[int, Any]
"""The owner's class for some rows of the records; with several labels, a row of ticks."""


@dataclass(frozen=True)
class Evidence:
    """All that is known of the classes without a look at any record."""

    published: Texts
    posteriors: Floats = field(repr=False)
    """The crowd's class probabilities for each published text; a row of NaN where no one voted.

    NaN among zeros says that the text has one of those classes, as after a class has been split.
    """
    hints: Texts | None = None
    """Texts whose class the task itself gives: the labels' descriptions, and examples."""
    hint_classes: tuple[Any, ...] = ()
    rest: int | None = None
    """The class that takes whatever the others do not."""


@dataclass(frozen=True)
class Calibration:
    """What turns a fit's logits into probabilities that mean what they say."""

    factor: float
    doubt: float
    multiple: bool = False

    def probabilities(self, logits: Floats) -> Floats:
        return with_doubt(self.factor * logits, self.doubt, multiple=self.multiple)


class Learner:
    """Fits classifiers to the same evidence and records, under one set of answers or several.

    `answered` lists every row that an answer may be given for.
    """

    @one_blas_thread()
    def __init__(
        self, evidence: Evidence, records: Texts | None = None, answered: tuple[int, ...] = ()
    ) -> None:
        rows, votes = _pool_repeats(evidence.published.vectors, evidence.posteriors)
        training, self.classes = evidence.published[rows], votes.shape[1]
        if evidence.hints is not None:
            training += evidence.hints
        if len(training) == 0:
            raise InputError("No published text has a label yet. Collect some votes first.")
        hinted = HINT_WEIGHT * np.eye(self.classes)[list(evidence.hint_classes)]
        self._voted, self._labels = len(rows), np.vstack([votes, hinted])

        records = training[np.arange(0)] if records is None else records
        records, self._place = choose_records(records, answered)
        self._answered = len(set(answered))
        self._map, self._rest = fit_feature_map(training, records, self.classes), evidence.rest
        self._training, features = self._map.apply(training), self._map.apply(records)
        is_open = np.isnan(evidence.posteriors) & ~np.any(evidence.posteriors > 0, 1, keepdims=True)
        narrowed = np.flatnonzero(is_open.any(axis=1) & ~is_open.all(axis=1))
        self._training = self._training.stack(self._map.apply(evidence.published[narrowed]))
        if self.classes > 2:  # of two, the common one's texts would move onto the other's records
            self._training = moved_to_records(self._training, features, self.classes)
        self._labels = _with_guesses(self._training, self._labels, is_open[narrowed])
        leaning = LEANING * _leaning(records.vectors, evidence, self.classes)
        self._records = Unlabelled.of(features, leaning)

    def fit(self, answers: Answers, near: Floats | None = None) -> Floats:
        """Coefficients, whose logits rank the classes but are not yet calibrated.

        `near` is a fit to some of these answers. The search starts there, which saves time.
        """
        owned = self._owned(answers)
        return self_train(self._training, self._labels, self._records, owned, self._rest, near)

    def logits(self, coefficients: Floats, rows: list[int]) -> Floats:
        """For some of the `answered` rows."""
        places = np.array([self._place[row] for row in rows], dtype=int)
        return self._records.features[places].logits(coefficients)

    def guesses(self, logits: Floats) -> np.ndarray:
        return logits.argmax(axis=1)

    def sharpness_on(self, logits: Floats, truth: np.ndarray) -> float:
        """The factor on held-out logits that best predicts these answers."""
        return sharpness(logits, np.eye(self.classes)[truth])

    def classifier(self, answers: Answers) -> Classifier:
        """Fitted, with its confidence scaled to predict votes and answers held out from it."""
        return self.scaled(self.fit(answers), self.calibration(answers))

    def calibration(self, answers: Answers, factor: float | None = None) -> Calibration:
        """Without a `factor`, it is found by holding out votes and answers in turn."""
        factor = factor or self._sharpness(answers)
        # The rule of succession: n labels cannot rule out a surprise in one of n + 1.
        return Calibration(factor, 1 / (len(self._labels) + len(answers) + 1))

    def scaled(self, coefficients: Floats, calibration: Calibration) -> Classifier:
        return Classifier(self._map, calibration.factor * coefficients, calibration.doubt)

    def _owned(self, answers: Answers) -> Floats:
        owned = np.zeros((len(self._place), self.classes))
        owned[[self._place[row] for row in answers], list(answers.values())] = 1
        return owned

    def _sharpness(self, answers: Answers) -> float:
        few = np.arange(min(self._answered + CALIBRATION_RECORDS, len(self._place)))
        records = Unlabelled.of(self._records.features[few], self._records.leaning[few])
        owned, votes = self._owned(answers)[few], self._labels[: self._voted]
        vote_folds, answer_folds = np.full(len(self._labels), -1), np.full(len(few), -1)
        vote_folds[: self._voted] = _stratified(votes)
        answer_folds[owned.any(axis=1)] = _stratified(owned[owned.any(axis=1)])
        targets, logits = [], []
        for fold in range(FOLDS):
            voted, asked = vote_folds == fold, answer_folds == fold
            if voted.all() or not (voted.any() or asked.any()):
                continue
            kept = np.flatnonzero(~voted)
            model = self_train(
                self._training[kept],
                self._labels[kept],
                records,
                owned * ~asked[:, None],
                self._rest,
            )
            held = self._training[np.flatnonzero(voted)].stack(records.features[few[asked]])
            logits.append(held.logits(model))
            targets += [balanced(self._labels)[voted], ANSWER_WEIGHT * owned[asked]]
        return sharpness(np.vstack(logits), np.vstack(targets)) if logits else 1.0


def choose_records(records: Texts, answered: tuple[int, ...]) -> tuple[Texts, dict[int, int]]:
    """The `answered` rows, then a sample of the others; and each row's place among them."""
    shuffled = np.random.default_rng(0).permutation(len(records))
    chosen = list(dict.fromkeys([*answered, *shuffled[:SELF_TRAINING_RECORDS].tolist()]))
    return records[np.array(chosen, dtype=int)], {row: place for place, row in enumerate(chosen)}


def sharpness(logits: Floats, targets: Floats) -> float:
    """The factor on held-out logits that best predicts their labels."""
    targets = targets * (logits > UNSEEN / 2)

    def loss(log_factor: float) -> float:
        # The square keeps the factor near 1 when there are few labels to go by.
        return log_factor**2 - np.sum(targets * log_softmax(np.exp(log_factor) * logits, axis=1))

    return float(np.exp(minimize_scalar(loss, bounds=(-3, 3), method="bounded").x))


def _with_guesses(texts: Features, labels: Floats, allowed: np.ndarray) -> Floats:
    """The `labels` of the first texts, then a guess at each other among its `allowed` classes."""
    if not len(allowed):
        return labels
    model = fit_softmax(texts[np.arange(len(labels))], labels, penalty=PENALTY)
    logits = texts.logits(model)[len(labels) :]
    return np.vstack([labels, softmax(np.where(allowed, logits, UNSEEN), axis=1)])


def _leaning(vectors: np.ndarray, evidence: Evidence, classes: int) -> Floats:
    """How much more like each class's hints a record is than the other records are.

    A description covers the whole of its class, where the published texts may cover only a part.
    Unless every class has a hint, those that do would gain unfairly, so there is no leaning. The
    description of a class that takes all the rest is like none of its records, and does not count.
    """
    described = set(evidence.hint_classes) - {evidence.rest}
    if evidence.hints is None or len(described) < classes or not len(vectors):
        return np.zeros((len(vectors), classes))
    members = np.eye(classes)[list(evidence.hint_classes)]
    meanings = (members / members.sum(axis=0)).T @ evidence.hints.vectors
    likeness = directions(vectors) @ directions(meanings).T
    belief = len(vectors) / (len(vectors) + ENOUGH_RECORDS)
    return belief * (likeness - likeness.mean(axis=0)) / (likeness.std(axis=0) + 1e-9)


def _stratified(labels: Floats) -> np.ndarray:
    folds = np.empty(len(labels), dtype=int)
    folds[np.argsort(labels.argmax(axis=1), kind="stable")] = np.arange(len(labels)) % FOLDS
    return folds


def _pool_repeats(published: np.ndarray, labels: Floats) -> tuple[np.ndarray, Floats]:
    """One row for each different text with votes, and its mean label times √(its repeats).

    Repeats make a label surer, but show nothing new of the class.
    """
    voted = np.flatnonzero(np.ptp(labels, axis=1) > 0)  # false for NaN too
    _, firsts, groups, repeats = np.unique(
        published[voted], axis=0, return_index=True, return_inverse=True, return_counts=True
    )
    totals = np.zeros((len(firsts), labels.shape[1]))
    np.add.at(totals, groups.ravel(), labels[voted] / labels[voted].sum(axis=1, keepdims=True))
    return voted[firsts], totals / np.sqrt(repeats)[:, None]
