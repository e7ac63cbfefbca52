import itertools
import json
import logging
import math
import pickle
import random

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from corpus.errors import CrowdveilError, InputError
from dprewrite import Adept, Guarantee
from dprewrite.adept import pretraining, private_training
from dprewrite.adept.mechanism import LatentMechanism
from dprewrite.adept.network import MAX_TOKENS
from dprewrite.adept.vocabulary import SPECIAL_TOKENS, Vocabulary, split_words
from dprewrite.noise_scale import gaussian_epsilon

pytestmark = pytest.mark.slow

GOODS = ["parcel", "lamp", "kettle", "chair", "phone", "jacket", "printer", "desk", "clock", "rug"]
DAYS = ["today", "now", "soon", "tomorrow", "please", "again", "tonight", "quickly"]
REFUNDS = [f"refund my {thing} {day}, <NAME>" for thing, day in itertools.product(GOODS, DAYS)]
DELIVERIES = [f"will the {thing} arrive {day}?" for thing, day in itertools.product(GOODS, DAYS)]
PUBLIC = REFUNDS + DELIVERIES
SECRET = "zorvex quillane owes 4471"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CROWDVEIL_CACHE", str(tmp_path))
    return tmp_path / "adept"


@pytest.fixture(scope="module")
def adept():
    return Adept(epsilon=1000, delta=1e-6, epochs=15).fit(PUBLIC, cache=False)


def quick(**options):
    return Adept(**{"epsilon": 1000, "delta": 1e-6, "epochs": 1} | options)


def refund_share(adept, texts):
    return np.mean(["refund" in version for row in adept.rewrite(texts) for version in row])


class LetterEncoder:
    """Counts letters. It lets a batch leak into its vectors, as rounding does in a real one."""

    def __init__(self, letters="abcdefghijklmnopqrstuvwxyz"):
        self.letters, self.batched = letters, []

    def encode_each(self, texts):
        counts = np.array([[text.count(letter) for letter in self.letters] for text in texts])
        return (counts + 0.1) / np.linalg.norm(counts + 0.1, axis=1, keepdims=True)

    def encode(self, texts):
        self.batched += texts
        return self.encode_each(texts) + 1e-7 * len("".join(texts)) % 1e-4


def test_rewrites_keep_the_topic_at_a_large_epsilon(adept):
    assert refund_share(adept, REFUNDS) > 0.9
    assert refund_share(adept, DELIVERIES) < 0.1


@pytest.mark.parametrize("noise", ["gaussian", "laplace"])
def test_rewrites_lose_the_topic_at_a_tiny_epsilon(noise):
    adept = quick(epsilon=0.01, noise=noise, epochs=10, seed=0).fit(PUBLIC)
    assert abs(refund_share(adept, REFUNDS * 5) - refund_share(adept, DELIVERIES * 5)) < 0.1


def test_laplace_noise_works_and_spends_no_delta():
    adept = Adept(epsilon=300, noise="laplace", epochs=15).fit(PUBLIC)
    assert adept.guarantee == Guarantee(300, 0, model="local", relation="replace")
    assert refund_share(adept, REFUNDS) - refund_share(adept, DELIVERIES) > 0.8


def test_a_fitted_rewriter_can_be_sent_to_another_process(adept):
    received = pickle.loads(pickle.dumps(adept))
    assert received.guarantee == adept.guarantee
    assert refund_share(received, REFUNDS) - refund_share(received, DELIVERIES) > 0.8


def test_placeholders_survive_whole(adept):
    assert np.mean([row[0].endswith(", <NAME>") for row in adept.rewrite(REFUNDS)]) > 0.9


def test_no_word_outside_the_public_text_is_ever_written(adept):
    rewrites = adept.rewrite([SECRET, f"refund my {SECRET}"] * 20 + REFUNDS)
    written = {word for (text,) in rewrites for word in split_words(text)}
    assert written <= set(split_words(" ".join(PUBLIC)))


def test_odd_texts_are_rewritten_like_any_other(adept):
    texts = ["", " \n", "\0\ud800", "🌧", "x" * 100_000, "refund my lamp " * 20_000, "[END] [UNK]"]
    rewrites = adept.rewrite(texts)
    assert len(rewrites) == len(texts)
    assert all(0 < len(split_words(text)) <= MAX_TOKENS for (text,) in rewrites)
    assert adept.rewrite([]) == []


def test_versions_differ_and_stay_with_their_record():
    adept = quick(epsilon=300, versions=3, epochs=10, seed=0).fit(PUBLIC)
    rewrites = adept.rewrite(PUBLIC * 4)
    assert {len(row) for row in rewrites} == {3}
    assert any(len(set(row)) > 1 for row in rewrites)
    kept = [
        ("refund" in text) == ("refund" in version)
        for text, row in zip(PUBLIC * 4, rewrites, strict=True)
        for version in row
    ]
    assert np.mean(kept) > 0.9


@pytest.mark.parametrize("encoder", [None, LetterEncoder()])
def test_no_bit_of_a_latent_depends_on_another_record(encoder, monkeypatch):
    adept, seen, release = quick(encoder=encoder).fit(PUBLIC), [], LatentMechanism.release
    monkeypatch.setattr(
        LatentMechanism,
        "release",
        lambda self, latents, noise: seen.append(latents) or release(self, latents, noise),
    )
    adept.rewrite(REFUNDS[:1])
    adept.rewrite([SECRET * 50, *DELIVERIES, REFUNDS[0]])
    assert seen[0][0].tobytes() == seen[1][-1].tobytes()


def test_a_broken_encoder_cannot_put_nan_in_a_release():
    encoder = LetterEncoder()
    adept = quick(encoder=encoder).fit(PUBLIC)
    encoder.encode_each = lambda texts: np.full((len(texts), 26), math.nan)
    assert all(text for (text,) in adept.rewrite(REFUNDS[:5]))


def test_an_encoder_carries_words_that_the_public_text_lacks():
    def gap(adept):
        return refund_share(adept, ["refunding"] * 100) - refund_share(adept, ["arrived"] * 100)

    class TopicEncoder:
        def encode(self, texts):
            return np.array([[float("refund" in text), float("arrive" in text)] for text in texts])

        encode_each = encode

    assert gap(quick(epochs=10, seed=0, encoder=TopicEncoder()).fit(PUBLIC)) > 0.8
    assert gap(quick(epochs=10, seed=0).fit(PUBLIC)) < 0.3


def test_only_unseeded_proved_noise_is_releasable():
    stated = quick().guarantee
    assert stated == Guarantee(1000, 1e-6, model="local", relation="replace", mu=stated.mu)
    assert not quick(seed=0).guarantee.releasable
    textbook = Adept(epsilon=10_000, delta=1e-4, noise="textbook").guarantee
    assert (round(textbook.epsilon), textbook.releasable) == (2_658_695, False)


def test_only_a_seed_repeats_a_rewrite():
    def rewrites(seed):
        torch.manual_seed(0)
        return quick(epsilon=100, epochs=10, seed=seed).fit(PUBLIC).rewrite(PUBLIC)

    assert rewrites(1) == rewrites(1) != rewrites(2)
    assert rewrites(None) != rewrites(None)


def test_the_cache_gives_the_same_model_without_training(cache, monkeypatch):
    trained = quick(seed=0, epochs=3).fit(PUBLIC).rewrite(PUBLIC)
    monkeypatch.delattr(pretraining, "_train")
    assert quick(seed=0, epochs=3).fit(reversed(PUBLIC)).rewrite(PUBLIC) == trained
    assert [path.suffix for path in cache.iterdir()] == [".safetensors"]


def test_the_cache_is_keyed_by_text_and_settings(cache):
    quick().fit(PUBLIC, cache=False)
    assert not cache.exists()
    quick().fit(PUBLIC[1:])
    quick().fit(PUBLIC, validation=["refund my rug"])
    settings = [{}, {"epsilon": 999}, {"versions": 2}, {"noise": "laplace"}, {"epochs": 2}]
    settings += [{"latent_size": 5}, {"encoder": LetterEncoder("aei")}]
    settings += [{"encoder": LetterEncoder("rty")}]
    for options in settings:
        quick(**options).fit(PUBLIC)
    assert len(list(cache.iterdir())) == len(settings) + 2


def test_a_damaged_cache_is_rebuilt_and_a_newer_one_refused(cache, caplog):
    trained = quick(seed=0).fit(PUBLIC).rewrite(PUBLIC)
    (path,) = cache.iterdir()
    path.write_bytes(path.read_bytes()[:100])
    assert quick(seed=0).fit(PUBLIC).rewrite(PUBLIC) == trained
    assert "damaged" in caplog.text
    save_file({k: v.clone() for k, v in load_file(path).items()}, path, {"format": json.dumps(2)})
    with pytest.raises(InputError, match="format 2"):
        quick().fit(PUBLIC)


def test_training_stops_when_validation_worsens_and_keeps_the_best(caplog, monkeypatch):
    checked, measure = [], pretraining._validation_loss
    monkeypatch.setattr(
        pretraining, "_validation_loss", lambda *args: checked.append(args) or measure(*args)
    )
    backwards = [" ".join(reversed(text.split())) for text in PUBLIC]
    with caplog.at_level(logging.DEBUG, pretraining.__name__):
        quick(epochs=200).fit(PUBLIC, validation=backwards)
    losses = [record.args[1] for record in caplog.records]
    assert len(losses) < 50
    assert measure(*checked[-1]) == min(losses) < losses[-1]


@pytest.mark.parametrize(
    "change",
    [
        {"epsilon": 0},
        {"delta": 0},
        {"delta": 1, "noise": "laplace"},
        {"versions": 0},
        {"noise": "uniform"},
        {"seed": "x"},
        {"latent_size": 0},
        {"latent_size": 10**6},
        {"epochs": 0},
    ],
)
def test_bad_settings_are_refused_by_name(change):
    with pytest.raises(InputError, match=next(iter(change))):
        quick(**change)


def test_misuse_is_explained(adept):
    with pytest.raises(InputError, match="1 distinct public texts"):
        quick().fit(["same"] * 50 + ["", " ", "x" * 99])
    with pytest.raises(CrowdveilError, match="Call fit"):
        quick().rewrite(["text"])
    with pytest.raises(InputError, match="one string"):
        adept.rewrite("text")
    with pytest.raises(InputError, match="Text 2 is a float"):
        adept.rewrite(["text", math.nan])
    with pytest.raises(InputError, match="nothing to train on"):
        quick().fit_private([])
    with pytest.raises(InputError, match="delta"):
        Adept(epsilon=300, noise="laplace").fit_private(PUBLIC)
    with pytest.raises(InputError, match="too small to train"):
        quick(epsilon=0.001, delta=1e-12).fit_private(PUBLIC)


@pytest.mark.parametrize(
    "text", ["don't tell <NAME_2> (yet), ok?", "请退款给我", "मेरा पैसा लौटाओ", "ขอเงินคืน", "größe $5"]
)
def test_known_words_come_back_as_they_were(text):
    vocabulary = Vocabulary.from_texts([text])
    assert len(vocabulary) > len(SPECIAL_TOKENS) + 2
    assert vocabulary.text(vocabulary.numbers(text)) == text


def test_private_training_learns_the_topics_and_not_a_secret(cache):
    """The fault reported of ADePT's pretraining: one record's words in the others' rewrites."""
    texts = [*random.Random(0).choices(PUBLIC, k=800), SECRET]
    encoder = LetterEncoder()
    adept = quick(epsilon=300, epochs=8, seed=0, encoder=encoder)
    unused = [f"word{number}" for number in range(500)]
    adept.fit_private(texts, vocabulary=[*PUBLIC, *unused, SECRET])

    assert refund_share(adept, REFUNDS) - refund_share(adept, DELIVERIES) > 0.8
    written = {word for (text,) in adept.rewrite([*texts, *[SECRET] * 50]) for word in text.split()}
    assert "<NAME>" in written
    assert not written & set(SECRET.split())
    assert not set(encoder.batched) & set(texts)
    assert not cache.exists()


def test_the_same_secret_does_leak_when_taken_for_public_text():
    adept = quick(seed=0, epochs=40).fit([*PUBLIC, SECRET], validation=[SECRET])
    assert (SECRET,) in adept.rewrite([SECRET] * 10)


def test_a_word_that_every_record_holds_is_not_learnt_unless_it_is_public(caplog):
    adept = quick(seed=0).fit_private(["refund zorvex"] * 200)
    assert "zorvex" not in adept._model.vocabulary.tokens
    assert "refund" in adept._model.vocabulary.tokens
    assert "expect poor rewrites" in caplog.text


def test_words_outside_the_vocabulary_become_one_gap():
    texts = [f"refund {SECRET} now"] * 200
    adept = quick(seed=0, epochs=10).fit_private(texts, vocabulary=["refund", "now"])
    assert adept.rewrite(texts[:1]) == [("refund … now",)]


@pytest.mark.parametrize(("noise", "epsilon"), [("gaussian", 8), ("laplace", 10_000)])
def test_what_private_training_really_spends_is_within_the_guarantee(noise, epsilon, monkeypatch):
    """Priced on a finer grid than the calibration's, from the steps that were taken."""
    from dp_accounting import NeighboringRelation
    from dp_accounting.pld.privacy_loss_distribution import from_gaussian_mechanism

    taken, steps = [], private_training.PrivateDescent.steps

    def counted(descent, *args):
        for step in steps(descent, *args):
            taken.append((descent.sigma, descent.rate))
            yield step

    monkeypatch.setattr(private_training.PrivateDescent, "steps", counted)
    adept = quick(epsilon=epsilon, noise=noise, versions=2).fit_private(PUBLIC, vocabulary=PUBLIC)

    guarantee, mechanism = adept.guarantee, adept._mechanism
    assert (guarantee.model, guarantee.relation, guarantee.releasable) == (
        "central",
        "replace",
        True,
    )
    assert guarantee.epsilon == epsilon
    assert guarantee.delta <= 1e-6
    if noise == "gaussian":
        rewriting = gaussian_epsilon(mechanism.scale, 5e-7, sensitivity=2, releases=2)
    else:
        rewriting = 2 * 2 * math.sqrt(mechanism.size) / mechanism.scale
    ((sigma, rate),) = set(taken)
    step = from_gaussian_mechanism(
        sigma,
        sampling_prob=rate,
        value_discretization_interval=1e-3,
        neighboring_relation=NeighboringRelation.REPLACE_ONE,
    )
    delta = 5e-7 if noise == "gaussian" else 1e-6
    training = step.self_compose(len(taken)).get_epsilon_for_delta(delta)
    assert 0.98 * (epsilon - rewriting) < training <= epsilon - rewriting
    assert adept.fit(PUBLIC).guarantee.model == "local"
