import math
from collections import Counter
from itertools import cycle, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus.errors import InputError
from crowd import Task
from dprewrite.noise import Noise
from dprewrite.synthetic import KeywordLearner
from dprewrite.synthetic.keywords import Keywords
from dprewrite.synthetic.learning.epsilon_split import chance_of_learning, exposure, plan
from dprewrite.synthetic.learning.histogram import MAX_UNLISTED, ONE, unit_weights
from dprewrite.synthetic.learning.tell_keys_from_noise import chances_of_being_real
from dprewrite.synthetic.words.label_vectors import Topics
from dprewrite.synthetic.words.language import language_of, language_of_task
from dprewrite.synthetic.words.lexicon import Lexicon
from tests.fake_writer import HashEncoder, small_lexicon

TASK = Task("What is wanted?", ("refund", "repair"))
CORPUS = ["can you repair the lamp"] * 80 + ["please refund the kettle"] * 80


def learner(kind=KeywordLearner, **options):
    options = {"epsilon": 3, "delta": 1e-6, "seed": 0} | options
    return kind(TASK, lexicon=small_lexicon(), **options)


def test_shared_words_their_pairs_and_openings_are_learnt():
    found = learner().learn([*CORPUS, *["my blorptang is broken"] * 80, "zorvex is my secret"])
    assert {"repair", "lamp", "refund", "kettle", "blorptang"} <= found.words.keys()
    assert "can…" in found.openings and found.length == 5
    assert ("lamp", "repair") in [pair[:2] for pair in found.pairs]
    assert "zorvex" not in found.to_json()
    assert Keywords.from_json(found.to_json()) == found


def test_what_one_person_repeats_is_hidden_only_by_person():
    texts = [*CORPUS, *["zorvex"] * 80]
    persons = [*map(str, range(len(CORPUS))), *["one"] * 80]
    assert "zorvex" in learner().learn(texts).words
    assert "zorvex" not in learner(unit="person").learn(texts, persons=persons).words
    with pytest.raises(InputError, match="persons"):
        learner(unit="person").learn(texts)


def test_a_signature_in_every_record_is_not_learnt():
    signed = [f"{text}\nKind regards,\nAna\nWrangler" for text in CORPUS]
    assert learner().learn(signed) == learner().learn(CORPUS)


def test_words_near_the_task_weigh_most_and_the_commonest_least():
    words = small_lexicon().keywords("@ana The <PERSON> kettle 42 needs refund http://a.example")
    assert words == ["the", "kettle", "needs", "refund"]
    the, kettle, _, refund = Topics(TASK, small_lexicon()).emphasis(words)
    assert 10 * the < kettle < refund / 3


def test_words_are_paired_within_a_record_and_not_across_a_persons_records():
    persons = [*map(str, range(80))] * 2
    pairs = [
        pair[:2] for pair in learner(unit="person", epsilon=30).learn(CORPUS, persons=persons).pairs
    ]
    assert ("lamp", "repair") in pairs and ("kettle", "lamp") not in pairs


@pytest.mark.parametrize("texts", [[], [""], ["42"] * 50])
def test_a_corpus_with_next_to_nothing_in_it_gives_no_pair(texts):
    assert learner().learn(texts).pairs == []


@pytest.mark.parametrize(("count", "language"), [(5, "en"), (200, "de")])
def test_the_records_overrule_the_tasks_language_only_beyond_the_noise(
    quick_writer, count, language
):
    texts = ["ich möchte mein geld zurück weil sie nicht mehr funktioniert"] * count
    assert KeywordLearner(TASK, epsilon=3, delta=1e-6, seed=0).learn(texts).language == language


def test_no_encoder_is_fetched_once_noise_has_been_drawn(monkeypatch):
    events, add = [], Noise.gaussian
    monkeypatch.setattr(Noise, "gaussian", lambda *given: events.append("noise") or add(*given))
    monkeypatch.setattr(
        "dprewrite.synthetic.learning.learner.open_lexicon",
        lambda language, encoded_as=None: (
            events.append(encoded_as or language) or small_lexicon(language)
        ),
    )
    texts = ["ich möchte mein geld zurück weil sie nicht mehr funktioniert"] * 200
    assert KeywordLearner(TASK, epsilon=3, delta=1e-6, seed=0).learn(texts).language == "de"
    assert events[0] == "en" and set(events) == {"en", "noise"}


def test_a_clue_that_goes_with_real_keys_lowers_the_score_that_they_need():
    random = np.random.default_rng(0)
    clue = np.arange(20_000) < 400
    is_real = random.random(20_000) < np.where(clue, 0.7, 0.002)
    scores = random.normal(size=20_000) + is_real * random.exponential(2, 20_000)
    scores[[0, -1]] = 2.5
    chances = chances_of_being_real(scores, clue[:, None].astype(float))
    assert chances[0] > 0.9 and chances[-1] < 0.1
    assert is_real[chances > 0.5].mean() == pytest.approx(chances[chances > 0.5].mean(), abs=0.06)


@pytest.mark.parametrize("is_listed", [True, False])
@pytest.mark.slow
def test_the_stated_counts_bound_what_is_learnt_and_are_nearly_reached(is_listed):
    """In the worst case: each record is that one word, and most words of the list are real."""
    words = ["".join(letters) for letters in product("bcdfghjklm", repeat=3)]
    listed = words if is_listed else ["lamp"]
    lexicon = Lexicon(dict.fromkeys(listed, 3.0), HashEncoder())
    stated = exposure(3, 1e-6)
    enough = stated.listed if is_listed else stated.unlisted
    counts = dict(zip(words, cycle([1, enough - 1, enough])))
    texts = [word for word, count in counts.items() for _ in range(count)]
    found = KeywordLearner(TASK, epsilon=3, delta=1e-6, lexicon=lexicon, seed=0).learn(texts)
    assert found.exposure == stated
    bounds = [
        chance_of_learning(n, plan(3, 1e-6), is_listed=is_listed) for n in (1, enough - 1, enough)
    ]
    shares = [np.mean([word in found.words for word in words[start::3]]) for start in range(3)]
    assert bounds[1] < 0.5 <= bounds[2]
    assert shares == pytest.approx(bounds, abs=0.08)


def test_the_keywords_of_the_last_release_are_read():
    stored = """{"words": {"a": 9, "b": 2}, "openings": {"how many": 5},
        "pairs": [["a", "how many", 3]], "language": "en"}"""
    found = Keywords.from_json(stored)
    assert (found.rarest_first(), found.exposure) == (["b", "a", "how", "many"], None)
    assert found.without("a".__eq__).pairs == []


def test_the_noise_adds_up_to_the_stated_mu(monkeypatch):
    sigmas, add = [], Noise.gaussian
    monkeypatch.setattr(Noise, "gaussian", lambda *given: sigmas.append(given[2]) or add(*given))
    unseeded = learner(seed=None)
    unseeded.learn(CORPUS)
    mu = math.sqrt(sum(sigma**-2 for sigma in sigmas))
    assert len(sigmas) == 5 and 0.9999 < mu / unseeded.guarantee.mu <= 1
    assert unseeded.guarantee.releasable and not learner().guarantee.releasable


class Replaying(KeywordLearner):
    """Keeps each histogram's exact totals. Given `outputs`, it returns those in place of noise."""

    def run(self, texts, persons, outputs=None):
        self.totals, self.outputs, self.given = [], [], outputs
        self.learn(texts, persons=persons)
        return self

    def _histogram(self, units, listed, stage):
        units, totals = list(units), Counter()
        for unit in units:
            room = MAX_UNLISTED if stage.threshold else 0
            totals.update(unit_weights(unit, listed, unlisted=room))
        self.totals.append((list(listed), totals))
        given = self.given and self.given[len(self.outputs)]
        self.outputs.append(given if self.given else super()._histogram(units, listed, stage))
        return self.outputs[-1]


WORDS = st.sampled_from(["can you", "repair", "lamp", "refund", "desk", "zorvex", "\n> ", "世界"])


@settings(max_examples=15, deadline=None)
@given(st.lists(st.lists(WORDS | st.text(max_size=8), max_size=30).map(" ".join), max_size=5))
@pytest.mark.slow
def test_given_the_earlier_outputs_a_person_moves_each_histogram_by_at_most_one(texts):
    persons = list(map(str, range(len(CORPUS))))
    without = learner(Replaying, unit="person").run(CORPUS, persons)
    added = learner(Replaying, unit="person")
    added.run(texts + CORPUS, ["new"] * len(texts) + persons, without.outputs)
    for (listed, before), (same, after) in zip(without.totals, added.totals, strict=True):
        assert listed == same and not before - after
        assert sum(weight**2 for weight in (after - before).values()) <= ONE**2


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Which kind of neoplasm or tachyarrhythmia is this?", "en"),
        ("Worum geht es in dieser Nachricht?", "de"),
        ("¿De qué trata este mensaje?", "es"),
        ("这条消息是关于什么的？", "zh"),
        ("42 <PERSON>", "en"),
    ],
)
def test_the_language_is_recognised(text, language):
    assert language_of([text]) == language


@pytest.mark.parametrize(
    ("question", "language"),
    [
        ("Was ist das Problem?", "de"),
        ("Quel est le type de ce ticket ?", "fr"),
        ("¿Es un problema de la red?", "es"),
        ("Urgent?", "en"),
        ("Question type", "en"),
    ],
)
def test_a_short_question_is_foreign_only_if_it_clearly_is(question, language):
    assert language_of_task(Task(question, ("a", "b"))) == language


def test_words_are_found_in_a_script_without_spaces():
    zipf = {"的": 7.0, "信用": 4.5, "信用卡": 4.0, "丢": 4.0}
    lexicon = Lexicon(zipf, HashEncoder(), np.eye(4), "zh")
    assert lexicon.keywords("的信用卡丢") == ["的", "信用卡", "丢"]


def test_the_forms_of_a_word_count_as_its_base_unless_that_is_much_rarer():
    zipf = {"added": 5.3, "adds": 5.2, "add": 5.1, "news": 5.0, "new": 4.0}
    lexicon = Lexicon(zipf, HashEncoder(), np.eye(2)[[0, 0, 0, 1, 1]])
    assert [lexicon.keyword(word) for word in zipf] == ["add"] * 3 + ["news"] * 2
    assert lexicon.words == ["add", "news"]
