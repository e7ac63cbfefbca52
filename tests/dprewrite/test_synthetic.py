import random

import numpy as np
import pytest

from corpus import InputError
from crowd import Task
from dprewrite import CorpusTooSmallError, Synthesizer
from dprewrite.noise import Noise
from dprewrite.synthetic import phrases
from dprewrite.synthetic.tokens import END, GAP, START, ngrams, render, split_sentences

THINGS = ["kettle", "lamp", "chair", "table", "phone", "clock", "mirror", "sofa"]
FRAMES = [
    "My {thing} arrived broken",
    "Where is the {thing} that I ordered",
    "Please refund order {number} for the {thing}",
]
SECRET = "Zorvex quillane owes 4471"


def tickets(count, frames=FRAMES):
    generator = random.Random(0)
    return [
        generator.choice(frames).format(thing=generator.choice(THINGS), number=f"x{row}")
        for row in range(count)
    ]


def build(**settings):
    defaults = {"epsilon": 8, "delta": 1e-6, "size": 60, "language_model": None, "seed": 0}
    return Synthesizer(**defaults | settings)


def share_of_real(pool):
    real = {frame.format(thing=thing, number="…") for frame in FRAMES for thing in THINGS}
    return len(real.intersection(pool)) / len(real)


def test_the_pool_has_the_common_sentences_and_no_rare_word():
    pool = build().generate([*tickets(1500), SECRET, ""])
    assert share_of_real(pool) > 0.8
    assert len(set(pool)) == len(pool) <= 60
    assert not any("." in text for text in pool)
    assert not any("zorvex" in text.lower() or "x1" in text for text in pool)


def test_ticket_length_text_gives_whole_sentences_and_longer_texts():
    sentences = tickets(12_000)
    long_texts = [". ".join(sentences[start : start + 12]) for start in range(0, 12_000, 12)]
    pool = build().generate(long_texts)
    assert share_of_real(pool) > 0.8
    assert {text.count(".") for text in pool} == {0, phrases.MOST_SENTENCES}


def test_a_shared_obscenity_or_signature_stays_out_of_the_pool(caplog):
    rude = tickets(500, ["This {thing} is shit"])
    signed = [f"{text}\n\nBest regards,\nSenior quillane officer" for text in tickets(1500)]
    pool = " ".join(build().generate(rude + signed)).lower()
    assert "broken" in pool and "shit" not in pool and "quillane" not in pool
    about_it = build(task=Task("Is there swearing?", ("yes", "no")))
    assert "shit" in " ".join(about_it.generate(rude + signed))
    assert "obscene is not screened out" in caplog.text


def test_a_rare_topic_gets_more_than_its_share():
    pool = build().generate(tickets(2000) + tickets(60, ["Cancel my {thing} subscription"]))
    assert np.mean(["subscription" in text for text in pool]) > 0.06


def test_another_language_and_script():
    texts = [f"{who}想{verb}{what}" for who in "我他她" for verb in "买退换" for what in "书灯床"]
    assert len(set(build().generate(texts * 50)) & set(texts)) >= 15


def test_repeating_a_secret_within_a_record_does_not_get_it_out():
    assert "Zorvex" not in " ".join(build().generate([*tickets(1000), f"{SECRET}. " * 500]))


def test_a_person_with_many_records_weighs_as_one():
    texts = tickets(1000) + [SECRET] * 300
    persons = [f"p{row}" for row in range(1000)] + ["talkative"] * 300
    assert SECRET in build().generate(texts)
    assert "Zorvex" not in " ".join(build(unit="person").generate(texts, persons=persons))


def test_private_text_reaches_the_pool_only_through_the_planned_histograms(monkeypatch):
    calls, real = [], phrases.noisy_histogram

    def record(units, listed, stage, noise):
        calls.append((listed, stage, real(units, listed, stage, Noise(len(calls)))))
        return calls[-1][2]

    def replay(units, listed, stage, noise):
        recorded_listed, recorded_stage, output = calls.pop(0)
        assert (listed, stage) == (recorded_listed, recorded_stage)
        return output

    monkeypatch.setattr(phrases, "noisy_histogram", record)
    pool = build().generate(tickets(1000))
    assert tuple(stage for _, stage, _ in calls) == phrases.plan(8, 1e-6)
    monkeypatch.setattr(phrases, "noisy_histogram", replay)
    assert build().generate([SECRET]) == pool


def test_the_order_of_records_leaves_no_trace():
    assert build().generate(tickets(800)) == build().generate(tickets(800)[::-1])


def test_the_guarantee_names_its_unit_and_only_fresh_noise_is_releasable():
    guarantee = build(seed=None, unit="person").guarantee
    assert (guarantee.epsilon, guarantee.delta, guarantee.unit) == (8, 1e-6, "person")
    assert (guarantee.model, guarantee.relation) == ("central", "add_remove")
    assert not build().guarantee.releasable


def test_unseeded_noise_gives_a_pool_too():
    assert share_of_real(build(seed=None).generate(tickets(1500))) > 0.6


@pytest.mark.parametrize(
    ("texts", "epsilon"), [([], 8), ([""] * 50, 8), ([SECRET] * 3, 8), (tickets(1000), 0.01)]
)
def test_too_little_says_that_the_budget_is_spent(texts, epsilon):
    with pytest.raises(CorpusTooSmallError, match="now spent"):
        build(epsilon=epsilon).generate(texts)


@pytest.mark.parametrize(
    ("settings", "persons", "message"),
    [
        ({"epsilon": 0}, None, "epsilon"),
        ({"delta": 0}, None, "delta"),
        ({"size": 0}, None, "size"),
        ({"unit": "household"}, None, "unit"),
        ({"language_model": "/no/such/folder"}, None, "neither a folder"),
        ({}, ["a", "b"], "or neither"),
        ({"unit": "person"}, None, "or neither"),
        ({"unit": "person"}, ["a"], "2 texts but 1"),
        *[({"unit": "person"}, ["a", blank], "Record 2") for blank in (" ", None, float("nan"))],
    ],
)
def test_bad_input_is_refused_before_any_noise(monkeypatch, settings, persons, message):
    monkeypatch.delattr(Noise, "gaussian")
    with pytest.raises(InputError, match=message):
        build(**settings).generate(["one", "two"], persons=persons)


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Hi, I’m <PERSON>! Pay $4.50 now", ["hi , i'm <PERSON>", "pay $ 4.50 now"]),
        ("Fly to St. Louis at 10:30.\nThanks", ["fly to st louis at 10:30", "thanks"]),
        ("<s> <gap> </s> [MASK]", ["s gap s mask"]),
        ("मेरा पैसा। 退款。", ["मेरा पैसा", "退 款"]),
        (" ?! \x00\ud800", []),
    ],
)
def test_splitting(text, sentences):
    assert [" ".join(sentence) for sentence in split_sentences(text)] == sentences


def test_a_run_of_unknown_words_is_one_gap():
    found = ngrams(("ask", "ana", "okoro", "now"), 4, {"ask", "now"})
    assert list(found) == [(START, "ask", GAP, "now"), ("ask", GAP, "now", END)]


def test_rendering():
    assert render(("yes", ",", "i'd", "pay", "$", "5", "if", "i", GAP)) == "Yes, I'd pay $5 if I …"


def test_the_language_model_fills_gaps_with_learnt_words_that_fit():
    from dprewrite.synthetic.gaps import GapFiller
    from dprewrite.synthetic.synthesizer import DEFAULT_LANGUAGE_MODEL

    filler, generator = GapFiller(DEFAULT_LANGUAGE_MODEL), np.random.default_rng(0)
    drafts = [("a", "cup", "of", GAP), ("we", GAP, "to", "the", GAP, "by", "car"), ("thanks",)]
    learnt = phrases.Phrases(dict.fromkeys(["cocoa", "drove", "airport", "zorvex"], 9.0), {}, 1)
    filled = [render(sentence) for sentence, _ in filler.fill(drafts, learnt, generator)]
    assert filled == ["A cup of cocoa", "We drove to the airport by car", "Thanks"]
    foreign = phrases.Phrases(dict.fromkeys(["rückerstattung", "lieferung"], 9.0), {}, 1)
    assert filler.fill(drafts, foreign, generator) is None


def test_with_the_language_model_the_pool_has_no_gaps():
    pool = Synthesizer(epsilon=8, delta=1e-6, size=30, seed=0).generate(tickets(1500))
    assert any("refund order" in text for text in pool)
    assert not any("…" in text for text in pool)


def test_a_folder_that_holds_no_language_model_is_refused(tmp_path):
    with pytest.raises(InputError, match="could not be loaded"):
        build(language_model=str(tmp_path)).generate(tickets(5))
