import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import binomtest
from sklearn.metrics import f1_score

from aggregation.check import check_labels, estimate_f1
from corpus import InputError


def population(shares, *, gap=2.0, size=3000):
    """Posteriors that would be calibrated if the classes were balanced, and the true classes."""
    generator = np.random.default_rng(0)
    truth = generator.choice(len(shares), size, p=shares)
    evidence = generator.normal(size=(size, len(shares))) + gap * np.eye(len(shares))[truth]
    return softmax(gap * evidence, axis=1), truth


@pytest.mark.parametrize("target", [0, None])
def test_f1_agrees_with_scikit_learn(target):
    posteriors, truth = population([0.2, 0.3, 0.5])
    found = check_labels(posteriors, range(100), truth[:100], target=target).before
    scores = f1_score(truth[:100], posteriors[:100].argmax(axis=1), average=None)
    assert found.f1 == pytest.approx(scores.mean() if target is None else scores[target])
    assert found.low < found.f1 < found.high


def test_the_interval_is_the_exact_binomial_one():
    predicted, truth = np.array([0] * 25 + [1] * 75), np.array([0] * 20 + [1] * 77 + [0] * 3)
    exact = binomtest(20, 28).proportion_ci(0.9)
    found = estimate_f1(predicted, truth, 0, 0.9)
    assert [found.low, found.high] == pytest.approx([2 * end / (1 + end) for end in exact])


@pytest.mark.parametrize("target", [0, None])
@pytest.mark.parametrize("gap", [2, 3.5])
def test_the_interval_covers_the_f1_of_all_records(target, gap):
    posteriors, truth = population([0.15, 0.35, 0.5], gap=gap)
    predicted = posteriors.argmax(axis=1)
    whole = estimate_f1(predicted, truth, target, 0.95).f1
    samples = np.split(np.random.default_rng(1).integers(len(truth), size=10_000), 100)
    found = [estimate_f1(predicted[rows], truth[rows], target, 0.95) for rows in samples]
    assert np.mean([each.low <= whole <= each.high for each in found]) >= 0.92
    assert np.mean([each.high - each.low for each in found]) < 0.4


@pytest.mark.parametrize("target", [0, None])
def test_a_faultless_sample_does_not_prove_perfection(target):
    classes = np.array([0, 1] * 15)
    found = estimate_f1(classes, classes, target, 0.95)
    assert found.f1 == found.high == 1
    assert found.low < 0.93


def test_a_sample_without_the_target_says_nothing():
    found = check_labels([[0.1, 0.9]] * 20, range(20), [1] * 20, target=0).before
    assert (found.low, found.high) == (0, 1)


def test_a_shifted_balance_is_corrected():
    posteriors, truth = population([0.1, 0.9], gap=1.5)
    corrected = check_labels(posteriors, range(100), truth[:100], target=0).posteriors
    assert posteriors[:, 0].mean() > 0.25
    assert corrected[:, 0].mean() == pytest.approx(0.1, abs=0.04)
    right = [np.mean(each.argmax(axis=1) == truth) for each in (posteriors, corrected)]
    assert right[1] > right[0] + 0.05


def test_the_corrected_f1_is_not_flattered_by_its_own_sample():
    # Fitted to both records, the correction gets both right; fitted to either, the other wrong.
    result = check_labels([[0.52, 0.48], [0.48, 0.52]], [0, 1], [0, 1], target=0)
    assert list(result.posteriors.argmax(axis=1)) == [0, 1]
    assert result.after.f1 == 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sample": [], "truth": []}, "Label about 100"),
        ({"truth": [0]}, "2 records but 1 labels"),
        ({"sample": [1, 1]}, "distinct"),
        ({"sample": [0, -1]}, "from 0 to 1"),
        ({"truth": [0, 2]}, "columns"),
        ({"target": 2}, "columns"),
        ({"level": 95}, "between 0 and 1"),
        ({"posteriors": np.full((2, 2), np.nan)}, "probabilities"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(InputError, match=message):
        check_labels(**{"posteriors": np.eye(2), "sample": [0, 1], "truth": [0, 1]} | change)
