"""The map of a model's texts, on made-up vectors."""

import numpy as np
import pytest
from scipy.stats import betabinom

from crowdveil.exported_model.runtime.no_label_fits_and_drift import beta_binomial_tail, unit
from crowdveil.stages.labels.no_label_fits_and_drift.learn import Sightings, fit_familiarity

TOPICS = np.eye(8, 48) + 0.2
LABELLED, STRAY, UNSEEN = [0, 1, 2, 3], [4, 5], [6, 7]


@pytest.fixture
def texts():
    generator = np.random.default_rng(0)

    def draw(topics, count, noise=0.1):
        found = TOPICS[generator.choice(topics, count)] + generator.normal(0, noise, (count, 48))
        return unit(found).astype(np.float32)

    return draw


def fit(labelled, unplaced, records, has_rest=False):
    seen = Sightings(labelled, unplaced, unit(TOPICS[LABELLED]).astype(np.float32))
    return fit_familiarity(seen, records, has_rest=has_rest)


@pytest.mark.parametrize("has_records", [True, False])
def test_what_workers_could_not_place_gets_no_label(texts, has_records):
    records = np.vstack([texts(LABELLED, 150), texts(STRAY, 350)]) if has_records else None
    found = fit(texts(LABELLED, 120), texts(STRAY, 80), records)
    assert found.strays(texts(STRAY, 200)).mean() > 0.9
    assert found.strays(texts(LABELLED, 4000)).mean() < 0.03


def test_cant_tell_among_the_labelled_texts_costs_no_label(texts):
    unplaced = np.vstack([texts(LABELLED, 40), texts([0], 60)])
    found = fit(texts(LABELLED, 160), unplaced, texts(LABELLED, 500))
    assert found.strays(texts(LABELLED, 4000)).mean() < 0.03


def test_strays_are_found_though_workers_gave_some_of_them_a_label(texts):
    labelled = np.vstack([texts(LABELLED, 250), texts(STRAY, 50)])
    unplaced = np.vstack([texts(LABELLED, 20), texts(STRAY, 200)])
    found = fit(labelled, unplaced, np.vstack([texts(LABELLED, 150), texts(STRAY, 350)]))
    assert found.strays(texts(STRAY, 200)).mean() > 0.9
    assert found.strays(texts(LABELLED, 4000)).mean() < 0.03


def test_a_crowd_that_cannot_tell_half_of_all_texts_costs_no_label(texts):
    found = fit(texts(LABELLED, 300), texts(LABELLED, 300), texts(LABELLED, 500))
    assert found.strays(texts(LABELLED, 4000)).mean() < 0.03


def test_what_is_far_from_every_label_gets_none_unless_one_takes_the_rest(texts):
    records = np.vstack([texts(LABELLED, 470), texts(STRAY, 30)])
    seen = (texts(LABELLED, 120), texts(STRAY, 0), records)
    for topics in (STRAY, UNSEEN):
        assert fit(*seen).strays(texts(topics, 100)).mean() > 0.8
        assert not fit(*seen, has_rest=True).strays(texts(topics, 100)).any()


@pytest.mark.parametrize("records", [12, 400])
def test_more_of_the_same_is_no_drift_in_a_batch_of_any_size(texts, records):
    for _ in range(4):
        found = fit(texts(LABELLED, 40), texts(STRAY, 0), texts(LABELLED, records))
        for size in (1, 3, 10, 30, 300, 3000):
            assert found.drift(found.unlike(texts(LABELLED, size)).sum(), size) is None


def test_a_new_topic_is_drift(texts):
    found = fit(texts(LABELLED, 40), texts(STRAY, 0), texts(LABELLED, 800))
    batch = np.vstack([texts(LABELLED, 70), texts(UNSEEN, 30)])
    assert found.drift(found.unlike(batch).sum(), 100).share == pytest.approx(0.33, abs=0.06)
    assert (found.drift(2, 2), found.drift(10**6, 10**6).share) == (None, 1)


def test_no_centre_is_a_records_own_vector(texts):
    records = np.vstack([texts(LABELLED, 200), texts(UNSEEN, 8, noise=1)])
    found = fit(texts(LABELLED, 40), texts(STRAY, 0), records)
    assert (records @ found.centres.T).max() < 0.99


def test_the_tail_is_scipys():
    for case in [(0, 5, 1, 9), (3, 10, 5, 96), (140, 1000, 62, 1189)]:
        assert beta_binomial_tail(*case) == pytest.approx(betabinom.sf(case[0] - 1, *case[1:]))
