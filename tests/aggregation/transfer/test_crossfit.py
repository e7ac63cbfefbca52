import io
from contextlib import nullcontext

import numpy as np
import pytest
from sklearn.metrics import f1_score
from tqdm import tqdm

from aggregation.transfer.crossfit import cross_fit
from aggregation.transfer.features import Texts
from aggregation.transfer.learner import Evidence, Learner


@pytest.mark.slow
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
        assert is_plain == (fit.before_sample is None)
        refused += is_plain
    assert refused


@pytest.mark.parametrize(("sample", "known"), [(0, 0), (2, 1), (10, 5), (50, 0)])
def test_the_bar_ends_full(sample, known, monkeypatch):
    bar = tqdm(file=io.StringIO())
    monkeypatch.setattr(
        "aggregation.transfer.crossfit.progress",
        lambda doing, total, seconds: nullcontext(bar.reset(total) or bar),
    )
    truth = np.arange(80) % 2
    records = Texts(np.random.default_rng(0).normal(size=(80, 8)) + 2 * np.eye(2, 8)[truth])
    learner = Learner(Evidence(records[np.arange(10)], np.eye(2)[truth[:10]]), records)
    reviewed = {row: truth[row] for row in range(60, 60 + known)}
    cross_fit(learner, reviewed, dict(enumerate(truth[:sample])), known=list(reviewed))
    assert bar.n == bar.total
