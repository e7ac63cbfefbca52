import copy
import json
import os
import shutil
import sqlite3
import stat
import string
import subprocess
import sys
import threading
from contextlib import closing
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

from corpus import Encoder
from corpus.errors import InputError
from corpus.models import encode_in_windows
from corpus.models.downloads import REVISIONS, fetch_model
from corpus.models.encode_in_windows import split_windows
from corpus.models.encoder_with_cache import DEFAULT_ENCODER, MULTILINGUAL_ENCODER
from corpus.models.load_transformer import best_device, load_pretrained, loading
from corpus.models.vector_cache import VectorCache

pytestmark = pytest.mark.slow

MEAN = {"pooling_mode": "mean"}
DENSE = {
    "in_features": 16,
    "out_features": 16,
    "bias": False,
    "activation_function": "torch.nn.modules.activation.Tanh",
}
TEXTS = ["a b c d e f g", "z", "", "q r s", "z"]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A BERT with random weights, whose words are letters and whose window is 16 tokens."""
    folder = tmp_path_factory.mktemp("tiny")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.ascii_lowercase]
    (folder / "vocab.txt").write_text("\n".join(words))
    sizes = {"hidden_size": 16, "intermediate_size": 16, "max_position_embeddings": 16}
    config = transformers.BertConfig(
        vocab_size=len(words), num_hidden_layers=1, num_attention_heads=2, **sizes
    )
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    return folder


def reference(folder, texts, pool=lambda states: states.mean(0)):
    """One text at a time, with no padding, straight from transformers."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModel.from_pretrained(folder)
    with torch.no_grad():
        pooled = [pool(model(**tokenizer(text, return_tensors="pt"))[0][0]) for text in texts]
    return torch.nn.functional.normalize(torch.stack(pooled)).numpy()


def with_modules(tiny, folder, **modules):
    shutil.copytree(tiny, folder)
    listed = [
        {"name": kind, "path": path, "type": f"sentence_transformers.models.{kind}"}
        for kind, path in {"Transformer": "", **{kind: kind for kind in modules}}.items()
    ]
    (folder / "modules.json").write_text(json.dumps(listed))
    for kind, config in modules.items():
        (folder / kind).mkdir()
        width = {"word_embedding_dimension": 16} if kind == "Pooling" else {}
        (folder / kind / "config.json").write_text(json.dumps(config | width))
    return folder


def test_mean_pooling_in_input_order(tiny):
    encoder = Encoder(tiny)
    for encode in (encoder.encode, encoder.encode_each):
        assert encode(TEXTS).dtype == np.float32
        np.testing.assert_allclose(encode(TEXTS), reference(tiny, TEXTS), atol=1e-5)
        assert encode([]).shape == (0, 16)


@pytest.mark.parametrize(
    ("config", "pool"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda s: s[0]),
        ({"pooling_mode_max_tokens": True}, lambda s: s.amax(0)),
        ({"pooling_mode": "lasttoken"}, lambda s: s[-1]),
        (
            {"pooling_mode": ["mean_sqrt_len_tokens", "cls"]},
            lambda s: torch.cat([s.sum(0) / len(s) ** 0.5, s[0]]),
        ),
        ({"pooling_mode_weightedmean_tokens": True}, lambda s: torch.arange(1.0, len(s) + 1) @ s),
    ],
)
def test_a_models_own_pooling(tiny, tmp_path, config, pool):
    folder = with_modules(tiny, tmp_path / "model", Pooling=config)
    expected = reference(tiny, TEXTS, pool)
    np.testing.assert_allclose(Encoder(folder).encode(TEXTS), expected, atol=1e-5)


@pytest.mark.parametrize("residual", [False, True])
def test_a_dense_layer_is_applied_with_its_residual(tiny, tmp_path, residual):
    dense = DENSE | {"use_residual": residual}
    folder = with_modules(tiny, tmp_path / "dense", Pooling=MEAN, Dense=dense)
    save_file({"linear.weight": 3 * torch.eye(16)}, folder / "Dense" / "model.safetensors")
    expected = reference(tiny, TEXTS, lambda s: (3 * s.mean(0)).tanh() + residual * s.mean(0))
    np.testing.assert_allclose(Encoder(folder).encode(TEXTS), expected, atol=1e-5)


def test_pickled_weights_are_never_read(tiny, tmp_path):
    folder = with_modules(tiny, tmp_path / "dense", Pooling=MEAN, Dense=DENSE)
    torch.save({"linear.weight": torch.eye(16)}, folder / "Dense" / "pytorch_model.bin")
    with pytest.raises(InputError, match="Dense module has no safetensors"):
        Encoder(folder).encode(TEXTS)
    folder = with_modules(tiny, tmp_path / "whole", Pooling=MEAN)
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    with pytest.raises(InputError, match="safetensors"):
        Encoder(folder).encode(TEXTS)


def test_a_models_own_code_is_never_run(tiny, tmp_path):
    folder = with_modules(tiny, tmp_path / "model", Pooling=MEAN)
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    listing = folder / "modules.json"
    own = listing.read_text().replace("sentence_transformers.models.Pooling", "own.Pooling")
    listing.write_text(own)
    with pytest.raises(InputError, match="not part of Sentence Transformers"):
        Encoder(folder).encode(TEXTS)
    assert not (tmp_path / "ran").exists()
    with pytest.raises(InputError, match="LSTM module is not supported"):
        Encoder(with_modules(tiny, tmp_path / "lstm", LSTM={})).encode(TEXTS)


def test_a_causal_model_that_names_no_pooling_gets_the_mean_too(tiny, tmp_path):
    sizes = {"hidden_size": 8, "intermediate_size": 8, "vocab_size": 31}
    config = transformers.LlamaConfig(**sizes, num_hidden_layers=1, num_attention_heads=1)
    transformers.LlamaForCausalLM(config).save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(tiny).save_pretrained(tmp_path)
    expected = reference(tmp_path, TEXTS)
    np.testing.assert_allclose(Encoder(tmp_path).encode(TEXTS), expected, atol=1e-5)


@pytest.mark.parametrize("family", ["Bart", "T5"])
def test_only_the_encoder_of_a_text_to_text_model_is_run(tiny, tmp_path, family):
    sizes = {"d_model": 16, "vocab_size": 31, "num_hidden_layers": 1, "decoder_layers": 1}
    config = getattr(transformers, f"{family}Config")(**sizes)
    model = getattr(transformers, f"{family}Model")(config).eval()
    model.save_pretrained(tmp_path)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny)
    tokenizer.save_pretrained(tmp_path)
    with torch.no_grad():
        mean = model.get_encoder()(torch.tensor([tokenizer.encode("a b")]))[0][0].mean(0)
    np.testing.assert_allclose(Encoder(tmp_path).encode(["a b"])[0], mean / mean.norm(), atol=1e-5)


def test_missing_weights_are_not_made_up(tiny, tmp_path):
    folder = shutil.copytree(tiny, tmp_path / "model")
    save_file({"other": torch.zeros(1)}, folder / "model.safetensors")
    with pytest.raises(InputError, match="weights are missing"):
        Encoder(folder).encode(TEXTS)


def test_a_long_text_is_read_whole_with_the_prefix_in_every_window(tiny):
    halves = ["a b c d e f g h i j", "k l m n o p q r s t"]
    expected = reference(tiny, ["x y " + half for half in halves]).sum(0)
    (found,) = Encoder(tiny, prefix="x y ").encode([" ".join(halves)])
    np.testing.assert_allclose(found, expected / np.linalg.norm(expected), atol=1e-5)


@pytest.mark.parametrize(
    ("config", "prefix"),
    [
        ({"prompts": {"query": "x ", "own": "y "}, "default_prompt_name": "own"}, "y "),
        ({"prompts": {"query": "x ", "Classification": "z "}}, "z "),
        ({"prompts": {"query": "x ", "document": "y "}, "default_prompt_name": None}, "x "),
        ({"prompts": {"query": "", "document": ""}}, ""),
    ],
)
def test_a_models_own_prompt_is_used(tiny, tmp_path, config, prefix):
    folder = with_modules(tiny, tmp_path / "model", Pooling=MEAN)
    (folder / "config_sentence_transformers.json").write_text(json.dumps(config))
    expected = reference(tiny, [prefix + text for text in TEXTS])
    np.testing.assert_allclose(Encoder(folder).encode(TEXTS), expected, atol=1e-5)
    assert np.allclose(Encoder(folder, prefix="").encode(TEXTS), reference(tiny, TEXTS), atol=1e-5)


def test_a_prompt_that_the_model_does_not_pool(tiny, tmp_path):
    pooling = {"pooling_mode": "mean", "include_prompt": False}
    folder = with_modules(tiny, tmp_path / "model", Pooling=pooling)
    expected = reference(tiny, ["x y " + text for text in TEXTS], lambda s: s[3:].mean(0))
    np.testing.assert_allclose(Encoder(folder, prefix="x y ").encode(TEXTS), expected, atol=1e-5)


def test_a_causal_model_is_loaded_and_one_without_its_head_refused(tiny, tmp_path):
    sizes = {"n_embd": 8, "n_layer": 1, "n_head": 1, "n_positions": 8, "vocab_size": 31}
    config = transformers.GPT2Config(**sizes, bos_token_id=0, eos_token_id=0)
    transformers.GPT2LMHeadModel(config).half().save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(tiny).save_pretrained(tmp_path)
    tokenizer, model = load_pretrained(tmp_path, "causal")
    logits = model(tokenizer("a b", return_tensors="pt").input_ids).logits
    assert (logits.shape, logits.dtype, model.training) == ((1, 4, 31), torch.float32, False)
    with pytest.raises(InputError, match=r"masked language model .some of its weights"):
        load_pretrained(tiny, "masked")


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs oneDNN")
def test_onednn_gives_the_same_vectors_and_each_from_its_own_text_alone(tiny, monkeypatch):
    monkeypatch.setattr("corpus.models.encode_in_windows.best_device", lambda: "cpu")
    monkeypatch.setattr("torch.backends.cpu.get_cpu_capability", lambda: "AVX2")
    expected = Encoder(tiny).encode(TEXTS)
    monkeypatch.setattr("torch.backends.cpu.get_cpu_capability", lambda: "AVX512")
    encoder = Encoder(tiny)
    with torch.profiler.profile() as calls:
        found = encoder.encode_each(TEXTS)
    assert "mkldnn::_linear_pointwise" in {call.name for call in calls.events()}
    assert np.allclose(found, expected, atol=1e-5)
    assert np.allclose(encoder.encode(TEXTS), expected, atol=1e-5)
    assert np.array_equal(Encoder(tiny).encode_each(["x y", TEXTS[0]])[1], found[0])


def test_an_encoder_that_has_been_used_can_be_copied(tiny):
    encoder = Encoder(tiny)
    vectors = encoder.encode_each(["one", "two three"])
    assert np.array_equal(copy.deepcopy(encoder).encode_each(["one", "two three"]), vectors)


def test_windows_lose_no_token():
    for length in range(40):
        body = list(range(length))
        windows = split_windows([-1, -2, *body, -3], head=2, tail=1, size=8)
        assert [token for window in windows for token in window[2:-1]] == body
        assert all(len(w) <= 8 and (w[:2], w[-1]) == ([-1, -2], -3) for w in windows)


def test_broken_characters_do_not_crash(tiny):
    first, second = Encoder(tiny).encode_each(["a\0b \ud800", "a b"])
    np.testing.assert_array_equal(first, second)


def test_the_default_model_has_its_prefix_and_encodes_each_alone(tmp_path):
    encoder = Encoder(cache=tmp_path)
    texts = ["How much is a ticket?", "What is the fare?", "Play some jazz, and make it loud"]
    expected = reference(fetch_model(encoder.name), ["query: " + text for text in texts])
    np.testing.assert_allclose(encoder.encode(texts), expected, atol=1e-5)
    together = encoder.encode_each(texts)
    for text, vector in zip(texts, together, strict=True):
        encoder.forget([text])
        np.testing.assert_array_equal(encoder.encode_each([text])[0], vector)


def test_a_cached_call_imports_no_torch_and_encode_each_takes_no_batched_vector(tiny, tmp_path):
    vectors = Encoder(tiny, cache=tmp_path).encode(TEXTS)
    code = (
        "import sys; sys.modules['torch'] = None; from corpus import Encoder\n"
        f"encoder = Encoder({str(tiny)!r}, cache={str(tmp_path)!r})\n"
        f"print(encoder.encode({TEXTS}).tobytes().hex()); encoder.encode_each({TEXTS})"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout.strip() == vectors.tobytes().hex()
    assert "import of torch halted" in done.stderr


def note_encoded(encoder, monkeypatch):
    made, embed = [], encoder.model.embed
    monkeypatch.setattr(
        encoder.model, "embed", lambda chunk, advance: made.extend(chunk) or embed(chunk, advance)
    )
    return made


@pytest.mark.parametrize("method", ["encode", "encode_each"])
def test_the_bar_moves_with_each_batch_and_not_only_each_chunk(tiny, method, monkeypatch, capsys):
    monkeypatch.setattr("corpus.progress.LOG_SECONDS", 0)
    monkeypatch.setattr("corpus.progress.LOG_SHARE", 0)
    monkeypatch.setitem(encode_in_windows._BATCH_TOKENS, best_device(), 1)
    getattr(Encoder(tiny), method)(["a b", "b c", "c d", "d a"])
    shown = capsys.readouterr().err
    assert all(f"Encoding: {share}%" in shown for share in (25, 50, 75, 100))


def test_vectors_made_under_a_scope_stay_in_it(tiny, tmp_path, monkeypatch):
    encoder = Encoder(tiny, cache=tmp_path)
    encoder.encode(["a"])
    encoder.encode(["b"], scope="private")
    made = note_encoded(encoder, monkeypatch)
    encoder.encode(["a", "b"], scope="private")
    assert made == []
    encoder.encode(["a", "b"])
    assert made == ["b"]


def test_only_the_private_scope_reuses_the_vectors_of_the_others(tiny, tmp_path, monkeypatch):
    encoder = Encoder(tiny, cache=tmp_path)
    encoder.encode_each(["a"])
    encoder.encode(["b"], scope="release")
    Encoder(tiny, cache=tmp_path, prefix="d ").encode(["c"])
    made = note_encoded(encoder, monkeypatch)
    encoder.encode(["a", "b", "c"], scope="private")
    assert made == ["c"]
    encoder.encode(["a", "b", "c"], scope="another")
    assert made == ["c", "a", "b", "c"]


def test_encoding_ahead_stops_on_time_and_nothing_is_encoded_twice(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr("corpus.models.encoder_with_cache._CHUNK", 1)
    encoder, texts = Encoder(tiny, cache=tmp_path), ["a", "b", "c"]
    made = note_encoded(encoder, monkeypatch)
    assert not encoder.encode_ahead(texts, scope="private", seconds=0)
    assert made == ["a"]
    (stop := threading.Event()).set()
    assert not encoder.encode_ahead(texts, scope="private", seconds=600, stop=stop)
    assert made == ["a", "b"]
    assert encoder.encode_ahead(texts, scope="private", seconds=600)
    encoder.encode(texts, scope="private")
    assert made == texts


def test_the_cache_is_private_holds_no_text_and_forgets(tiny, tmp_path):
    folder, text = tmp_path / "vectors", "z o r v e x"
    encoder = Encoder(tiny, cache=folder)
    gone, kept = encoder.encode([text, "a"])
    alone = encoder.encode_each([text])
    (path,) = folder.iterdir()
    assert [stat.S_IMODE(each.stat().st_mode) for each in (folder, path)] == [0o700, 0o600]
    assert text.encode() not in path.read_bytes()
    assert gone.tobytes() in path.read_bytes()
    Encoder("a/model-that-is-never-loaded", cache=folder).forget([text])
    assert [v.tobytes() in path.read_bytes() for v in (gone, alone, kept)] == [False, False, True]


def test_a_changed_model_or_prefix_gets_no_stale_vector(tiny, tmp_path):
    folder = with_modules(tiny, tmp_path / "model", Pooling=MEAN)
    before = Encoder(folder, cache=tmp_path).encode(["a b"])
    assert not np.allclose(Encoder(folder, cache=tmp_path, prefix="x ").encode(["a b"]), before)
    config = folder / "Pooling" / "config.json"
    config.write_text(config.read_text().replace("mean", "max"))
    assert not np.allclose(Encoder(folder, cache=tmp_path).encode(["a b"]), before)


def test_processes_share_a_cache(tmp_path):
    code = (
        "import sys, numpy; from corpus.models.vector_cache import VectorCache\n"
        "cache = VectorCache(sys.argv[1])\n"
        "for i in range(20): cache.put('s', {sys.argv[2] + str(i): numpy.ones(2)})"
    )
    writers = [subprocess.Popen([sys.executable, "-c", code, tmp_path, name]) for name in "aab"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert len(VectorCache(tmp_path).get("s", [f"{n}{i}" for n in "ab" for i in range(20)])) == 40


def test_a_newer_or_damaged_cache_is_refused_by_name(tmp_path):
    cache = VectorCache(tmp_path)
    with closing(sqlite3.connect(cache.path)) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(InputError, match="of format 2"):
        cache.get("s", ["a"])
    cache.path.write_bytes(b"x" * 4096)
    with pytest.raises(InputError, match="damaged"):
        cache.get("s", ["a"])


@pytest.fixture
def hub(monkeypatch, tiny):
    """A stand-in for the hub client: `cached` and `online` are the folders that it would find."""
    state = {"cached": None, "online": tiny, "requests": [], "revisions": [], "has_pin": True}

    def snapshot_download(name, *, revision, local_files_only, tqdm_class=None, **patterns):
        state["revisions"].append(revision)
        if revision and not state["has_pin"]:
            error = OSError()
            error.response = SimpleNamespace(status_code=404)
            raise error
        if not local_files_only:
            state["requests"].append(patterns)
        if folder := state["cached" if local_files_only else "online"]:
            return str(folder)
        raise FileNotFoundError

    monkeypatch.setattr(huggingface_hub, "snapshot_download", snapshot_download)
    monkeypatch.setattr("corpus.models.downloads._LACKING", set())
    return state


def test_a_cached_model_costs_no_request(hub, tiny):
    hub["cached"] = tiny
    assert fetch_model("some/model") == tiny
    assert hub["requests"] == []
    assert os.environ["HF_HUB_DISABLE_TELEMETRY"] == "1"


def test_half_a_download_is_finished_with_data_files_only(hub, tiny, tmp_path):
    hub["cached"] = tmp_path
    assert fetch_model("some/model") == tiny
    wanted = ["config.json", "model.safetensors", "vocab.txt", "1_Pooling/config.json"]
    others = ["pytorch_model.bin", "modeling.py", "vocab.pkl", "onnx/config.json", "tf_model.h5"]
    (patterns,) = hub["requests"]
    assert list(huggingface_hub.utils.filter_repo_objects(wanted + others, **patterns)) == wanted


@pytest.mark.parametrize("name", [DEFAULT_ENCODER, MULTILINGUAL_ENCODER])
def test_a_default_model_is_pinned_unless_the_hub_lacks_that_revision(hub, tiny, caplog, name):
    fetch_model(name), fetch_model(f"{name}@v2")
    assert hub["revisions"] == [REVISIONS[name]] * 2 + ["v2"] * 2
    hub["has_pin"] = False
    assert fetch_model(name) == tiny
    assert "lacks the tested revision" in caplog.text
    hub.update(cached=tiny, revisions=[], requests=[])
    assert (fetch_model(name), hub["revisions"], hub["requests"]) == (tiny, [None], [])
    with pytest.raises(InputError):
        fetch_model(f"{name}@v2")


def test_a_snapshot_that_transformers_cached_never_gets_mean_pooling(hub, tiny, tmp_path):
    hub["cached"] = tiny
    with pytest.raises(InputError, match="lacks its pooling files"):  # the hub is out of reach
        Encoder("some/model").encode(TEXTS)
    hub["online"] = with_modules(tiny, tmp_path / "whole", Pooling={"pooling_mode": "cls"})
    expected = reference(tiny, TEXTS, lambda states: states[0])
    np.testing.assert_allclose(Encoder("some/model").encode(TEXTS), expected, atol=1e-5)


def test_a_model_known_to_name_no_pooling_gets_the_mean_and_a_warning(hub, monkeypatch, caplog):
    hub["cached"] = hub["online"]
    listed = [SimpleNamespace(path="config.json")]
    monkeypatch.setattr(huggingface_hub, "get_cached_repo_tree", lambda *_, **__: listed)
    Encoder("some/model").encode(TEXTS)
    assert (hub["requests"], "the mean is used" in caplog.text) == ([], True)


def test_a_missing_model_says_what_to_fetch(hub, tmp_path):
    hub["online"] = None
    with pytest.raises(InputError, match="hf download some/model"):
        fetch_model("some/model")
    hub["online"] = tmp_path
    with pytest.raises(InputError, match="safetensors"):
        fetch_model("some/model")
    with pytest.raises(InputError, match="neither a folder"):
        fetch_model(str(tmp_path / "gone"))


def test_no_model_may_fetch_code_from_the_hub_to_run_on_a_gpu(tiny, monkeypatch):
    monkeypatch.setenv("USE_HUB_KERNELS", "YES")
    models = [load_pretrained(tiny, "encoder").model, Encoder(str(tiny)).model.network[0].model]
    assert not any(model.use_kernels for model in models)


def test_a_gpu_that_cannot_take_the_model_is_named_as_the_cause():
    with pytest.raises(InputError, match="CUDA_VISIBLE_DEVICES"), loading("a/model", "encoder"):
        raise RuntimeError("CUDA out of memory.")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_gives_the_cpus_vectors_and_each_from_its_own_text_alone(tiny, monkeypatch):
    texts, encoder = [*TEXTS, " ".join(string.ascii_lowercase * 3)], Encoder(tiny)
    together, each = encoder.encode(texts), encoder.encode_each(texts)
    assert encoder.model.network.device.type == "cuda"
    assert np.array_equal(Encoder(tiny).encode_each(["x y", texts[-1]])[1], each[-1])
    monkeypatch.setattr(encode_in_windows, "best_device", lambda: "cpu")
    expected = Encoder(tiny).encode(texts)
    np.testing.assert_allclose(together, expected, atol=1e-5)
    np.testing.assert_allclose(each, expected, atol=1e-5)
