"""The multilingual model, its second opinion on English, and the training of its layers."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from safetensors.numpy import load_file

from corpus.errors import InputError
from pii.distil import multilingual as training
from pii.distil.__main__ import main
from pii.distil.sources import LabelledPiece
from pii.ner import model_choice, multilingual_encoder
from pii.ner.multilingual import load_multilingual_model, tag
from pii.ner.multilingual_encoder import load_encoder, marked_ids
from pii.ner.small import LABELS
from pii.ner.small_then_multilingual import find_with_both
from pii.ner.transformer import ModelReader, Reading
from tests.pii.kit import check_masks

pytestmark = pytest.mark.slow

PLAIN = "the machine stopped working again after they replaced the pump and they would not fix it "


@pytest.mark.parametrize(
    "case",
    [
        "RT @ ⟦kofi _ a⟧ : back @ home",
        "what a night #⟦PrayForKobe⟧ #⟦TeamJennifer⟧ #GameDay #TeamWork",
        "Die Verbindung mit ⟦Karlsruhe⟧ wurde leider eingestellt.",
        "My iPhone will not charge, and the Broken Screen form is down.",
        f"{PLAIN * 9}so ⟦oyelaran⟧ hung up {PLAIN * 9}in ⟦Narberth⟧",
    ],
)
def test_default_masks_names_and_leaves_words(default, case):
    check_masks(default, case)


class Listener:
    """Stands for the multilingual model, and notes what it is asked to read."""

    def __init__(self):
        self.heard = []

    def read(self, text, pick):
        tokens = load_encoder().tokenizer.encode(text, add_special_tokens=False).offsets
        self.heard += [text[slice(*tokens[index])] for index in pick(text, tokens)]
        return []


@pytest.mark.parametrize(("word", "settled", "is_read"), [
    ("Zorvex", False, True), ("Zorvex", True, False), ("pump", False, False),
])  # fmt: skip
def test_only_the_words_around_a_doubt_are_read_again(word, settled, is_read):
    small, _, _ = model_choice.open_readers(None, None, strict=False, fast=True)
    text, listener = f"{PLAIN}my {word} broke {PLAIN}", Listener()
    list(find_with_both(small, listener, text, bytes([settled]) * len(text), b"", strict=False))
    assert (word in "".join(listener.heard)) == is_read
    assert len(listener.heard) < 20


def test_a_doubt_is_not_read_again_where_no_answer_would_mask_it():
    text = "the pump broke"

    def heard(probability):
        small = SimpleNamespace(read=lambda *_: [Reading(4, 8, "NAME", probability, 0.0, True)])
        listener = Listener()
        list(find_with_both(small, listener, text, bytes(len(text)), b"", strict=False))
        return listener.heard

    assert (heard(0.05), heard(0.3)) == ([], ["pump"])


def test_a_marker_in_a_record_is_text_like_any_other():
    text = "a </s> <pad> b"
    encoding = load_encoder().tokenizer.encode(text)
    assert [marked // 16 < 3 for marked in marked_ids(text, encoding)].count(True) == 2


def test_a_word_keeps_its_reading_past_the_first_window():
    reader = ModelReader(load_multilingual_model(), ["NAME"])
    text = "la fattura non è arrivata. " * 22 + "ho parlato con gennaro scognamiglio ieri"
    names = [text[w.start : w.end] for w in reader.read(text) if w.probability > 0.5]
    assert names == ["gennaro", "scognamiglio"]


def test_default_stops_with_the_remedy_if_the_model_cannot_be_had(redact, tmp_path, monkeypatch):
    def refuse(name):
        raise InputError(f"The model {name} could not be downloaded (offline). Check the name.")

    monkeypatch.setattr(multilingual_encoder, "cache_dir", lambda name: tmp_path)
    monkeypatch.setattr(multilingual_encoder, "fetch_model", refuse)
    monkeypatch.setattr(
        "pii.ner.model_choice.multilingual_reader", lambda types: load_encoder.__wrapped__()
    )
    status, said = redact("text\nask Tamsin Okoro\n", "--preset", "default", "-o", "out.csv")
    assert (status, Path("out.csv").exists()) == (2, False)
    assert "(offline)" in said and "--preset fast" in said


def test_chat_teaches_only_the_names_that_were_put_in(tmp_path):
    (tmp_path / "ner").mkdir()
    for name, text in [("self_disclosure", "she left"), ("carrier_dialogue", "ask Tamsin Okoro")]:
        (tmp_path / f"ner/{name}.jsonl").write_text(f'{{"text": "{text}"}}\n')
    [(name, rest)] = training.draw("chat", tmp_path)
    assert (name.type, rest.type, rest.text.lower()) == ("NAME", "", " left")


def test_the_layers_learn_from_each_source_that_is_not_left_out(tmp_path, monkeypatch):
    def draw(source, data):
        kind = {"wnut17": "NAME", "tab": "LOCATION"}[source]
        return [[LabelledPiece("ask "), LabelledPiece("Ada", kind), LabelledPiece(" now")]] * 6

    monkeypatch.setattr(training, "draw", draw)
    monkeypatch.setattr(training, "SOURCES", ("wnut17", "tab"))
    monkeypatch.setattr(training, "_PASSES", 12)
    vectors, _ = training.encode([LabelledPiece("ask Ada now")], None)
    out = tmp_path / "layers.safetensors"
    for without, label in (("tab", "B-PER"), ("wnut17", "B-LOC")):
        options = ["-o", str(out), "--work", str(tmp_path), "--without", without]
        main(["multilingual", str(tmp_path), *options], standalone_mode=False)
        found = tag(vectors.astype(np.float32), load_file(out)).argmax(axis=1)
        assert [LABELS[index] for index in found[1:-1]] == ["O", label, "O"]
