import numpy as np

from dprewrite.steered.choice import clarity, varied_order

FIRST = np.array([[True, False, False]] * 2)
NO_VOTES = np.zeros((2, 3))


def test_a_text_between_two_labels_loses_to_a_plainer_one_that_is_near_only_one():
    between, single = clarity(np.array([[0.5, 0.5, 0], [0.45, 0.1, 0]]), FIRST, NO_VOTES)
    assert single > between


def test_a_text_that_fits_its_brief_wins_over_one_that_fits_another_label():
    fitting, strayed = clarity(np.array([[0.5, 0.1, 0], [0.1, 0.5, 0]]), FIRST, NO_VOTES)
    assert fitting > strayed


def test_a_text_loses_if_the_crowd_gave_texts_like_it_another_label():
    nearness, by_votes = np.array([[0.5, 0.1, 0]] * 2), np.array([[0.3, 0, 0], [0, 0.3, 0]])
    agreed, disputed = clarity(nearness, FIRST, by_votes)
    assert agreed > disputed
    assert agreed == clarity(nearness, FIRST, NO_VOTES)[0]


def test_a_near_repeat_goes_behind_a_weaker_text_that_is_new():
    vectors = np.array([[1.0, 0], [1.0, 0], [0, 1.0]])
    assert varied_order(np.array([0.9, 0.8, 0.6]), vectors) == [0, 2, 1]


def test_texts_that_are_unlike_each_other_go_by_merit():
    assert varied_order(np.array([0.2, 0.9, 0.5]), np.eye(3)) == [1, 2, 0]
