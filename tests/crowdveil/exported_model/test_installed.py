"""An exported model, with a tiny encoder, installed where there is no crowdveil."""

import json
import re
import subprocess
import sys
import zipfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from hatchling.builders.wheel import WheelBuilder

import crowdveil
from corpus import Encoder
from corpus.errors import InputError
from corpus.models.encoder_with_cache import MULTILINGUAL_ENCODER
from crowdveil.exported_model import encoder_to_onnx
from crowdveil.exported_model.encoder_to_onnx import convert_encoder
from crowdveil.exported_model.runtime.onnx_encoder import OnnxEncoder
from tests.bank import FILLERS, TOPICS, finish

pytestmark = pytest.mark.slow

PROGRAM = """
import json, sys
sys.path.insert(0, sys.argv[1])
import teams_model
texts = json.load(sys.stdin)
exact, quick = teams_model.load(exact=True).answers(texts), teams_model.load().predict(texts)
print(json.dumps([[a.label, a.confidence, a.source, label] for a, label in zip(exact, quick)]))
"""


@pytest.fixture
def tiny(tmp_path):
    """A BERT with random weights. Its window is shorter than many records, and it has a prefix."""
    import torch
    import transformers

    (folder := tmp_path / "e5-small-tiny").mkdir()
    words = sorted(set(" ".join([*FILLERS, *map(" ".join, TOPICS.values()), "query :"]).split()))
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    (folder / "vocab.txt").write_text("\n".join(words))
    sizes = {"hidden_size": 32, "intermediate_size": 16, "max_position_embeddings": 12}
    config = transformers.BertConfig(
        vocab_size=len(words), num_hidden_layers=1, num_attention_heads=2, **sizes
    )
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    return folder


def install(model, site):
    """The model's wheel, and the three libraries that it asks for."""
    (wheel,) = WheelBuilder(str(model)).build(directory=str(site), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(site)
    (metadata,) = site.glob("*.dist-info/METADATA")
    needs = re.findall(r"Requires-Dist: (\w+)", metadata.read_text())
    assert needs == ["numpy", "onnxruntime", "tokenizers"]
    for name in needs:
        home = Path(find_spec(name).origin).parent
        for part in filter(Path.exists, (home, home.with_suffix(".libs"))):
            (site / part.name).symlink_to(part)


def test_an_installed_model_gives_the_jobs_answers(bank, tiny, tmp_path, monkeypatch):
    monkeypatch.setattr("crowdveil.stage_context.Encoder", Encoder)
    monkeypatch.setattr("crowdveil.api.export.convert_encoder", convert_encoder)
    finish(bank.set(labels={"encoder": str(tiny)}))
    job = crowdveil.Project.open(bank.file)
    install(model := job.export(tmp_path / "teams"), tmp_path / "site")
    texts = [text for _, text, _ in bank.records]
    done = subprocess.run(
        [sys.executable, "-I", "-S", "-c", PROGRAM, tmp_path / "site"],
        input=json.dumps(texts),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    for found, row in zip(json.loads(done.stdout), bank.labels(), strict=True):
        confidence = pytest.approx(float(row["confidence"]), abs=2e-4) if row["label"] else None
        assert found == [row["label"], confidence, row["source"], row["label"]]

    # An encoder from a folder may be private, so a shareable model has to be given one.
    shared = job.export(tmp_path / "shared", shareable=True)
    assert not (shared / "encoder").exists()
    found = crowdveil.load_model(shared, encoder=model / "encoder").predict(["send a new card"])
    assert list(found["label"]) == ["cards"]

    (model / "encoder" / "weights.data").write_bytes(b"")
    with pytest.raises(InputError, match="not a whole model"):
        crowdveil.load_model(model).predict(texts)


def test_an_encoder_whose_vectors_would_change_is_refused(tiny, tmp_path, monkeypatch):
    encoder, windows = Encoder(tiny), encoder_to_onnx._windows
    monkeypatch.setattr(encoder_to_onnx, "_windows", lambda model: windows(model) | {"size": 9})
    with pytest.raises(InputError, match="does not convert"):
        convert_encoder(encoder, tmp_path / "out")


def test_the_multilingual_encoder_converts_though_its_attention_has_a_window(tmp_path):
    encoder, texts = Encoder(MULTILINGUAL_ENCODER), ["Wecker stellen", "Wie wird das Wetter? " * 40]
    convert_encoder(encoder, tmp_path / "out")
    exact = OnnxEncoder(tmp_path / "out")
    np.testing.assert_allclose(exact.encode(texts), encoder.encode(texts), atol=1e-4)
    assert (exact.rough().encode(texts) * exact.encode(texts)).sum(axis=1).min() > 0.98


def test_a_rough_vector_is_near_the_exact_one_and_ignores_its_batch(tiny, tmp_path):
    convert_encoder(Encoder(tiny), tmp_path / "out")
    exact, texts = OnnxEncoder(tmp_path / "out"), [words[0] for words in TOPICS.values()]
    rough = exact.rough()
    errors = np.linalg.norm(rough.encode(texts) - exact.encode(texts), axis=1)
    assert 1e-6 < errors.min() <= errors.max() < 0.02
    alone = np.vstack([rough.encode([text]) for text in texts])
    np.testing.assert_allclose(rough.encode(texts), alone, atol=1e-6)


def test_an_encoder_that_is_converted_on_a_gpu_gives_its_vectors_on_a_cpu(tiny, tmp_path):
    encoder, texts = Encoder(tiny), [*FILLERS, " ".join(FILLERS)]
    if encoder.model.device != "cuda":
        pytest.skip("needs a GPU")
    convert_encoder(encoder, tmp_path / "out")
    found = OnnxEncoder(tmp_path / "out").encode(texts)
    np.testing.assert_allclose(found, encoder.encode(texts), atol=1e-5)
