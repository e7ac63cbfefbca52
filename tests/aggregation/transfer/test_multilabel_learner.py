import numpy as np
import pytest

from aggregation.transfer.classifier import Classifier
from aggregation.transfer.crossfit import cross_fit
from aggregation.transfer.features import Texts
from aggregation.transfer.learner import Evidence
from aggregation.transfer.multilabel_learner import MultilabelLearner
from aggregation.transfer.multilabel_thresholds import best_for_f1, due_to_selection, even_odds
from aggregation.transfer.prediction import decide
from aggregation.transfer.review_choice import shortlist_of_ticks

WIDTH = 96


def texts_of(ticks, rng, noise=0.1):
    signal = ticks @ np.eye(ticks.shape[1], WIDTH)
    return Texts((signal + rng.normal(0, noise, signal.shape)).astype(np.float32))


def world(rates, size=400):
    """Published texts with at most one of four labels, and records with them at these rates."""
    rng = np.random.default_rng(0)
    voted = np.eye(5, 4)[rng.integers(5, size=150)]
    truth = rng.random((size, 4)) < rates
    return Evidence(texts_of(voted, rng), voted), texts_of(truth, rng), truth


def ticks_of(classifier, records):
    return decide(classifier.probabilities(records), classifier.thresholds)[0]


def test_records_get_sets_of_labels_that_no_published_text_had():
    evidence, records, truth = world([0.5, 0.4, 0.2, 0.05])
    found = ticks_of(MultilabelLearner(evidence, records).classifier({}), records)
    assert (found == truth).all(axis=1).mean() > 0.9
    assert set(found.sum(axis=1)) >= {0, 1, 2, 3}


def test_a_label_may_go_to_no_record_or_to_all():
    evidence, records, _ = world([0, 1, 0.3, 0.3])
    shares = ticks_of(MultilabelLearner(evidence, records).classifier({}), records).mean(axis=0)
    assert shares[0] < 0.01
    assert shares[1] > 0.97


def test_without_records_it_learns_from_the_votes_alone():
    evidence, records, truth = world([0.2] * 4)
    stored = MultilabelLearner(evidence).classifier({}).to_bytes()
    assert (ticks_of(Classifier.from_bytes(stored), records) == truth).mean() > 0.97


def test_the_owners_answers_teach_a_label_that_won_no_vote():
    evidence, records, truth = world([0.3] * 4)
    evidence.posteriors[:, 3] = 0
    evidence.posteriors[:10] = np.nan
    learner = MultilabelLearner(evidence, records, tuple(range(80)))
    assert not ticks_of(learner.classifier({}), records)[:, 3].any()
    taught = ticks_of(learner.classifier(dict(enumerate(truth[:80]))), records)
    assert (taught == truth)[80:, 3].mean() > 0.85


@pytest.mark.parametrize("tick", [True, False])
def test_answers_that_all_agree_on_a_label_do_not_settle_it_for_every_record(tick):
    """The records have a style of their own, which only the answers show to the fit."""
    rng = np.random.default_rng(0)
    voted, truth = np.eye(5, 4)[rng.integers(5, size=200)], rng.random((600, 4)) < 0.35
    style = 2 * np.eye(WIDTH, dtype=np.float32)[-1]
    records = Texts(texts_of(truth, rng, 0.4).vectors + style)
    answers = {int(row): truth[row] for row in np.flatnonzero(truth[:, 0] == tick)[:100]}
    learner = MultilabelLearner(Evidence(texts_of(voted, rng, 0.4), voted), records, tuple(answers))
    found = ticks_of(learner.classifier(answers), records)[:, 0]
    assert found[truth[:, 0]].mean() - found[~truth[:, 0]].mean() > 0.35


def test_a_rise_is_due_to_selection_only_if_the_answered_records_lie_that_way():
    unaided = np.tile(np.linspace(-3, 3, 200)[:, None], 2)
    rise, highest, typical = np.array([2.0, -2.0]), np.arange(150, 200), np.arange(1, 200, 4)
    assert due_to_selection(rise, unaided, highest) == pytest.approx([2, 0])
    assert due_to_selection(rise, unaided, typical) == pytest.approx([0, 0])


def test_a_sampled_records_answer_does_not_reach_its_held_out_ticks():
    evidence, records, truth = world([0.3] * 4)
    evidence.posteriors[:, 3] = 0  # so that the sample is worth learning from
    learner = MultilabelLearner(evidence, records, tuple(range(45)))
    fits = [
        cross_fit(learner, {}, dict(enumerate(truth[:45])) | {0: answer})
        for answer in (truth[0], ~truth[0])
    ]
    assert all(fit.before_sample is not None for fit in fits)
    assert fits[0].held_out[0] == pytest.approx(fits[1].held_out[0])
    assert fits[0].held_out[1] != pytest.approx(fits[1].held_out[1])


@pytest.mark.parametrize(("ticked", "expected"), [(500, -2.5), (50, -2.5 + np.log(19) / 5)])
def test_even_odds_lie_where_the_two_groups_cross(ticked, expected):
    logits = np.random.default_rng(0).normal(np.where(np.arange(1000) < ticked, 0, -5))
    assert even_odds(logits[:, None]) == pytest.approx([expected], abs=0.2)


def test_a_label_that_is_hard_to_tell_gets_a_lower_threshold():
    easy, hard = best_for_f1(np.c_[np.repeat([-6.0, 6.0], 50), np.linspace(-4, 0.5, 100)])
    assert hard < easy == 0


def test_review_asks_first_about_doubt_in_a_rare_label():
    probabilities = np.array([[0.5, 0.0], [1.0, 0.5], *[[1.0, 0.0]] * 20])
    assert shortlist_of_ticks(probabilities, 1)[:2].tolist() == [1, 0]
    assert shortlist_of_ticks(probabilities, 1, label=0)[0] == 0
