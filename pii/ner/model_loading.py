"""Load a token-classification model: as int8 ONNX on a CPU, or in PyTorch on a GPU.

Both take one sequence at a time. Dynamic quantisation picks its scale from all that it is given,
so in a batch one record would change the results of the others.
"""

import hashlib
import json
import logging
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Encoding, Tokenizer

from corpus.cache_folder import cache_dir
from corpus.errors import InputError
from corpus.models.downloads import fetch_model
from corpus.models.load_transformer import load_description, load_pretrained, loading
from corpus.progress import estimated
from corpus.safe_writing import atomic_path, write_text
from pii.ner.onnx_graphs import Forward, convert, onnx_forward

FORMAT = 1
_PROBE = "On Monday, Ada Lovelace wrote from London to her friend at the Royal Society about it."
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TokenModel:
    tokenizer: Tokenizer
    labels: list[str]
    longest: int  # tokens in a sequence, the special ones included
    logits: Forward
    ids: Callable[[str, Encoding], list[int]] = lambda text, encoding: encoding.ids


@cache
def load_model(name: str) -> TokenModel:
    from filelock import FileLock

    folder = fetch_model(name)
    files = sorted(path for path in folder.iterdir() if path.is_file())
    stamp = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    digest = hashlib.sha256(repr(stamp).encode()).hexdigest()[:16]
    stem = cache_dir("pii") / f"model-{FORMAT}-{digest}"
    description, graph = stem.with_suffix(".json"), stem.with_suffix(".onnx")
    # A conversion that failed is tried again only with other versions of the tools.
    tools = "-".join(map(version, ("torch", "transformers", "onnxruntime")))
    failed = stem.with_name(f"{stem.name}-{tools}.failed")
    doing = "Loading" if graph.exists() or failed.exists() else "Converting"
    with estimated(f"{doing} your model for PII", 20, folder), FileLock(stem.with_suffix(".lock")):
        if not description.exists():
            write_text(description, json.dumps(_describe(folder)))
        about = json.loads(description.read_bytes())
        tokenizer = Tokenizer.from_str(about["tokenizer"])
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # "[SEP]" in a record is text like any other
        probe = tokenizer.encode(_PROBE).ids[: about["longest"]]
        if _has_gpu():
            logits = torch_forward(folder, "cuda")
        elif graph.exists() or (not failed.exists() and _export(folder, graph, probe)):
            logits = onnx_forward(graph)
        else:
            failed.touch()
            _log.warning("The model in %s does not convert to int8, so it will be slower.", folder)
            logits = torch_forward(folder, "cpu")
    return TokenModel(tokenizer, about["labels"], about["longest"], logits)


def _has_gpu() -> bool:
    import torch

    return torch.cuda.is_available()


def _describe(folder: Path) -> dict[str, Any]:
    stored, config = load_description(folder, "tokens")
    with loading(folder, "tokens"):
        tokenizer = stored.backend_tokenizer
    labels = [config.id2label[index] for index in range(config.num_labels)]
    if not any(name.endswith("ForTokenClassification") for name in config.architectures or ()):
        raise _unusable(folder, "it was not trained to classify tokens")
    if labels[0] == "LABEL_0":
        raise _unusable(folder, "its config.json does not name its labels in id2label")
    # RoBERTa and its kin spend two positions on padding.
    longest = getattr(config, "max_position_embeddings", 512) - 2
    return {"tokenizer": tokenizer.to_str(), "labels": labels, "longest": longest}


def _unusable(folder: Path, cause: str) -> InputError:
    return InputError(
        f"The model in {folder} cannot find PII: {cause}. Name a token-classification model with "
        "safetensors weights, such as dslim/bert-base-NER."
    )


def _load_network(folder: Path) -> Any:
    import torch

    _, network = load_pretrained(folder, "tokens", attn_implementation="eager")

    class Logits(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.network = network

        def forward(self, ids: Any) -> Any:
            return self.network(input_ids=ids).logits

    return Logits().eval()


def torch_forward(folder: Path, device: str) -> Forward:
    import torch

    with loading(folder, "tokens"):
        network = _load_network(folder).to(device)

    def forward(ids: Sequence[int]) -> np.ndarray:
        with torch.inference_mode():
            return network(torch.tensor([ids], device=device))[0].cpu().numpy()

    return forward


def _export(folder: Path, graph: Path, probe: list[int]) -> bool:
    """Write the quantised graph, unless the model does not survive the conversion."""
    import torch

    network = _load_network(folder)
    with torch.no_grad():
        expected = network(torch.tensor([probe]))[0].numpy()
    with tempfile.TemporaryDirectory(dir=graph.parent) as scratch:
        try:
            # Traced at another length than it is checked at, in case the length gets built in.
            converted = convert(network, torch.tensor([probe[:7]]), Path(scratch), ["MatMul"])
            found = onnx_forward(converted)(probe)
            faithful = np.corrcoef(expected.ravel(), found.ravel())[0, 1] > 0.98
        except (OSError, MemoryError):
            raise
        except Exception:  # the exporter, the quantiser and the runtime share no base class
            faithful = False
        if not faithful:
            return False
        with atomic_path(graph) as target:
            converted.replace(target)
    return True
