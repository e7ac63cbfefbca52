import numpy as np
import pytest

from aggregation.transfer.crossfit import FOLDS
from aggregation.transfer.features import directions
from crowdveil.stages.labels.doubted_known_labels import alike_together


def test_no_fold_holds_all_of_a_subject():
    random = np.random.default_rng(0)
    subjects = random.permutation(np.repeat(np.arange(30), [2, 3, 5] * 10))
    vectors = random.normal(size=(30, 64))[subjects] + random.normal(scale=0.3, size=(100, 64))
    dealt = subjects[alike_together(directions(vectors))]
    assert all(len(set(np.flatnonzero(dealt == subject) % FOLDS)) > 1 for subject in range(30))


@pytest.mark.parametrize("count", [0, 1, 2, 9])
def test_each_row_comes_once_though_all_are_the_same(count, monkeypatch):
    monkeypatch.setattr("crowdveil.stages.labels.doubted_known_labels._ROWS_AT_ONCE", 4)
    assert sorted(alike_together(np.full((count, 3), 3**-0.5))) == list(range(count))
