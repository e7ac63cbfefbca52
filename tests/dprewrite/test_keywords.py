import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus import InputError
from crowd import Task
from dprewrite.noise import Noise
from dprewrite.steered import KeywordLearner, Keywords
from dprewrite.steered.keywords import Steering
from dprewrite.steered.language import language_of
from dprewrite.steered.lexicon import Lexicon
from dprewrite.synthetic.histogram import MAX_UNLISTED, ONE, unit_weights
from tests.fake_writer import HashEncoder, small_lexicon

TASK = Task("What is wanted?", ("refund", "repair"))
CORPUS = ["can you repair the lamp"] * 80 + ["please refund the kettle"] * 80


def learner(kind=KeywordLearner, **options):
    options = {"epsilon": 3, "delta": 1e-6, "seed": 0} | options
    return kind(TASK, lexicon=small_lexicon(), **options)


def test_shared_words_their_pairs_and_openings_are_learnt():
    found = learner().learn([*CORPUS, *["my blorptang is broken"] * 80, "zorvex is my secret"])
    assert {"repair", "lamp", "refund", "kettle", "blorptang"} <= found.words.keys()
    assert "can you" in found.openings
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


def test_a_record_offers_the_words_nearest_the_task_first():
    offer = Steering(TASK, small_lexicon()).offer(["The <PERSON> kettle 42 needs a refund"])
    assert offer.words[0] == "refund" and set(offer.words) == {"refund", "kettle", "needs"}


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


def test_words_are_found_in_a_script_without_spaces():
    zipf = {"的": 7.0, "信用": 4.5, "信用卡": 4.0, "丢": 4.0}
    lexicon = Lexicon(zipf, HashEncoder(), np.eye(4), "zh")
    assert lexicon.keywords("的信用卡丢") == ["信用卡", "丢"]
