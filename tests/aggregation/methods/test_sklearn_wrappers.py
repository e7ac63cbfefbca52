import itertools
import math

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy
from sklearn.base import clone

from aggregation import MACE, Aggregator, DawidSkene, aggregate
from corpus.errors import InputError

COMPETENCE = np.linspace(0.05, 0.9, 8)


@pytest.fixture(scope="module")
def votes(simulate_votes, one_coin):
    return simulate_votes(one_coin(COMPETENCE, 3), np.arange(60) % 3, per_item=3)


@pytest.mark.parametrize("inference", ["vb", "em"])
def test_mace_recovers_competences_and_strategies(simulate_votes, inference):
    strategy = np.random.default_rng(0).dirichlet([2, 2, 2], 8)
    knows = COMPETENCE[:, None, None]
    confusion = knows * np.eye(3) + (1 - knows) * strategy[:, None, :]
    mace = MACE(inference=inference, restarts=2).fit(simulate_votes(confusion, np.arange(4000) % 3))
    assert mace.competence_.to_numpy() == pytest.approx(COMPETENCE, abs=0.04)
    assert mace.strategies_.to_numpy()[:6] == pytest.approx(strategy[:6], abs=0.05)


def test_dawid_skene_recovers_confusions_and_class_shares(simulate_votes):
    random = np.random.default_rng(0)
    confusion = 0.5 * np.eye(3) + 0.5 * random.dirichlet([0.5] * 3, (6, 3))
    gold = random.choice(3, 6000, p=[0.5, 0.3, 0.2])
    model = DawidSkene().fit(simulate_votes(confusion, gold))
    assert model.confusion_.to_numpy() == pytest.approx(confusion.reshape(-1, 3), abs=0.05)
    assert model.class_shares_.tolist() == pytest.approx([0.5, 0.3, 0.2], abs=0.02)


def test_mace_matches_enumeration_of_who_knew(votes):
    prior, smoothing = {0: 0.5, 1: 0.3, 2: 0.2}, 0.1
    mace = MACE(inference="em", smoothing=smoothing, class_prior=prior, restarts=3).fit(votes)
    knows, strategies = mace.competence_.to_numpy(), mace.strategies_.to_numpy()
    objective = smoothing * (np.log(knows * (1 - knows)).sum() + np.log(strategies).sum())
    for item, own in votes.groupby("item"):
        joint = np.zeros(3)
        for truth, *knew in itertools.product(range(3), *[(True, False)] * len(own)):
            joint[truth] += prior[truth] * math.prod(
                knows[w] * (label == truth) if k else (1 - knows[w]) * strategies[w, label]
                for w, label, k in zip(own["worker"], own["label"], knew, strict=True)
            )
        assert mace.probas_.loc[item].to_numpy() == pytest.approx(joint / joint.sum())
        objective += np.log(joint.sum())
    assert max(mace.objectives_) == pytest.approx(objective)


@pytest.mark.parametrize("inference", ["vb", "em"])
def test_each_iteration_of_mace_raises_its_objective(votes, inference):
    objectives = [
        MACE(inference=inference, restarts=1, iterations=count).fit(votes).objectives_[0]
        for count in range(1, 12)
    ]
    assert (np.diff(objectives) > 0).all()


def test_restarts_are_independent_and_repeatable(votes):
    first, again = (MACE(restarts=5, iterations=2).fit(votes).objectives_ for _ in range(2))
    assert len(set(first)) == 5
    assert first == again


@pytest.mark.parametrize(
    ("estimator", "option"),
    [
        *[
            (MACE(restarts=1, iterations=4), option)
            for option in [
                {"inference": "em"},
                {"restarts": 8},
                {"iterations": 1},
                {"tolerance": 0.5},
                {"alpha": 20},
                {"beta": 20},
                {"strategy_prior": 0.5},
                {"seed": 1},
                {"class_prior": {0: 5, 1: 1, 2: 1}},
            ]
        ],
        (MACE(inference="em", restarts=1), {"smoothing": 1}),
        (DawidSkene(), {"iterations": 1}),
        (DawidSkene(), {"tolerance": 0.5}),
        (DawidSkene(), {"smoothing": 5}),
        (DawidSkene(), {"diagonal": 5}),
        (DawidSkene(), {"class_smoothing": 50}),
        (Aggregator(), {"method": "mv"}),
        (Aggregator(method="t0", target=0), {"target": 1}),
    ],
)
def test_every_option_has_an_effect(votes, estimator, option):
    changed = clone(estimator).set_params(**option)
    difference = changed.fit_predict_proba(votes) - clone(estimator).fit_predict_proba(votes)
    assert difference.abs().max(axis=None) > 1e-3


@pytest.mark.parametrize(
    "estimator",
    [
        MACE(inference="gibbs"),
        MACE(restarts=0),
        MACE(alpha=math.nan),
        MACE(class_prior={0: 1, 1: 1, 2: 0}),
        DawidSkene(smoothing=0),
        DawidSkene(diagonal=-1),
    ],
)
def test_bad_options_are_refused(votes, estimator):
    with pytest.raises(InputError, match=r"must be|needs a weight"):
        estimator.fit(votes)


@pytest.mark.parametrize("keep", [0, 0.1, 0.7, 1])
def test_the_threshold_keeps_that_fraction_with_the_lowest_entropy(simulate_votes, one_coin, keep):
    votes = simulate_votes(one_coin([0.5] * 30), np.arange(50) % 2)
    mace = MACE(keep=keep, restarts=1).fit(votes)
    assert mace.entropies_.to_numpy() == pytest.approx(entropy(mace.probas_, axis=1))
    assert set(mace.labels_.dropna().index) == set(mace.entropies_.nsmallest(int(keep * 50)).index)


@pytest.mark.parametrize(
    ("estimator", "method"), [(MACE(), "mace"), (DawidSkene(), "ds"), (Aggregator(), "auto")]
)
def test_crowd_kits_frame_is_taken_and_left_unchanged(votes, estimator, method):
    theirs = votes.rename(columns={"item": "task"}).astype({"worker": "category"})
    before = theirs.copy()
    labels = estimator.fit_predict(theirs)
    assert (labels.index.name, labels.dtype) == ("task", np.int64)
    assert labels.tolist() == aggregate(votes, method=method).labels.tolist()
    pd.testing.assert_frame_equal(theirs, before)
