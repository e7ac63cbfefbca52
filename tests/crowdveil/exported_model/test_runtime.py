"""The predictor computes what the job does."""

import numpy as np
import pytest
from scipy.special import expit, softmax

from aggregation.transfer.classifier import Classifier
from aggregation.transfer.features import FeatureMap, Texts, words
from aggregation.transfer.prediction import decide, word_splitter
from corpus.label_syntax import Choices
from crowdveil.exported_model.folder import letter_classes
from crowdveil.exported_model.runtime.files import Description
from crowdveil.exported_model.runtime.no_label_fits_and_drift import Familiarity
from crowdveil.exported_model.runtime.predictor import PROBE, Predictor
from tests.workspace import WordEncoder

LABELS = ["loans", "Cards", "fraud"]
TEXTS = ["Card card card, loan!", "nothing known", "信用卡 Straße", "हिन्दी loan_rate ①②", "card"]
ENCODER = WordEncoder()


def classifier(thresholds=None):
    generator = np.random.default_rng(1)
    vocabulary = ["card", "loan", "信用", "用卡", "strasse", "हिन्दी"]
    centre, idf = (generator.random(size, np.float32) for size in (256, 6))
    features = FeatureMap(centre / 20, vocabulary, idf + 1, 0.7)
    return Classifier(features, generator.normal(size=(263, 3)), 0.01, thresholds)


def predictor(fitted, **more):
    probe = ENCODER.encode([PROBE])[0].tolist()
    about = Description("?", LABELS, False, "", "words", None, probe)
    return Predictor(about, fitted.arrays() | letter_classes() | more, ENCODER)


@pytest.mark.parametrize("thresholds", [None, np.array([0.3, 0.45, 0.6]), np.ones(3)])
def test_it_gives_the_classifiers_answers(thresholds):
    fitted = classifier(thresholds)
    texts, model = Texts(ENCODER.encode(TEXTS), TEXTS), predictor(fitted)
    logits = fitted.features.apply(texts).logits(fitted.coefficients)  # as in training
    chances, outcomes = (softmax(logits, axis=1), 3) if thresholds is None else (expit(logits), 2)
    expected = 0.99 * chances + 0.01 / outcomes
    np.testing.assert_allclose(fitted.probabilities(texts), expected, atol=1e-5)
    ticks, confidence = decide(expected, thresholds)
    np.testing.assert_allclose(model.predict_proba(TEXTS), expected, atol=1e-5)
    assert list(model.predict(TEXTS)) == Choices(LABELS, thresholds is not None).from_ticks(ticks)
    assert [a.confidence for a in model.answers(TEXTS)] == pytest.approx(confidence, abs=1e-5)


def test_it_finds_the_classifiers_words_in_every_script():
    text = "".join(map(chr, range(0x32000)))
    spaced, unspaced = (letters.tobytes().decode() for letters in letter_classes().values())
    assert word_splitter(spaced, unspaced)(text) == words(text)


def test_it_takes_gaps_and_refuses_what_is_no_list_of_texts():
    model, gaps = predictor(classifier()), [None, float("nan"), "", " \n"]
    assert (list(model.predict(gaps)), model.predict_proba([]).shape) == ([""] * 4, (0, 3))
    assert model.predict_proba(gaps) == pytest.approx(np.full((4, 3), 1 / 3))
    for wrong in ("one text", {"text": "a"}, [["a"]], [7], np.array([["a"]])):
        with pytest.raises(TypeError):
            model.predict(wrong)


def test_drift_adds_up_over_single_texts_but_not_over_repeats(caplog):
    known = Familiarity(ENCODER.encode(["card"]), np.zeros(1), 0.2, 0.3, 500)
    model = predictor(classifier(), **known.arrays())
    assert list(model.predict(["rain"] * 50)) == [""] * 50
    for number in range(20):
        model.predict([f"card card {number}"])
    assert (model.drift, caplog.text) == (None, "")
    for number in range(9):
        model.predict([f"snow {number}"])
    assert (model.drift.unlike, model.drift.texts) == (10, 30)
    model.predict([f"snow {number}" for number in range(9)])
    assert "100% of 9 new texts" in caplog.text
