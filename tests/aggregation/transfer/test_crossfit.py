import numpy as np
import pytest
from sklearn.metrics import f1_score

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
