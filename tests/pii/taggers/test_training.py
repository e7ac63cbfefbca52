import json
import random
import shutil
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from safetensors.torch import load_file, save_file

from corpus.errors import InputError
from pii import Redactor
from pii.spans import Span
from pii.taggers import Settings, load_tagger, score, train_tagger, training
from pii.taggers.examples import Example
from pii.taggers.networks.base import BothWays
from pii.taggers.networks.heads import class_weights
from pii.taggers.networks.vectors import read_vectors
from pii.taggers.networks.words import information_content, word_shape

pytestmark = pytest.mark.slow

FORMAT_1 = Path(__file__).with_name("format_1")
QUICK = {"epochs": 7, "learning_rate": 0.02, "window": 32}
SMALL = QUICK | {"hidden": 32}
CPS = SMALL | {"model": "cps-lstm", "epochs": 12}
TUNED = QUICK | {"model": "transformer", "learning_rate": 0.01, "epochs": 12}
ODD_TEXTS = ["", " \n", "\u200b", "\0\ud800", "🌧", "x" * 300, "ants ants"]


def f1(tagger, examples):
    return score(examples, map(tagger.predict, (example.text for example in examples))).spans.f1


@pytest.mark.parametrize(
    ("options", "encoder"),
    [
        (SMALL | {"features": ("shape", "chars", "ic")}, None),
        (SMALL | {"embeddings": "bert"}, "bert"),
        (SMALL | {"model": "lstm"}, None),
        (SMALL | {"model": "gru", "features": ()}, None),
        (CPS, None),
        (CPS | {"fusion": "average"}, None),
        (CPS | {"fusion": "none"}, None),
        (TUNED, "bert"),
        (TUNED, "electra"),
        (TUNED, "xlnet"),
    ],
)
def test_each_model_learns_and_survives_saving(options, encoder, animals, make_encoder, tmp_path):
    folder = encoder and make_encoder(encoder)
    tagger = train_tagger(animals.train, Settings(encoder=folder, **options), validation=[])
    tagger.save(tmp_path / "tagger")
    if folder:
        shutil.rmtree(folder)
    loaded = load_tagger(tmp_path / "tagger")
    assert f1(loaded, animals.test) >= 0.9
    assert {path.suffix for path in tmp_path.rglob("*.*")} == {".json", ".safetensors"}
    long = " ".join(example.text for example in animals.test)
    for text in [*ODD_TEXTS, long]:
        assert loaded.predict(text) == tagger.predict(text)
    # Windows cover every unit once, so that no part of a long text goes unread.
    [cut] = loaded._labeller.cut([long])
    kept = [at for p in cut.pieces for at in range(p.window.keep_start, p.window.keep_end)]
    assert len(cut.pieces) > 3
    assert kept == list(range(len(cut.units)))


@pytest.mark.parametrize("model", ["bilstm-crf", "cps-lstm"])
def test_spans_are_whole_across_the_cuts_of_a_long_text(model):
    def example(seed, count):
        words = random.Random(seed).choices(["so", "then", "77 88 99"], k=count)
        text = " and ".join(words)
        starts = [at for at in range(len(text)) if text.startswith("77", at)]
        return Example(text, tuple(Span(start, start + 8, "ID") for start in starts))

    examples = [example(seed, 4) for seed in range(40)]
    tagger = train_tagger(examples, Settings(model=model, **SMALL), validation=[])
    assert f1(tagger, [example(99, 200)]) == 1


def test_static_vectors_carry_what_was_learnt_to_words_never_trained_on(tmp_path):
    path = tmp_path / "vectors.txt"
    lines = [f"name{n} 1 0\nthing{n} 0 1\n" for n in range(30)]
    path.write_text("61 2\nsee -1 -1\n" + "".join(lines))
    examples = [Example(f"see name{n}", (Span(4, 9, "NAME"),)) for n in range(20)]
    examples += [Example(f"see thing{n}") for n in range(20)]
    settings = Settings(embeddings="static", vectors=str(path), features=(), **SMALL)
    train_tagger(examples, settings, validation=[]).save(tmp_path / "tagger")
    path.write_text("a 1 2\nb 1\n")
    tagger = load_tagger(tmp_path / "tagger")
    assert [len(tagger.predict(f"see {word}25")) for word in ("name", "thing")] == [1, 0]
    with pytest.raises(InputError, match="row 2: expected a word and as many numbers"):
        read_vectors(path)


@pytest.mark.parametrize(
    ("feature", "marked", "unmarked"),
    [
        ("shape", "Ab Cd Ef Gh Ij Kl Mn", "op qr st uv wx yz za"),
        ("chars", "zab zba zac zca zbc zcb zcc", "aab aba aac aca abc acb acc"),
        ("ic", "qzxv wqzk xjqv zzqk vvqx kqzj jxzq", "time year way day man life world"),
        ("pos", "on in at under with from into", "the a an every some each no"),
    ],
)
def test_each_feature_tells_apart_words_that_nothing_else_does(feature, marked, unmarked):
    if feature == "pos":
        pytest.importorskip("en_core_web_sm")
    yes = [Example(f"see {w} fog", (Span(4, 4 + len(w), "X"),)) for w in marked.split()]
    no = [Example(f"see {w} fog") for w in unmarked.split()]
    test = [yes.pop(), no.pop()]
    options = SMALL | {"epochs": 25}
    assert f1(train_tagger(yes + no, Settings(features=(feature,), **options)), test) == 1
    without = train_tagger(yes + no, Settings(features=(), **options | {"epochs": 1}))
    assert len({len(without.predict(example.text)) for example in test}) == 1


def test_features():
    assert word_shape("Okonkwo1984!") == "Xxxxxdddd!"
    assert 0 < information_content("doctor") < information_content("surgeon") < 1
    assert (information_content("xq7zzk"), information_content("!")) == (1, 0)


def test_the_recurrent_layer_equals_pytorch_on_packed_sequences():
    ours, theirs = BothWays(3, 4), torch.nn.LSTM(3, 4, batch_first=True, bidirectional=True)
    back = {f"{name}_reverse": weight for name, weight in ours.back.state_dict().items()}
    theirs.load_state_dict(ours.ahead.state_dict() | back)
    values, lengths = torch.randn(2, 5, 3), torch.tensor([5, 2])
    packed = torch.nn.utils.rnn.pack_padded_sequence(values, lengths, batch_first=True)
    expected = torch.nn.utils.rnn.pad_packed_sequence(theirs(packed)[0], batch_first=True)[0]
    real = torch.arange(5) < lengths[:, None]
    torch.testing.assert_close(ours(values, lengths)[real], expected[real])


def test_class_weights_make_a_rare_tag_win_a_doubtful_word():
    assert class_weights(torch.tensor([100, 4]), "sqrt").tolist() == [1, 5]
    examples = [Example("so it is x", (Span(9, 10, "X"),) * (n < 4)) for n in range(16)]
    found = [
        train_tagger(examples, Settings(model="lstm", class_weights=kind, **SMALL | {"epochs": 25}))
        for kind in ("none", "inverse")
    ]
    assert [len(tagger.predict("so it is x")) for tagger in found] == [0, 1]


def test_training_stops_early_and_keeps_its_best_epoch(animals, monkeypatch):
    script, found_by_epoch = [0, 0, 0, 0.2, 0.9, 0.5, 0.6, 1.0], []

    def scripted(examples, found):
        found_by_epoch.append(found)
        return SimpleNamespace(spans=SimpleNamespace(f1=script[len(found_by_epoch) - 1]))

    monkeypatch.setattr(training, "score", scripted)
    settings = Settings(**SMALL | {"epochs": 8, "patience": 2})
    tagger = train_tagger(animals.train, settings, validation=animals.test)
    assert list(tagger.history) == script[:7]
    found = tagger.predict_many(example.text for example in animals.test)
    assert found == found_by_epoch[4] != found_by_epoch[6]


def test_training_that_cannot_succeed_gives_no_tagger(animals):
    with pytest.raises(InputError, match="Training diverged"):
        train_tagger(animals.train, Settings(**SMALL | {"learning_rate": 1e30}))
    with pytest.raises(InputError, match="nothing to learn"):
        train_tagger([Example("no spans")])


def test_held_out_texts_are_not_trained_on_and_no_type_is_lost():
    examples = [Example(f"text {n}", (Span(0, 4, f"T{min(n, 30)}"),)) for n in range(100)] * 2
    kept, held = training.hold_out(examples, random.Random(0))
    assert held
    assert not {e.text for e in kept} & {e.text for e in held}
    assert len({e.spans[0].type for e in kept}) == 31


def test_a_seed_repeats_training_and_leaves_the_callers_randomness_alone(animals):
    state = torch.get_rng_state()
    runs = [
        train_tagger(animals.train, Settings(seed=s, **SMALL | {"epochs": 3})) for s in (1, 1, 2)
    ]
    first, again, other = (tagger.predict("my name is ant bee okay") for tagger in runs)
    assert first == again != other
    assert torch.equal(state, torch.get_rng_state())


def test_frozen_layers_stay_as_they_were(animals, make_encoder, tmp_path):
    folder = make_encoder("bert")
    settings = Settings(encoder=folder, freeze=1, **TUNED | {"epochs": 1})
    train_tagger(animals.train, settings).save(tmp_path / "tagger")
    before = load_file(Path(folder, "model.safetensors"))
    after = load_file(tmp_path / "tagger" / "encoder" / "model.safetensors")
    changed = {name[:15] for name in before if not torch.equal(before[name], after[name])}
    assert changed == {"encoder.layer.1"}
    with pytest.raises(InputError, match="has 2 layers to freeze; got 3"):
        train_tagger(animals.train, replace(settings, freeze=3))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "bilstm_crf"}, "Did you mean bilstm-crf"),
        ({"fusion": "average"}, "bilstm-crf model has no setting fusion"),
        ({"features": ("shapes",)}, "Did you mean shape"),
        ({"epochs": 0}, "epochs is a whole number from 1; got 0"),
        ({"learning_rate": float("nan")}, "must be above 0"),
        ({"embeddings": "static"}, "vectors file go together"),
        ({"encoder": "some/model"}, "Only the transformer model and bert"),
    ],
)
def test_settings_that_would_do_nothing_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        Settings(**options)


def test_a_folder_of_format_1_still_opens_and_joins_a_preset():
    """Never regenerate this folder: it stands for the taggers that users have trained."""
    redactor = Redactor("off", taggers=[FORMAT_1], patterns={"ID": r"\d+"})
    [result] = redactor.redact(["my name is ant bee okay 42"])
    assert result.text == "my name is <NAME> okay <ID>"
    assert load_tagger(FORMAT_1) is load_tagger(FORMAT_1)


def raise_format(folder):
    manifest = json.loads((folder / "tagger.json").read_text())
    (folder / "tagger.json").write_text(json.dumps(manifest | {"format": 2}))


def change_weights(change, name="weights.safetensors"):
    def corrupt(folder):
        weights = {k: v.clone() for k, v in load_file(folder / name).items()}
        change(weights)
        save_file(weights, folder / name)

    return corrupt


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (raise_format, "has format 2, and this crowdveil reads up to format 1"),
        (lambda folder: (folder / "tagger.json").unlink(), "has no readable tagger.json"),
        (lambda folder: (folder / "tagger.json").write_text("[]"), "damaged"),
        (lambda folder: (folder / "weights.safetensors").write_text("cut"), "damaged"),
        (change_weights(lambda weights: weights.popitem()), "damaged"),
        (change_weights(lambda weights: weights["head.emit.bias"].fill_(torch.nan)), "damaged"),
    ],
)
def test_a_tagger_that_cannot_be_trusted_stops_the_job(tmp_path, corrupt, message):
    corrupt(folder := shutil.copytree(FORMAT_1, tmp_path / "tagger"))
    with pytest.raises(InputError, match=message):
        load_tagger(folder)


def lose_vocabulary(folder):
    (folder / "tokenizer.json").unlink()
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "BertTokenizer"}')


LAYER = "encoder.layer.0.output.dense.weight"


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (change_weights(lambda weights: weights.pop(LAYER), "model.safetensors"), "missing"),
        (change_weights(lambda w: w[LAYER].fill_(torch.nan), "model.safetensors"), "damaged"),
        (lose_vocabulary, "its vocabulary"),
    ],
)
def test_so_does_a_damaged_encoder(animals, make_encoder, tmp_path, corrupt, message):
    settings = Settings(encoder=make_encoder("bert"), **TUNED | {"epochs": 1})
    train_tagger(animals.test, settings).save(tmp_path / "tagger")
    corrupt(tmp_path / "tagger" / "encoder")
    with pytest.raises(InputError, match=message):
        load_tagger(tmp_path / "tagger")


def test_saving_is_private_whole_and_never_replaces_anything(tmp_path, monkeypatch):
    tagger = load_tagger(FORMAT_1)
    tagger.save(tmp_path / "first")
    assert (tmp_path / "first").stat().st_mode & 0o077 == 0
    with pytest.raises(InputError, match="exists already"):
        tagger.save(tmp_path / "first")

    def full_disk(path, text):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("pii.taggers.tagger.write_text", full_disk)
    with pytest.raises(OSError, match="No space"):
        tagger.save(tmp_path / "second")
    assert [path.name for path in tmp_path.iterdir()] == ["first"]
