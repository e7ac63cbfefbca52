"""A sentence-transformers model that reads long texts whole. Importing this imports torch.

The library loads, runs and pools the model. Its `encode` drops what does not fit the model's
window (`benchmarks.model.encoder_peer` shows it), so the tokens are split and batched here.
"""

import json
import logging
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling

from corpus.errors import InputError
from corpus.models.load_transformer import DATA_ONLY, best_device, load_pretrained, loading
from corpus.models.onednn import use_onednn

logger = logging.getLogger(__name__)

# Attention is quadratic in this, so a long-context model is given windows too.
_LONGEST_WINDOW = 512
# Tokens in a forward pass. Larger batches fall out of a CPU's cache, and run slower.
_BATCH_TOKENS = {"cpu": 512, "cuda": 32768, "mps": 8192}
# The library's other modules read no transformer's tokens, or import code that their files name.
_MODULES = ("Transformer", "Pooling", "Normalize", "Dropout")
_MODULES_WITH_WEIGHTS = ("Dense", "LayerNorm", "WeightedLayerPooling")


class _Window(NamedTuple):
    text: int
    tokens: list[int]


def split_windows(tokens: list[int], head: int, tail: int, size: int) -> list[list[int]]:
    """Equal windows of at most `size`, each between the same `head` and `tail` tokens."""
    if len(tokens) <= size:
        return [tokens]
    end = len(tokens) - tail
    body = tokens[head:end]
    count = math.ceil(len(body) / (size - head - tail))
    cuts = [len(body) * index // count for index in range(count + 1)]
    return [tokens[:head] + body[cuts[i] : cuts[i + 1]] + tokens[end:] for i in range(count)]


def _batches(windows: list[_Window], budget: int) -> Iterator[list[_Window]]:
    """Windows of like length together, so that little of a batch is padding."""
    windows = sorted(windows, key=lambda window: -len(window.tokens))
    start = 0
    while start < len(windows):
        count = max(1, budget // len(windows[start].tokens))
        yield windows[start : start + count]
        start += count


def _load(folder: Path, device: str) -> SentenceTransformer:
    listing = folder / "modules.json"
    for module in json.loads(listing.read_bytes()) if listing.exists() else ():
        kind = module["type"].rpartition(".")[2]
        if kind not in _MODULES + _MODULES_WITH_WEIGHTS:
            raise ValueError(f"its {kind} module is not supported")
        # The library would fall back on pickled weights.
        weights = folder / module["path"] / "model.safetensors"
        if kind in _MODULES_WITH_WEIGHTS and not weights.exists():
            raise ValueError(f"its {kind} module has no safetensors weights")
    options = {"use_safetensors": True, "dtype": torch.float32}
    model = SentenceTransformer(str(folder), device=device, model_kwargs=options, **DATA_ONLY)
    if not listing.exists():
        logger.warning("%s has no modules.json to name its pooling, so the mean is used.", folder)
        model[1] = Pooling(model[0].get_embedding_dimension(), "mean")
    if model[0].config.is_encoder_decoder:  # the library would run the decoder of some, as of BART
        model[0].model = model[0].model.get_encoder()
    if not any(isinstance(module, Pooling) for module in model):
        raise ValueError("its pooling is missing")
    return model.eval()


class SentenceModel:
    """A window has at most `size` tokens. The first `head` and last `tail` are not the text's."""

    def __init__(self, folder: Path, *, prefix: str) -> None:
        # Unlike the library, this refuses a model whose weights or vocabulary would be made up.
        longest = load_pretrained(folder, "encoder").tokenizer.model_max_length
        self.device, self.prefix = best_device(), prefix
        with loading(folder, "encoder"):
            self.network = _load(folder, self.device)
        if self.device == "cpu":
            use_onednn(self.network)
        self.tokenizer = self.network.tokenizer
        positions = getattr(self.network[0].config, "max_position_embeddings", None) or longest
        self.size = min(_LONGEST_WINDOW, longest, positions, self.network.max_seq_length)
        special = self.tokenizer("a", return_special_tokens_mask=True)["special_tokens_mask"]
        self.head = special.index(0) + len(self.tokenizer.tokenize(prefix.strip()))
        self.tail = special[::-1].index(0)
        if self.head + self.tail >= self.size:
            raise InputError(f"The prefix fills the model's {self.size} tokens. Shorten it.")

    def embed(self, texts: Sequence[str], advance: Callable[[int], object]) -> np.ndarray:
        """Each text's vector: the mean of its windows' vectors, scaled to unit length.

        After each batch, `advance` is told about how many more characters are done.
        """
        windows = [
            _Window(index, window)
            for index, tokens in enumerate(self.tokenize(texts))
            for window in split_windows(tokens, self.head, self.tail, self.size)
        ]
        owners, parts, pieces = [], [], Counter(window.text for window in windows)
        for batch in _batches(windows, _BATCH_TOKENS[self.device]):
            owners += [window.text for window in batch]
            parts.append(self._forward([window.tokens for window in batch]))
            advance(sum(len(texts[window.text]) // pieces[window.text] for window in batch))
        sums = np.zeros((len(texts), parts[0].shape[1]), dtype=np.float32)
        np.add.at(sums, owners, np.concatenate(parts))
        return sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        prompts = [self.prefix + text for text in texts]
        encoded = self.tokenizer(prompts, truncation=False, verbose=False)["input_ids"]
        # With a tokenizer that adds no closing token, an empty text would leave nothing to pool.
        closing = [self.tokenizer.eos_token_id or 0]
        return [tokens if len(tokens) > self.head else tokens + closing for tokens in encoded]

    def _forward(self, windows: list[list[int]]) -> np.ndarray:
        longest = max(map(len, windows))
        padding = [self.tokenizer.pad_token_id or 0] * longest
        tokens = torch.tensor([(window + padding)[:longest] for window in windows])
        mask = torch.arange(longest) < torch.tensor([[len(window)] for window in windows])
        features = {
            "input_ids": tokens.to(self.device),
            "attention_mask": mask.long().to(self.device),
            "prompt_length": self.head if self.prefix else 0,
        }
        with torch.inference_mode():
            vectors = self.network(features)["sentence_embedding"]
            return torch.nn.functional.normalize(vectors).cpu().numpy()
