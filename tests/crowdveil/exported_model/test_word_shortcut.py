"""The shortcut spares the encoder, and changes next to nothing."""

import random

import numpy as np
import pytest

import crowdveil
from aggregation.transfer.classifier import Classifier
from aggregation.transfer.features import FeatureMap, Texts
from crowdveil.exported_model.fit_word_shortcut import fit_word_shortcut, lowest_safe_bar
from crowdveil.exported_model.folder import letter_classes
from crowdveil.exported_model.runtime.files import Description, read_model
from crowdveil.exported_model.runtime.no_label_fits_and_drift import Familiarity
from crowdveil.exported_model.runtime.predictor import Predictor
from tests.bank import finish

LABELS = ["card", "loan", "fraud"]
FILLERS = [f"word{number}" for number in range(40)]
KNOWN = Familiarity(np.eye(4, dtype="f4")[:3], np.zeros(3), 0.5, 0.6, 500)


class Encoder:
    """It sees the labels' names, and takes "!" for fraud. Any other text is a stray."""

    def __init__(self):
        self.read = []

    def encode(self, texts):
        self.read += texts
        named = [[label in text for label in LABELS] for text in texts]
        rows = [
            2 if "!" in t else [*n, True].index(True) for t, n in zip(texts, named, strict=True)
        ]
        return np.eye(4, dtype="f4")[rows]


def texts(count, seed, subjects=LABELS):
    draw = random.Random(seed)
    return [" ".join([draw.choice(subjects), *draw.sample(FILLERS, 4)]) for _ in range(count)]


def predictors(records, thresholds=None):
    """One that may take the shortcut, what its encoder has read, and an exact one."""
    features = FeatureMap(np.zeros(4, "f4"), [], np.zeros(0, "f4"), 1)
    coefficients = np.vstack([12 * np.eye(4, 3), np.full(3, -6)])
    fitted, encoder = Classifier(features, coefficients, 0.001, thresholds), Encoder()
    arrays = fitted.arrays() | letter_classes() | KNOWN.arrays()
    arrays |= fit_word_shortcut(fitted, KNOWN, Texts(Encoder().encode(records), records))
    about = Description("?", LABELS, False, "", "", None, [0, 0, 0, 1])
    quick, exact = Predictor(about, arrays, encoder), Predictor(about, arrays, Encoder(), True)
    encoder.read.clear()
    return quick, encoder.read, exact


@pytest.mark.parametrize("thresholds", [None, np.full(3, 0.5)])
def test_only_doubtful_strange_and_stray_texts_are_encoded(thresholds):
    quick, read, exact = predictors(texts(1200, 0, [*LABELS, "rain"]), thresholds)
    hard = ["card zebra quartz", "loan 信用卡很好", "?", *texts(9, 2, ["rain"])]
    if thresholds is None:  # with several labels, it plainly has both
        hard.append("card loan word1")
    new = [*texts(50, 1), *hard]
    assert list(quick.predict(new)) == list(exact.predict(new))
    assert read == hard
    assert quick.drift == exact.drift
    together = quick.predict_proba(new)
    np.testing.assert_allclose(together, exact.predict_proba(new), atol=0.02)
    np.testing.assert_allclose(together, np.vstack([quick.predict_proba([t]) for t in new]))


def test_a_rare_label_that_words_cannot_show_is_not_lost():
    """It has under 0.5% of the records."""
    rare = [f"{text}!" for text in texts(5, 1, ["card"])]
    quick, _, _ = predictors([*texts(1200, 0, LABELS[:2]), *rare])
    assert set(quick.predict(rare)) == {"fraud"}


def test_with_few_different_records_every_text_is_encoded():
    quick, read, _ = predictors(texts(300, 0) * 5)
    quick.predict(new := texts(5, 1))
    assert read == new


def test_the_bar_stops_at_the_first_loss_too_many_in_any_column():
    sureness, losses = np.array([0.7, 0.9, 0.8, 0.6]), np.array([[1, 0], [1, 0], [0, 0], [0, 1]])
    bars = [
        lowest_safe_bar(sureness, losses, np.array(a)) for a in ([0, 1], [1, 0], [2, 0], [2, 1])
    ]
    assert bars == [0.9, 0.7, 0.6, 0]


@pytest.mark.slow
def test_a_full_export_has_a_shortcut_and_a_shareable_one_has_none(bank, tmp_path, monkeypatch):
    monkeypatch.setattr("crowdveil.exported_model.fit_word_shortcut.FEWEST_RECORDS", 100)
    finish(bank)
    job, records = crowdveil.Project.open(bank.file), [text for _, text, _ in bank.records]
    for shareable in (True, False):
        folder = job.export(tmp_path / "model", shareable=shareable)
        assert ("shortcut.bar" in read_model(folder)[1]) != shareable
    quick, exact = (crowdveil.load_model(folder, exact=e).predict(records) for e in (False, True))
    assert list(quick["label"].fillna("")) == [row["label"] for row in bank.labels()]
    assert list(quick["confidence"]) != list(exact["confidence"])
