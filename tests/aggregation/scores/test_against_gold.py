import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from aggregation import compare, score
from corpus.errors import InputError


def noisy(gold, accuracy, seed):
    random = np.random.default_rng(seed)
    return gold.where(random.random(len(gold)) < accuracy, random.integers(0, 3, len(gold)))


GOLD = pd.Series(np.random.default_rng(0).choice(3, 400, p=[0.6, 0.3, 0.1]))


@pytest.mark.parametrize("target", [None, 0, 2])
def test_scores_match_scikit_learn(target):
    predicted = noisy(GOLD, 0.7, seed=1)
    scores = score(predicted[::-1], GOLD, target=target)
    expected = metrics.precision_recall_fscore_support(
        GOLD, predicted, labels=None if target is None else [target], average="macro"
    )
    assert (scores.precision, scores.recall, scores.f1) == pytest.approx(expected[:3])
    assert scores.macro_f1 == pytest.approx(metrics.f1_score(GOLD, predicted, average="macro"))
    assert scores.accuracy == pytest.approx(metrics.accuracy_score(GOLD, predicted))
    assert (scores.confusion.to_numpy() == metrics.confusion_matrix(GOLD, predicted)).all()


def test_an_empty_or_missing_prediction_is_wrong_and_empty_gold_is_skipped():
    gold = {"a": "yes", "b": "yes", "c": "no", "d": "no", "e": None}
    scores = score({"a": "yes", "b": None, "c": "", "e": "yes"}, gold, target="yes")
    assert (scores.items, scores.unlabelled, scores.accuracy) == (4, 3, 0.25)
    assert (scores.precision, scores.recall) == (1, 0.5)
    assert scores.confusion["(no label)"].to_dict() == {"no": 2, "yes": 1}


def test_the_interval_for_accuracy_matches_the_binomial():
    scores = score(noisy(GOLD, 0.7, seed=1), GOLD)
    exact = binomtest(round(scores.accuracy * 400), 400).proportion_ci(method="wilson")
    assert scores.intervals["accuracy"] == pytest.approx(tuple(exact), abs=0.008)


def test_the_paired_test_matches_mcnemars():
    first, second = noisy(GOLD, 0.75, seed=1), noisy(GOLD, 0.7, seed=2)
    wins = int(((first == GOLD) & (second != GOLD)).sum())
    losses = int(((first != GOLD) & (second == GOLD)).sum())
    result = compare(first, second, GOLD, measure="accuracy")
    assert result.difference == pytest.approx((wins - losses) / 400)
    assert result.p_value == pytest.approx(binomtest(wins, wins + losses).pvalue, abs=0.015)


def test_the_paired_test_tells_a_better_run_from_the_same_one():
    good, poor = noisy(GOLD, 0.9, seed=1), noisy(GOLD, 0.4, seed=2)
    assert compare(good, good, GOLD, target=2).p_value == 1
    result = compare(good, poor, GOLD, target=2)
    assert result.first == pytest.approx(score(good, GOLD, target=2).f1)
    assert result.p_value < 0.001
    assert 0 < result.interval[0] < result.difference < result.interval[1]


@pytest.mark.parametrize(
    ("predicted", "gold", "message"),
    [
        ({1: "a"}, {}, "no gold labels"),
        ({1: "a"}, {"1": "a"}, "same ids"),
        (pd.Series(["a", "b"], [1, 1]), {1: "a"}, "twice"),
    ],
)
def test_bad_input(predicted, gold, message):
    with pytest.raises(InputError, match=message):
        score(predicted, gold)


def test_several_labels_are_scored_label_by_label():
    gold = {1: "a;b", 2: ["a"], 3: "none", 4: "b", 5: "?", 6: []}
    predicted = {1: ["b", "a"], 2: "a; b", 3: "none", 5: "a"}
    found = score(predicted, gold, multiple=True)
    assert (found.items, found.unlabelled, found.accuracy) == (5, 2, 2 / 5)
    assert found.classes["f1"].to_dict() == {"a": 1, "b": 0.5}
    assert found.confusion.loc["b"].to_dict() == {"found": 1, "missed": 1, "extra": 1}
    assert score(predicted, gold, multiple=True, target="b").f1 == 0.5
    assert compare(gold, predicted, gold, multiple=True).difference == 0.25


@pytest.mark.parametrize("right", [0, 8])
def test_a_perfect_or_hopeless_score_on_few_items_has_a_wide_interval(right):
    gold = dict(enumerate("ab" * 4))
    scores = score(dict(enumerate(("ab" if right else "ba") * 4)), gold, target="a")
    for measure, items in (("accuracy", 8), ("recall", 4), ("f1", 4)):
        exact = binomtest(items if right else 0, items).proportion_ci()
        assert scores.intervals[measure] == pytest.approx(tuple(exact))
    low, high = scores.intervals["macro_f1"]
    assert (low, high) == pytest.approx(scores.intervals["accuracy"])
