"""The small model that ships, and the command that trains it."""

import json
import random
import subprocess
import sys

import pytest

from pii.distil import sources, training
from pii.distil.__main__ import main
from pii.distil.sources import LabelledPiece
from pii.ner.small import FOLDER, LABELS, SHAPES, load_small_model
from pii.ner.transformer import ModelReader

pytestmark = pytest.mark.slow


def test_it_weighs_under_25_megabytes():
    assert sum(path.stat().st_size for path in FOLDER.iterdir()) < 25e6


def test_fast_needs_neither_pytorch_nor_a_download(tmp_path):
    (tmp_path / "in.csv").write_text("text\nYour agent Destiny hung up.\n")
    script = """
import sys, flows.cli
try:
    files = [sys.argv[1] + "/in.csv", "-o", sys.argv[1] + "/out.csv"]
    flows.cli.main(["redact", "--preset", "fast", *files])
finally:
    print("Imported:", {"torch", "transformers", "huggingface_hub", "prefect"} & set(sys.modules))
"""
    done = subprocess.run([sys.executable, "-c", script, tmp_path], capture_output=True, text=True)
    assert "Imported: set()" in done.stdout, done.stderr
    assert "Your agent <NAME> hung up." in (tmp_path / "out.csv").read_text()


def test_only_the_first_token_of_a_word_has_a_target():
    tokenizer = load_small_model().tokenizer
    sample = [
        LabelledPiece("ask "),
        LabelledPiece("Ada Okoro", "NAME", 0.75),
        LabelledPiece("\nNOW"),
    ]
    [(ids, targets)] = training.encode(tokenizer, sample)
    tokens = [tokenizer.id_to_token(shaped // SHAPES) for shaped in ids]
    assert tokens == ["[CLS]", "ask", "ada", "ok", "##oro", "now", "[SEP]"]
    assert [shaped % SHAPES for shaped in ids] == [0, 4, 1, 1, 0, 6, 0]
    assert [{LABELS[i]: p for i, p in enumerate(row) if p} for row in targets] == [
        *({}, {"O": 1}, {"O": 0.25, "B-PER": 0.75}, {"O": 0.25, "I-PER": 0.75}, {}, {"O": 1}, {})
    ]


def test_training_stops_and_goes_on_to_a_model_that_has_learnt(tmp_path, monkeypatch):
    rng = random.Random(0)
    names = [rng.choice(["Ada", "Tamsin", "Omar", "Wei"]) for _ in range(300)]
    rows = [
        {"text": f"{name} is late", "spans": [{"start": 0, "end": len(name), "type": "person"}]}
        for name in names
    ]
    (tmp_path / "posts.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    monkeypatch.setattr(sources, "_LABELLED", ("posts.jsonl",))
    monkeypatch.setattr(sources, "_UNLABELLED", {})
    for name, value in (("_SENTENCES", 20), ("_DOCUMENTS", 4), ("_BATCH_TOKENS", 128)):
        monkeypatch.setattr(training, name, value)
    out = tmp_path / "model"
    arguments = ["small", str(tmp_path), "-o", str(out), "--work", str(tmp_path), "--passes", "1"]
    for more, status in ((["--minutes", "0"], 3), ([], 0)):
        with pytest.raises(SystemExit) as stop:
            main([*arguments, *more])
        assert (stop.value.code, out.exists()) == (status, status == 0)
    words = ModelReader(load_small_model(out), ["NAME"]).read("Ingrid is late")
    assert [word.probability > 0.5 for word in words] == [True, False, False]
