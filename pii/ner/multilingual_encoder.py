"""The first layers of XLM-RoBERTa, downloaded once and converted to ONNX: a vector for each word.

It takes one sequence at a time, so no record changes the vectors of another. It computes in floats,
since a few very large activations would leave int8 too coarse for all the others.
"""

import logging
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from tokenizers import Encoding, Tokenizer

from corpus.cache_folder import cache_dir
from corpus.errors import InputError
from corpus.models.downloads import fetch_model
from corpus.models.load_transformer import load_pretrained
from corpus.progress import estimated
from corpus.safe_writing import atomic_path, write_text
from pii.ner.onnx_graphs import Forward, export, onnx_forward
from pii.ner.small import SHAPES, shaped_ids
from pii.ner.transformer import INSIDE_A_WORD

# The tagging layers fit these weights only, so no other revision will do.
NAME, REVISION = "FacebookAI/xlm-roberta-base", "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089"
LONGEST = 130  # tokens in a window
_LAYERS = (4, 8)  # of twelve. The first still knows the word, and the second its context.
_UNKNOWN_TOKEN = 3  # those below it are markers, such as "</s>"
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class WordEncoder:
    tokenizer: Tokenizer
    forward: Forward

    def vectors(self, marked: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """For `marked_ids`: each word's mean vector with its shape, and its number of tokens."""
        shaped, goes_on = np.divmod(marked, 2)
        goes_on[:2] = 0  # a window may begin inside a word, after its opening marker
        starts = np.flatnonzero(goes_on == 0)
        lengths = np.diff(starts, append=len(marked))
        sums = np.add.reduceat(self.forward((shaped // SHAPES).tolist()), starts)
        shapes = np.eye(SHAPES)[shaped[starts] % SHAPES]
        return np.hstack([sums / lengths[:, None], shapes], dtype=np.float32), lengths


def marked_ids(text: str, encoding: Encoding) -> list[int]:
    """Twice `shaped_ids`, plus one where a token goes on with the word before it."""
    ids, position = [], 0
    for shaped, (start, end) in zip(shaped_ids(text, encoding), encoding.offsets, strict=True):
        goes_on = start < position or (start > 0 and INSIDE_A_WORD.match(text, start - 1))
        if start < end:  # "</s>" in a record is text like any other
            shaped = max(shaped, _UNKNOWN_TOKEN * SHAPES)
        ids.append(2 * shaped + bool(goes_on and start < end))
        position = end
    return ids


def _paths() -> tuple[Path, Path, Path]:
    """The graph, the tokenizer, and the checksum of both."""
    stem = cache_dir("pii") / f"xlm-roberta-{REVISION[:12]}-layers-{_LAYERS[0]}-{_LAYERS[1]}"
    return stem.with_suffix(".onnx"), stem.with_suffix(".json"), stem.with_suffix(".crc32")


def _checksum(*paths: Path) -> str:
    value = 0
    for path in paths:
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                value = zlib.crc32(block, value)
    return f"{value:08x}"


def is_prepared() -> bool:
    return all(path.exists() for path in _paths())


@cache
def load_encoder() -> WordEncoder:
    graph, vocabulary, checksum = _paths()
    with FileLock(graph.with_suffix(".lock")):
        if not is_prepared():
            folder = _download()
            _log.warning("Converting %s for PII removal. This takes a minute, once.", NAME)
            with estimated("Converting the model for PII", 30):
                _convert(folder, graph)
            with atomic_path(vocabulary) as scratch:
                scratch.write_bytes((folder / "tokenizer.json").read_bytes())
            write_text(checksum, _checksum(graph, vocabulary))
    # A graph with damaged weights would still load, and miss names.
    if checksum.read_bytes() != _checksum(graph, vocabulary).encode():
        raise InputError(
            f"The model for PII removal is damaged. Copy {graph.with_suffix('.*')} again from "
            "another machine, or delete those files, and the default preset makes them anew."
        )
    with estimated("Loading the model for PII", 5):
        return WordEncoder(Tokenizer.from_file(str(vocabulary)), onnx_forward(graph))


def _download() -> Path:
    try:
        return fetch_model(f"{NAME}@{REVISION}")
    except InputError as error:
        files = _paths()[0].with_suffix(".*")
        raise InputError(
            f"{str(error).partition('. ')[0]}. PII removal needs it (1.1 GB, once). Check the "
            f"network, or copy {files} from a machine that has run it. Or "
            "choose the preset that needs no download and misses more: --preset fast, or pii = "
            '"fast" under [privacy].'
        ) from None


def _convert(folder: Path, graph: Path) -> None:
    import torch

    _, network = load_pretrained(
        folder,
        "encoder",
        num_hidden_layers=max(_LAYERS),
        add_pooling_layer=False,
        attn_implementation="eager",
    )

    class Layers(torch.nn.Module):
        """The table of tokens is kept as bytes, in a quarter of the memory."""

        def __init__(self) -> None:
            super().__init__()
            table = network.embeddings.word_embeddings.weight.detach()
            self.scales = torch.linalg.vector_norm(table, torch.inf, 1, True).clamp(1e-9) / 127
            self.table = table.div_(self.scales).round_().to(torch.int8)
            network.embeddings.word_embeddings = None
            self.network = network

        def forward(self, ids: Any) -> Any:
            tokens = self.table[ids].float() * self.scales[ids]
            layers = self.network(inputs_embeds=tokens, output_hidden_states=True).hidden_states
            return torch.cat([layers[layer] for layer in _LAYERS], dim=-1)

    with atomic_path(graph) as scratch:
        export(Layers().eval(), torch.arange(7).unsqueeze(0), scratch)
