"""The converted encoder in crowdveil's cache."""

from types import SimpleNamespace

import pytest

from corpus.errors import InputError
from pii.ner import multilingual_encoder as encoder


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Loads an encoder whose files are a few bytes, and gives its graph's."""
    (tmp_path / "tokenizer.json").write_text("tokens")
    monkeypatch.setattr(encoder, "cache_dir", lambda name: tmp_path)
    monkeypatch.setattr(encoder, "fetch_model", lambda name: tmp_path)
    monkeypatch.setattr(encoder, "_convert", lambda folder, graph: graph.write_bytes(b"weights"))
    monkeypatch.setattr(encoder, "Tokenizer", SimpleNamespace(from_file=str))
    monkeypatch.setattr(encoder, "onnx_forward", lambda graph: graph.read_bytes())
    return lambda: encoder.load_encoder.__wrapped__().forward


@pytest.mark.parametrize("suffix", ["onnx", "json", "crc32"])
def test_a_damaged_file_stops_with_a_remedy_that_works(load, tmp_path, suffix):
    assert load() == b"weights"
    [path] = tmp_path.glob(f"xlm-roberta-*.{suffix}")
    path.write_bytes(bytes(path.stat().st_size))
    with pytest.raises(InputError, match=r"is damaged.*delete those files"):
        load()
    path.unlink()
    assert not encoder.is_prepared()
    assert load() == b"weights"
