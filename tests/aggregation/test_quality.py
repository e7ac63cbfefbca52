import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import f1_score, precision_recall_fscore_support

from aggregation.scores import from_sample
from aggregation.transfer.crossfit import cross_fit
from aggregation.transfer.features import Texts
from aggregation.transfer.learner import Evidence, Learner
from aggregation.transfer.review_choice import shortlist, spread
from benchmarks.model.check_coverage import simulate


def population(rng, accuracy, size=20_000):
    truth = rng.choice(5, size, p=[0.6, 0.2, 0.12, 0.06, 0.02])
    return np.where(rng.random(size) < accuracy, truth, rng.choice(5, size)), truth


def test_the_figures_agree_with_scikit_learn_and_scipy():
    given, truth = population(np.random.default_rng(0), 0.7, 300)
    peer = np.transpose(precision_recall_fscore_support(truth, given))
    for k, (precision, recall, f1, support) in enumerate(peer):
        ours = from_sample.class_quality(given == k, truth == k)
        values = (ours.precision.value, ours.recall.value, ours.f1.value, ours.sampled)
        assert values == pytest.approx((precision, recall, f1, support))
        exact = binomtest(int(support), 300).proportion_ci()
        assert (ours.share.low, ours.share.high) == pytest.approx(exact)
    assert from_sample.headline_f1(given, truth, None).value == pytest.approx(peer[:, 2].mean())


@pytest.mark.parametrize("accuracy", [0.5, 0.95])
def test_the_macro_f1_interval_holds_though_the_sample_may_miss_a_class(accuracy):
    rng = np.random.default_rng(1)
    given, truth = population(rng, accuracy)
    true = f1_score(truth, given, average="macro")
    samples = (rng.choice(len(truth), 60, replace=False) for _ in range(200))
    found = [from_sample.macro_f1(given[rows], truth[rows], 0.95, 5) for rows in samples]
    assert np.mean([i.low <= true <= i.high for i in found]) >= 0.95
    assert np.mean([i.high - i.low for i in found]) < 0.45


@pytest.mark.parametrize(("best", "least", "most"), [(0.895, 0, 0.05), (1.0, 0.8, 1)])
def test_a_confidence_is_assured_only_where_the_accuracy_is_reached(best, least, most):
    rng = np.random.default_rng(2)
    everyone, assured = rng.random(5000), []
    for _ in range(200):
        sampled = rng.choice(everyone, 200)
        right = rng.random(200) < np.where(sampled > 0.5, best, 0.6)
        cut = from_sample.threshold(sampled, right, everyone, 0.9)
        assured.append(cut is not None and cut.assured)
        assert cut is None or cut.covered == np.sum(everyone >= cut.confidence)
    assert least <= np.mean(assured) <= most


def test_the_intervals_hold_when_the_sample_also_trains_the_classifier():
    found = simulate(trials=20, size=100)
    assert min(found[name] for name in ("macro-F1", "precision", "recall", "F1", "share")) >= 0.93
    assert abs(found["bias of macro-F1"]) < 0.04


def test_a_sample_that_makes_the_labels_worse_is_not_learnt_from():
    rng = np.random.default_rng(0)
    truth = np.arange(200) % 2
    records = Texts(rng.normal(size=(200, 40)) + 2 * np.eye(2, 40)[truth])
    learner = Learner(Evidence(records[np.arange(40)], np.eye(2)[truth[:40]]), records)
    plain, refused = learner.fit({}), 0
    for _ in range(8):
        rows = rng.choice(200, 51, replace=False)
        answers = np.where(rng.random(51) < 0.7, truth[rows], 1 - truth[rows])
        fit = cross_fit(learner, {}, dict(zip(rows.tolist(), answers.tolist(), strict=True)))
        before = learner.logits(plain, rows.tolist()).argmax(axis=1)
        scores = [f1_score(answers, x, average="macro") for x in (before, fit.held_out.argmax(1))]
        assert scores[1] >= scores[0] - 1e-9
        is_plain = np.corrcoef(plain.ravel(), fit.classifier.coefficients.ravel())[0, 1] > 1 - 1e-9
        assert is_plain == (fit.untaught is None)
        refused += is_plain
    assert refused


def test_a_sitting_goes_to_the_boundary_that_it_is_aimed_at():
    rows = [[0.9, 0.05, 0.05]] * 4 + [[0.49, 0.49, 0.02]] * 4 + [[0.1, 0.5, 0.4]] * 4
    assert list(shortlist(np.array(rows), 1)) == [4, 5, 6, 7]
    assert list(shortlist(np.array(rows), 1, label=2)) == [8, 9, 10, 11]


def test_a_sitting_does_not_ask_the_same_thing_twice():
    kinds = np.repeat([0, 1, 2], [20, 3, 3])
    assert sorted(kinds[spread(np.eye(3)[kinds], 3)]) == [0, 1, 2]
