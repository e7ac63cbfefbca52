import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import f1_score, precision_recall_fscore_support

from aggregation.scores import check_intervals
from benchmarks.model.check_coverage import simulate


def population(rng, accuracy, size=20_000):
    truth = rng.choice(5, size, p=[0.6, 0.2, 0.12, 0.06, 0.02])
    return np.where(rng.random(size) < accuracy, truth, rng.choice(5, size)), truth


def test_the_figures_agree_with_scikit_learn_and_scipy():
    given, truth = population(np.random.default_rng(0), 0.7, 300)
    peer = np.transpose(precision_recall_fscore_support(truth, given))
    for k, (precision, recall, f1, support) in enumerate(peer):
        ours = check_intervals.class_quality(given == k, truth == k)
        values = (ours.precision.value, ours.recall.value, ours.f1.value, ours.sampled)
        assert values == pytest.approx((precision, recall, f1, support))
        exact = binomtest(int(support), 300).proportion_ci()
        assert (ours.share.low, ours.share.high) == pytest.approx(exact)
    assert check_intervals.headline_f1(given, truth, None).value == pytest.approx(peer[:, 2].mean())


@pytest.mark.parametrize("accuracy", [0.5, 0.95])
def test_the_macro_f1_interval_holds_though_the_sample_may_miss_a_class(accuracy):
    rng = np.random.default_rng(1)
    given, truth = population(rng, accuracy)
    true = f1_score(truth, given, average="macro")
    samples = (rng.choice(len(truth), 60, replace=False) for _ in range(200))
    found = [check_intervals.macro_f1(given[rows], truth[rows], 5) for rows in samples]
    assert np.mean([i.low <= true <= i.high for i in found]) >= 0.95
    assert np.mean([i.high - i.low for i in found]) < 0.45


@pytest.mark.parametrize(("best", "least", "most"), [(0.895, 0, 0.05), (1.0, 0.8, 1)])
def test_a_confidence_is_assured_only_where_the_accuracy_is_reached(best, least, most):
    rng = np.random.default_rng(2)
    everyone, assured = rng.random(5000), []
    for _ in range(200):
        sampled = rng.choice(everyone, 200)
        right = rng.random(200) < np.where(sampled > 0.5, best, 0.6)
        cut = check_intervals.threshold(sampled, right, everyone, 0.9)
        assured.append(cut is not None and cut.assured)
        assert cut is None or cut.covered == np.sum(everyone >= cut.confidence)
    assert least <= np.mean(assured) <= most


@pytest.mark.slow
def test_the_intervals_hold_when_the_sample_also_trains_the_classifier():
    found = simulate(trials=200, size=100)  # of 20, a right interval would often miss twice
    for prefix in ("", "file: "):
        names = ("macro-F1", "precision", "recall", "F1", "share")
        assert min(found[prefix + name] for name in names) >= 0.93
        assert abs(found[f"{prefix}bias of macro-F1"]) < 0.04


def test_a_class_f1_has_the_exact_binomial_interval():
    given, truth = np.array([0] * 25 + [1] * 75), np.array([0] * 20 + [1] * 77 + [0] * 3)
    found, exact = (
        check_intervals.headline_f1(given, truth, 0),
        binomtest(20, 28).proportion_ci(),
    )
    assert [found.low, found.high] == pytest.approx([2 * end / (1 + end) for end in exact])


@pytest.mark.parametrize("target", [0, None])
def test_a_faultless_sample_does_not_prove_perfection(target):
    classes = np.array([0, 1] * 15)
    found = check_intervals.headline_f1(classes, classes, target)
    assert found.low < 0.93 and found.value == found.high == 1


@pytest.mark.parametrize("unseen", [0, 10, 300])
def test_a_files_accuracy_is_covered_however_few_records_are_left_to_estimate(unseen):
    rng, errors, covered = np.random.default_rng(3), [], []
    for _ in range(100):
        sampled, others = rng.random(50) < 0.8, rng.random(unseen) < 0.8
        rows = np.concatenate([sampled, np.ones(50, dtype=bool)])  # the owner mends the sample
        found = check_intervals.rate(rows, remainder=check_intervals.Remainder(50, unseen))
        true = (50 + others.sum()) / (50 + unseen)
        errors.append(found.value - true)
        covered.append(found.low <= true <= found.high)
    assert np.mean(covered) >= 0.94 and abs(np.mean(errors)) < 0.015


def test_with_very_many_records_left_the_interval_is_the_exact_one():
    hits = np.arange(40) < 31
    found = check_intervals.rate(hits, remainder=check_intervals.Remainder(40, 10**7))
    assert (found.low, found.high) == pytest.approx(binomtest(31, 40).proportion_ci(), abs=0.015)


def test_the_interval_holds_the_macro_f1_of_many_rare_ticks(monkeypatch):
    monkeypatch.setattr("aggregation.scores.check_intervals.RESAMPLES", 200)
    rng = np.random.default_rng(0)
    truth = rng.random((2000, 25)) < np.geomspace(0.2, 0.03, 25)
    said = rng.random(truth.shape) < np.where(truth, 0.8, 0.2 * truth.mean(axis=0))
    true_f1 = np.mean(2 * (said & truth).sum(axis=0) / (said.sum(axis=0) + truth.sum(axis=0)))
    samples = (rng.choice(2000, 100, replace=False) for _ in range(100))
    found = [check_intervals.macro_f1(said[rows], truth[rows], 25) for rows in samples]
    assert np.mean([one.low <= true_f1 <= one.high for one in found]) >= 0.93
    assert np.mean([one.high - one.low for one in found]) < 0.2
