import numpy as np

from aggregation.transfer.review_choice import shortlist, spread


def test_a_review_goes_to_the_boundary_that_it_is_aimed_at():
    rows = [[0.9, 0.05, 0.05]] * 4 + [[0.49, 0.49, 0.02]] * 4 + [[0.1, 0.5, 0.4]] * 4
    assert list(shortlist(np.array(rows), 1)) == [4, 5, 6, 7]
    assert list(shortlist(np.array(rows), 1, label=2)) == [8, 9, 10, 11]


def test_a_review_does_not_ask_the_same_thing_twice():
    kinds = np.repeat([0, 1, 2], [20, 3, 3])
    assert sorted(kinds[spread(np.eye(3)[kinds], 3)]) == [0, 1, 2]
