"""The methods as scikit-learn estimators, over the same frame as crowd-kit's."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from aggregation.methods.choose_labels_and_break_ties import conclude
from aggregation.methods.dawid_skene import DawidSkeneOptions, fit_dawid_skene
from aggregation.methods.mace import MaceOptions, fit_mace
from aggregation.methods.run_method_by_name import aggregate
from aggregation.result import Aggregate
from aggregation.votes.from_frame import CodedVotes, Labelled, encode, list_labels
from corpus.errors import InputError


@dataclass(kw_only=True, eq=False, repr=False)
class _Estimator(BaseEstimator, ABC):
    labels: Sequence[Hashable] | None = None
    keep: float = 1.0

    def fit(self, votes: pd.DataFrame, controls: Labelled | None = None) -> Self:
        """Set `labels_`, `probas_`, `entropies_`, `ties_` and the whole `result_`."""
        self.result_ = self._fit(votes, controls)
        index = self.result_.posteriors.index.rename("item" if "item" in votes else "task")
        self.labels_ = self.result_.labels.infer_objects().set_axis(index)
        self.probas_ = self.result_.posteriors.set_axis(index)
        self.entropies_ = self.result_.entropies.set_axis(index)
        self.ties_ = self.result_.table["tie"].set_axis(index)
        return self

    def fit_predict(self, votes: pd.DataFrame, controls: Labelled | None = None) -> pd.Series:
        return self.fit(votes, controls).labels_

    def fit_predict_proba(
        self, votes: pd.DataFrame, controls: Labelled | None = None
    ) -> pd.DataFrame:
        return self.fit(votes, controls).probas_

    @abstractmethod
    def _fit(self, votes: pd.DataFrame, controls: Labelled | None) -> Aggregate: ...


@dataclass(kw_only=True, eq=False, repr=False)
class Aggregator(_Estimator):
    """Any method that `aggregate` knows, by name."""

    method: str = "auto"
    target: Hashable | None = None
    multiple: bool = False

    def _fit(self, votes: pd.DataFrame, controls: Labelled | None) -> Aggregate:
        return aggregate(votes, controls=controls, **self.get_params())


@dataclass(kw_only=True, eq=False, repr=False)
class MACE(_Estimator, MaceOptions):
    """MACE (Hovy et al. 2013). Also sets `competence_`, `strategies_` and `objectives_`.

    Args:
        inference: "vb" for variational Bayes, or "em".
        restarts: independent random starts, of which the best is kept.
        iterations, tolerance: a start ends after this many, or once no posterior moves this far.
        alpha, beta: under "vb", a worker's prior counts of guessing and of knowing.
        strategy_prior: under "vb", the prior count of each label among a worker's guesses.
        smoothing: under "em", added to every count; by default 0.01 over the number of labels.
        class_prior: a weight for each label; by default they are equal.
        keep: MACE's threshold, the fraction of items, those of lowest entropy, that get a label.
    """

    class_prior: Mapping[Any, float] | None = None

    def _fit(self, votes: pd.DataFrame, controls: Labelled | None) -> Aggregate:
        labels = self.labels
        if labels is None and self.class_prior is not None:
            labels = list(self.class_prior.keys())
        coded = _encode_some(votes, labels, controls)
        fit = fit_mace(coded.votes, self, class_prior=self._class_weights(coded.labels))
        workers, names = _axes(coded)
        self.competence_ = pd.Series(fit.competence, workers, name="competence")
        self.strategies_ = pd.DataFrame(fit.strategy, workers, names)
        self.objectives_ = list(fit.objectives)
        return conclude(coded, "mace", fit.posteriors, competence=fit.competence, keep=self.keep)

    def _class_weights(self, labels: pd.Index) -> np.ndarray | None:
        if self.class_prior is None:
            return None
        weights = np.array([self.class_prior.get(label, 0) for label in labels], dtype=float)
        if not np.all((weights > 0) & np.isfinite(weights)):
            raise InputError(f"class_prior needs a weight above 0 for: {list_labels(labels)}.")
        return weights


@dataclass(kw_only=True, eq=False, repr=False)
class DawidSkene(_Estimator, DawidSkeneOptions):
    """Dawid and Skene (1979), with priors. Also sets `confusion_` and `class_shares_`.

    Args:
        iterations, tolerance: EM ends after this many, or once no posterior moves this far.
        smoothing: prior votes spread evenly over each row of a worker's confusion matrix.
        diagonal: further prior votes for the right answer in each row.
        class_smoothing: the prior count of each class.
    """

    def _fit(self, votes: pd.DataFrame, controls: Labelled | None) -> Aggregate:
        coded = _encode_some(votes, self.labels, controls)
        fit = fit_dawid_skene(coded.votes, self)
        workers, names = _axes(coded)
        rows = pd.MultiIndex.from_product([workers, names.rename("class")])
        self.confusion_ = pd.DataFrame(fit.confusion.reshape(len(rows), -1), rows, names)
        self.class_shares_ = pd.Series(fit.class_shares, names, name="share")
        return conclude(coded, "ds", fit.posteriors, keep=self.keep)


def _encode_some(
    votes: pd.DataFrame, labels: Sequence[Hashable] | None, controls: Labelled | None
) -> CodedVotes:
    coded = encode(votes, labels=labels, controls=controls)
    if not len(coded.votes.item):
        raise InputError("There is nothing to fit: no vote has a label.")
    return coded


def _axes(coded: CodedVotes) -> tuple[pd.Index, pd.Index]:
    workers, labels = coded.workers.infer_objects(), coded.labels.infer_objects()
    return workers.rename("worker"), labels.rename("label")
