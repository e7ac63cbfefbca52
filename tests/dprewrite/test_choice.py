import numpy as np

from crowd import Task
from dprewrite.steered.briefs import Brief, Voted
from dprewrite.steered.choice import choose, clarity
from dprewrite.steered.topics import Topics
from tests.fake_writer import small_lexicon

FIRST = np.array([[True, False, False]] * 2)
NO_VOTES = np.zeros((2, 3))
TASK = Task("What is wanted?", ("refund", "repair"))


def chosen(pool, size, weights=None, earlier=()):
    """`pool` gives the label and the word of each text's brief."""
    lexicon = small_lexicon()
    return choose(
        {text: Brief(label, (word,)) for text, (label, word) in pool.items()},
        size,
        labels=TASK.labels,
        topics=Topics(TASK, lexicon.encoder),
        voted=Voted(earlier, np.full((len(earlier), 2), np.nan)),
        weights=weights or {},
        lexicon=lexicon,
    )


def test_a_text_between_two_labels_loses_to_a_plainer_one_that_is_near_only_one():
    between, single = clarity(np.array([[0.5, 0.5, 0], [0.45, 0.1, 0]]), FIRST, NO_VOTES)
    assert single > between


def test_a_text_that_fits_its_brief_wins_over_one_that_fits_another_label():
    fitting, strayed = clarity(np.array([[0.5, 0.1, 0], [0.1, 0.5, 0]]), FIRST, NO_VOTES)
    assert fitting > strayed


def test_a_text_loses_if_the_crowd_gave_texts_like_it_another_label():
    nearness, by_votes = np.array([[0.5, 0.1, 0]] * 2), np.array([[0.3, 0, 0], [0, 0.3, 0]])
    agreed, disputed = clarity(nearness, FIRST, by_votes)
    assert agreed > clarity(nearness, FIRST, NO_VOTES)[0] > disputed


def test_a_near_repeat_goes_behind_a_weaker_text_that_is_new():
    texts = ["refund my kettle", "refund a kettle", "refund the blender"]
    assert "refund the blender" in chosen(dict.fromkeys(texts, ("refund", "refund")), 2)


def test_a_frequent_keyword_gets_a_text_unless_an_earlier_round_had_some():
    clear, other = "refund today", "refund the kettle"
    pool = {clear: ("refund", "refund"), other: ("refund", "kettle")}
    assert chosen(pool, 1) == [clear]
    heavy, light = {"kettle": 50, "lamp": 5, "desk": 4}, {"kettle": 4, "lamp": 5, "desk": 50}
    assert (chosen(pool, 1, heavy), chosen(pool, 1, light)) == ([other], [clear])
    assert chosen(pool, 1, heavy, ["a kettle", "my kettle", "the kettle"]) == [clear]


def test_a_label_with_one_poor_text_keeps_it():
    pool = {f"refund {n}": ("refund", "refund") for n in range(9)} | {"hello": ("repair", "lamp")}
    assert "hello" in chosen(pool, 2)
    assert sorted(chosen(pool, 50)) == sorted(pool)
