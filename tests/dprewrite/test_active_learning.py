import numpy as np
import pytest

from corpus.errors import InputError
from dprewrite import next_batch


def pool(counts, gap=4.0):
    classes = np.repeat(np.arange(len(counts)), counts)
    noise = np.random.default_rng(0).normal(size=(len(classes), 12))
    return noise + gap * np.eye(12)[classes], np.eye(len(counts))[classes]


def rounds(vectors, answers, total):
    batches, asked = [], []
    while batch := next_batch(vectors, asked, answers[asked], total=total):
        batches.append(batch)
        asked += batch
    assert len(set(asked)) == len(asked)
    return batches


@pytest.mark.parametrize(
    ("total", "sizes"),
    [(1, [1]), (30, [20, 10]), (203, [68, 68, 67]), (300, [300]), (999, [300])],
)
def test_the_budget_is_spent_in_a_few_rounds(total, sizes):
    assert [len(batch) for batch in rounds(*pool([150, 150]), total)] == sizes


def test_a_rare_class_is_asked_about_far_more_than_by_chance():
    vectors, answers = pool([60, 1940], gap=2.5)
    asked = np.concatenate(rounds(vectors, answers, 200))
    assert answers[asked, 0].sum() >= 2.5 * 6


def test_later_rounds_ask_near_the_boundary():
    vectors, answers = pool([500, 500], gap=2)
    distance = np.abs(vectors[:, 0] - vectors[:, 1])
    batches = rounds(vectors, answers, 200)
    assert distance[batches[-1]].mean() < distance[batches[0]].mean() / 2


def test_every_one_of_many_classes_is_reached():
    vectors, answers = pool([300] * 2 + [12] * 10, gap=7)
    assert answers[np.concatenate(rounds(vectors, answers, 100))].sum(axis=0).min() >= 1


def test_a_description_finds_a_class_that_has_no_text_yet():
    vectors, answers = pool([500, 500, 5], gap=5)
    asked = [*range(15), *range(500, 515)]

    def found(**options):
        batch = next_batch(vectors, asked, answers[asked], total=90, **options)
        return len(batch), answers[batch, 2].sum()

    assert found(descriptions=5 * np.eye(12)[:3]) == (30, 5)
    assert found()[1] < 5


def test_with_one_class_seen_it_explores():
    vectors, answers = pool([500, 3], gap=9)
    batch = next_batch(vectors, range(20), answers[:20], total=100)
    assert max(batch) >= 500


@pytest.mark.parametrize("vote", [np.nan, 0.5])
def test_it_goes_on_without_usable_votes(vote):
    vectors, answers = pool([100, 100])
    assert len(rounds(vectors, np.full_like(answers, vote), 60)) == 3


def test_repeated_vectors_and_an_empty_pool():
    assert len(rounds(np.ones((100, 4)), np.eye(2)[[0, 1] * 50], 40)) == 2
    assert next_batch([], [], [], total=5) == []


def test_the_same_votes_give_the_same_batch():
    assert rounds(*pool([100, 100]), 60) == rounds(*pool([100, 100]), 60)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"total": 0}, "at least 1"),
        ({"asked": [3]}, "0 to 2"),
        ({"asked": [0, 1]}, "each of the 2"),
        ({"vectors": np.full((3, 3), np.inf)}, "finite"),
    ],
)
def test_bad_input(change, message):
    arguments = {"vectors": np.eye(3), "asked": [0], "posteriors": [[1, 0]], "total": 2}
    with pytest.raises(InputError, match=message):
        next_batch(**arguments | change)


def test_with_several_labels_the_doubt_about_each_one_counts():
    pool = np.random.default_rng(0).uniform(-1, 1, (600, 2))
    ticks = (pool[:100] > 0).astype(float)
    ticks[:5] = np.nan
    chosen = pool[next_batch(pool, range(100), ticks, total=140, size=40, multiple=True)]
    assert np.mean(abs(chosen).min(axis=1) < 0.25) > 0.85
    assert (np.sum(abs(chosen) < 0.25, axis=0) > 15).all()
