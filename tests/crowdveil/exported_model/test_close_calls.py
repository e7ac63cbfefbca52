"""A rough vector may decide an answer only where the exact one would hardly ever give another."""

import numpy as np
import pytest
from scipy.special import expit, softmax

from crowdveil.exported_model.runtime.classifier_math import decide, unit
from crowdveil.exported_model.runtime.close_calls import close_calls
from crowdveil.exported_model.runtime.no_label_fits_and_drift import Familiarity

WIDTH, ERROR = 64, 0.03
GENERATOR = np.random.default_rng(0)
EXACT = unit(GENERATOR.normal(size=(2000, WIDTH)) + 1)
ROUGH = unit(EXACT + ERROR * unit(GENERATOR.normal(size=EXACT.shape)))
ARRAYS = {"centre": EXACT.mean(axis=0), "coefficients": 5 * GENERATOR.normal(size=(WIDTH, 3))}


def probabilities(vectors, thresholds=None):
    logits = unit(vectors - ARRAYS["centre"]) @ ARRAYS["coefficients"]
    return softmax(logits, axis=1) if thresholds is None else expit(logits)


@pytest.mark.parametrize("thresholds", [None, np.array([0.3, 0.5, 0.8])])
def test_nearly_every_label_that_would_change_is_a_close_call_and_most_texts_are_not(thresholds):
    arrays = ARRAYS if thresholds is None else ARRAYS | {"thresholds": thresholds}
    exact, rough = probabilities(EXACT, thresholds), probabilities(ROUGH, thresholds)
    changes = (decide(exact, thresholds)[0] != decide(rough, thresholds)[0]).any(axis=1)
    is_close = close_calls(arrays, ROUGH, rough, ERROR)
    assert changes.sum() > 5
    assert is_close[changes].mean() >= 0.95
    assert is_close.mean() < 0.2


def test_so_is_every_text_that_would_gain_or_lose_a_label():
    known = Familiarity(EXACT[:20], np.zeros(20), floor=0.55, usual=0.6, sample=500)
    changes = known.strays(EXACT) != known.strays(ROUGH)
    assert changes.sum() > 5
    assert close_calls(ARRAYS | known.arrays(), ROUGH, probabilities(ROUGH), ERROR)[changes].all()


def test_the_nearest_boundary_need_not_be_the_runner_ups():
    arrays = {"centre": np.zeros(2), "coefficients": np.array([[0, 0.01, 90], [0, 0, 0]])}
    vector, chances = np.array([[0.0, 1.0]]), np.array([[0.5, 0.3, 0.2]])
    assert close_calls(arrays, vector, chances, ERROR).all()
    assert not close_calls(arrays, vector, np.array([[0.6, 0.4, 1e-9]]), ERROR).any()


def test_a_vector_that_overflowed_is_a_close_call():
    vectors = np.full((1, WIDTH), np.nan)
    assert close_calls(ARRAYS, vectors, probabilities(vectors), ERROR).all()
