"""Fit the classifier that labels the records, from votes, descriptions and the owner's answers.

This runs on the owner's machine and its output never steers a round, so it may read the private
records freely. What it gives is then as private as the records. Given no records, it is a function
of the published texts, their votes and the task alone.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import sparse
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from aggregation.classifier import Classifier, with_doubt
from aggregation.features import Texts, directions, fit_feature_map
from aggregation.softmax import Features, Floats, fit_softmax
from corpus.errors import InputError
from corpus.threads import one_blas_thread

PENALTY = 0.3
HINT_WEIGHT = 3.0  # of a description or an example, where a published text weighs 1
ANSWER_WEIGHT = 2.5  # of the owner's answer
SELF_TRAINING_ROUNDS = 3
SELF_TRAINING_RECORDS = 5000
SELF_TRAINING_WEIGHT = 3.0  # of all the guessed labels together, against all the others
SELF_TRAINING_SHARE = 0.9  # of each class's guesses, the surest share that is learnt from
ANCHOR = 0.5  # the say that the labels alone keep in each round's guesses, so that none drifts
LEANING = 0.4  # logits for each standard deviation of a record's likeness to a class's hints
NEIGHBOURS = 15
BALANCE_POWER = 0.25  # 0 ignores the records' class balance, and 1 would starve the rare classes
ENOUGH_RECORDS = 50  # with so many records, their mean and spread are half believed
FOLDS = 4
CALIBRATION_RECORDS = 1000
UNSEEN = -1e4  # the logit of a class of which there is no example

Answers = Mapping[int, int]
"""The owner's class for some rows of the records."""


@dataclass(frozen=True)
class Evidence:
    """All that is known of the classes without a look at any record."""

    published: Texts
    posteriors: Floats = field(repr=False)
    """The crowd's class probabilities for each published text; a row of NaN where no one voted."""
    hints: Texts | None = None
    """Texts whose class the task itself gives: the labels' descriptions, and examples."""
    hint_classes: tuple[int, ...] = ()


@dataclass(frozen=True)
class Calibration:
    """What turns a fit's logits into probabilities that mean what they say."""

    factor: float
    doubt: float

    def probabilities(self, logits: Floats) -> Floats:
        return with_doubt(self.factor * logits, self.doubt)


class Learner:
    """Fits classifiers to the same evidence and records, under one set of answers or several.

    `answered` lists every row that an answer may be given for.
    """

    @one_blas_thread()
    def __init__(
        self, evidence: Evidence, records: Texts | None = None, answered: tuple[int, ...] = ()
    ) -> None:
        rows, votes = _pool_repeats(evidence.published.vectors, evidence.posteriors)
        taught, self.classes = evidence.published[rows], votes.shape[1]
        if evidence.hints is not None:
            taught += evidence.hints
        if len(taught) == 0:
            raise InputError("No published text has a label yet. Collect some votes first.")
        hinted = HINT_WEIGHT * np.eye(self.classes)[list(evidence.hint_classes)]
        self._voted, self._labels = len(rows), np.vstack([votes, hinted])

        records = taught[np.arange(0)] if records is None else records
        shuffled = np.random.default_rng(0).permutation(len(records))
        chosen = list(dict.fromkeys([*answered, *shuffled[:SELF_TRAINING_RECORDS].tolist()]))
        self._place = {row: place for place, row in enumerate(chosen)}
        self._answered = len(set(answered))
        records = records[np.array(chosen, dtype=int)]
        self._map = fit_feature_map(taught, records, self.classes)
        self._taught = self._map.apply(taught)
        features = self._map.apply(records)
        if len(records):
            gap = _style_gap(taught.vectors, self._taught, self._labels, records.vectors, features)
            self._map = replace(self._map, centre=self._map.centre + gap)
            features = replace(features, dense=directions(records.vectors, self._map.centre))
        leaning = _leaning(records.vectors, evidence, self.classes)
        self._records = _Records.of(features, records.vectors, leaning)
        self._vectors = records.vectors

    def fit(self, answers: Answers, near: Floats | None = None) -> Floats:
        """Coefficients, whose logits rank the classes but are not yet calibrated.

        `near` is a fit to some of these answers. The search starts there, which saves time.
        """
        return _self_train(self._taught, self._labels, self._records, self._owned(answers), near)

    def logits(self, coefficients: Floats, rows: list[int]) -> Floats:
        """For some of the `answered` rows."""
        places = np.array([self._place[row] for row in rows], dtype=int)
        return self._records.features[places].logits(coefficients)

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
        records = _Records.of(
            self._records.features[few], self._vectors[few], self._records.leaning[few]
        )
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
            model = _self_train(
                self._taught[kept], self._labels[kept], records, owned * ~asked[:, None]
            )
            held = self._taught[np.flatnonzero(voted)].stack(records.features[few[asked]])
            logits.append(held.logits(model))
            targets += [_balanced(self._labels)[voted], ANSWER_WEIGHT * owned[asked]]
        return sharpness(np.vstack(logits), np.vstack(targets)) if logits else 1.0


@dataclass(frozen=True)
class _Records:
    features: Features
    neighbours: sparse.csr_array
    """Times a matrix with a row for each record, it gives the mean of each one's neighbours."""
    leaning: Floats
    """Logits that are added to the first guesses."""

    @classmethod
    def of(cls, features: Features, vectors: np.ndarray, leaning: Floats) -> "_Records":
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


def sharpness(logits: Floats, targets: Floats) -> float:
    """The factor on held-out logits that best predicts their labels."""
    targets = targets * (logits > UNSEEN / 2)

    def loss(log_factor: float) -> float:
        # The square keeps the factor near 1 when there are few labels to go by.
        return log_factor**2 - np.sum(targets * log_softmax(np.exp(log_factor) * logits, axis=1))

    return float(np.exp(minimize_scalar(loss, bounds=(-3, 3), method="bounded").x))


def _leaning(vectors: np.ndarray, evidence: Evidence, classes: int) -> Floats:
    """How much more like each class's hints a record is than the other records are.

    A description covers the whole of its class, where the published texts may cover only a part.
    Unless every class has a hint, those that do would gain unfairly, so there is no leaning.
    """
    if evidence.hints is None or len(set(evidence.hint_classes)) < classes or not len(vectors):
        return np.zeros((len(vectors), classes))
    members = np.eye(classes)[list(evidence.hint_classes)]
    meanings = (members / members.sum(axis=0)).T @ evidence.hints.vectors
    likeness = directions(vectors) @ directions(meanings).T
    belief = len(vectors) / (len(vectors) + ENOUGH_RECORDS)
    return LEANING * belief * (likeness - likeness.mean(axis=0)) / (likeness.std(axis=0) + 1e-9)


def _style_gap(
    vectors: np.ndarray, taught: Features, labels: Floats, own: np.ndarray, records: Features
) -> np.ndarray:
    """How far the records' mean vector lies from that of taught texts in the same class balance.

    Published texts differ from the records in length, tone and wording, whatever their class.
    Part of the plain gap between the two means is only a difference in class balance, and must
    stay, so the records' balance is first estimated from a fit to the taught texts.
    """
    labels = _balanced(labels[:, np.unique(labels.argmax(axis=1))])
    guessed = records.logits(fit_softmax(taught, labels, penalty=PENALTY)).argmax(axis=1)
    balance = np.bincount(guessed, minlength=labels.shape[1]) / len(guessed)
    expected = balance @ (labels / labels.sum(axis=0)).T @ vectors
    belief = len(own) / (len(own) + ENOUGH_RECORDS)
    return (belief * (own.mean(axis=0, dtype=np.float64) - expected)).astype(np.float32)


@one_blas_thread()
def _self_train(
    taught: Features, labels: Floats, records: _Records, owned: Floats, near: Floats | None = None
) -> Floats:
    """Learn from the labels, and then from the model's own guesses about the records too.

    The guesses carry the classes over to words and styles that only the records have.
    """
    seen = np.union1d(labels.argmax(axis=1), np.flatnonzero(owned.any(axis=0)))
    coefficients = np.zeros((taught.width + 1, labels.shape[1]))
    coefficients[-1] = UNSEEN
    # The published texts' class balance says little of the records', so it is not learnt.
    labels, owned = _balanced(labels[:, seen]), ANSWER_WEIGHT * _balanced(owned[:, seen], 0.5)
    asked = np.flatnonzero(owned.any(axis=1))
    known = np.vstack([labels, owned[asked]])
    model = fit_softmax(taught.stack(records.features[asked]), known, penalty=PENALTY)
    both = taught.stack(records.features)
    first = records.features.logits(model) + records.leaning[:, seen]
    start = near[:, seen] if near is not None and np.all(near[-1, seen] > UNSEEN / 2) else model
    for _ in range(SELF_TRAINING_ROUNDS if len(owned) else 0):
        chances = softmax(ANCHOR * first + (1 - ANCHOR) * records.features.logits(model), axis=1)
        chances[asked] = owned[asked] > 0
        guesses = _balanced(_surest(_smoothed(chances, records.neighbours)), BALANCE_POWER)
        guesses *= min(1, SELF_TRAINING_WEIGHT * known.sum() / guesses.sum())
        guesses[asked] = owned[asked]
        targets = np.vstack([labels, guesses])
        start = model = fit_softmax(both, targets, penalty=PENALTY, start=start)
    coefficients[:, seen] = model
    return coefficients


def _smoothed(chances: Floats, neighbours: sparse.csr_array) -> Floats:
    """Mix each record's chances with its neighbours', as far as neighbours share their classes.

    They mostly do where the classes are topics. Where records are alike in ways that the question
    ignores, the neighbours of a rare class are of a common one, and would swallow it. That is usual
    with two classes, of which one is all the rest, so there only close agreement counts.
    """
    own = np.eye(chances.shape[1])[chances.argmax(axis=1)]
    by_chance = own.mean(axis=0)
    alike = np.sum(own * (neighbours @ own), axis=0) / (own.sum(axis=0) + 1)
    trust = np.clip(np.mean((alike - by_chance) / np.maximum(1 - by_chance, 1e-9)), 0, 0.9)
    trust **= 3 if chances.shape[1] == 2 else 1
    return (1 - trust) * chances + trust * (neighbours @ chances)


def _surest(chances: Floats) -> Floats:
    """One-hot guesses, and rows of zeros for the least sure of each class."""
    guessed, confidence = chances.argmax(axis=1), chances.max(axis=1)
    guesses = np.zeros_like(chances)
    for label in np.unique(guessed):
        least = np.quantile(confidence[guessed == label], 1 - SELF_TRAINING_SHARE)
        guesses[(guessed == label) & (confidence >= least), label] = 1
    return guesses


def _balanced(labels: Floats, power: float = 0) -> Floats:
    """Reweight, so that each class weighs as its share of the labels raised to `power`.

    The 1 added keeps a class's only example from being trusted too far.
    """
    weighted = labels / (labels.sum(axis=0) + 1) ** (1 - power)
    return weighted * labels.sum() / max(weighted.sum(), 1e-12)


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
