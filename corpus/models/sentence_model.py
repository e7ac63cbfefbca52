"""A transformer that turns texts into unit vectors. Importing this module imports torch."""

import json
import logging
import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file

from corpus.errors import InputError
from corpus.models.pretrained import best_device, load_pretrained, loading

logger = logging.getLogger(__name__)

# Attention is quadratic in this, so a long-context model is given windows too.
_LONGEST_WINDOW = 512
# Tokens in a forward pass. Larger batches fall out of a CPU's cache, and run slower.
_BATCH_TOKENS = {"cpu": 1024, "cuda": 32768, "mps": 8192}

# Each takes hidden states [batch, tokens, width] and the mask [batch, tokens, 1] of the tokens
# to pool. They are named as sentence-transformers names them.
_POOLINGS: dict[str, Callable[[torch.Tensor, torch.Tensor], torch.Tensor]] = {
    "cls": lambda states, mask: states[torch.arange(len(states)), mask[..., 0].argmax(1)],
    "max": lambda states, mask: states.masked_fill(mask == 0, -math.inf).amax(1),
    "mean": lambda states, mask: (states * mask).sum(1) / mask.sum(1),
    "mean_sqrt_len": lambda states, mask: (states * mask).sum(1) / mask.sum(1).sqrt(),
    "weightedmean": lambda states, mask: (states * _places(mask)).sum(1) / _places(mask).sum(1),
    "lasttoken": lambda states, mask: states[
        torch.arange(len(states)), _places(mask).argmax(1)[:, 0]
    ],
}
_ACTIVATIONS = {"Identity": torch.nn.Identity, "Tanh": torch.nn.Tanh}


class _Window(NamedTuple):
    text: int
    tokens: list[int]


class _Head(NamedTuple):
    """What a sentence-transformers folder asks for after the transformer."""

    poolings: list[str]
    pools_prompt: bool
    layers: torch.nn.Sequential


def _places(mask: torch.Tensor) -> torch.Tensor:
    """Each pooled token's position, from 1, and 0 for the others."""
    return mask * torch.ones_like(mask).cumsum(1)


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


def _read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}


def _pooling_modes(config: dict[str, Any]) -> list[str]:
    if named := config.get("pooling_mode"):
        return [named] if isinstance(named, str) else named
    return [
        mode
        for mode in _POOLINGS
        if any(config.get(f"pooling_mode_{mode}{end}") for end in ("", "_token", "_tokens"))
    ]


def _dense_layers(folder: Path) -> list[torch.nn.Module]:
    config = _read_json(folder / "config.json")
    linear = torch.nn.Linear(config["in_features"], config["out_features"], bias=config["bias"])
    weights = load_file(folder / "model.safetensors")
    linear.load_state_dict({name.removeprefix("linear."): w for name, w in weights.items()})
    return [linear, _ACTIVATIONS[config["activation_function"].rpartition(".")[2]]()]


def _read_modules(folder: Path) -> _Head:
    pooling: dict[str, Any] = {"pooling_mode": "mean"}
    layers = []
    if not (modules := _read_json(folder / "modules.json")):
        logger.warning("%s has no modules.json to name its pooling, so the mean is used.", folder)
    for module in modules:
        kind = module["type"].rpartition(".")[2]
        if kind == "Pooling":
            pooling = _read_json(folder / module["path"] / "config.json")
        elif kind == "Dense":
            layers += _dense_layers(folder / module["path"])
        elif kind not in ("Transformer", "Normalize"):
            raise ValueError(f"its {kind} module is not supported")
    modes = _pooling_modes(pooling)
    if not modes or not set(modes) <= set(_POOLINGS):
        raise ValueError("its pooling is missing or not supported")
    return _Head(modes, pooling.get("include_prompt", True), torch.nn.Sequential(*layers))


class SentenceModel:
    def __init__(self, folder: Path, *, prefix: str) -> None:
        self._tokenizer, model = load_pretrained(folder, "encoder")
        if model.config.is_encoder_decoder:
            model = model.get_encoder()
        with loading(folder, "encoder"):
            self._modes, pools_prompt, projection = _read_modules(folder)
        self._device = best_device()
        self._model = model.to(self._device)
        self._projection = projection.to(self._device)
        self._prefix = prefix
        settings = _read_json(folder / "sentence_bert_config.json")
        self._lowercase = bool(settings.get("do_lower_case"))
        self._size = min(
            _LONGEST_WINDOW,
            self._tokenizer.model_max_length,
            settings.get("max_seq_length") or _LONGEST_WINDOW,
            getattr(model.config, "max_position_embeddings", None) or _LONGEST_WINDOW,
        )
        special = self._tokenizer("a", return_special_tokens_mask=True)["special_tokens_mask"]
        self._head = special.index(0) + len(self._tokenizer.tokenize(prefix.strip()))
        self._tail = special[::-1].index(0)
        self._unpooled = self._head if prefix and not pools_prompt else 0
        if self._head + self._tail >= self._size:
            raise InputError(f"The prefix fills the model's {self._size} tokens. Shorten it.")

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Each text's vector: the mean of its windows' vectors, scaled to unit length."""
        windows = [
            _Window(index, window)
            for index, tokens in enumerate(self._tokenize(texts))
            for window in split_windows(tokens, self._head, self._tail, self._size)
        ]
        owners, parts = [], []
        for batch in _batches(windows, _BATCH_TOKENS[self._device]):
            owners += [window.text for window in batch]
            parts.append(self._forward([window.tokens for window in batch]))
        sums = np.zeros((len(texts), parts[0].shape[1]), dtype=np.float32)
        np.add.at(sums, owners, np.concatenate(parts))
        return sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)

    def _tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        prompts = [self._prefix + (text.lower() if self._lowercase else text) for text in texts]
        encoded = self._tokenizer(prompts, truncation=False, verbose=False)["input_ids"]
        # A tokenizer that adds no special tokens leaves nothing of an empty text.
        return [tokens or [self._tokenizer.eos_token_id or 0] for tokens in encoded]

    def _forward(self, windows: list[list[int]]) -> np.ndarray:
        longest = max(map(len, windows))
        padding = [self._tokenizer.pad_token_id or 0] * longest
        tokens = torch.tensor([(window + padding)[:longest] for window in windows])
        lengths = torch.tensor([len(window) for window in windows])
        mask = (torch.arange(longest) < lengths[:, None]).long().to(self._device)
        with torch.inference_mode():
            states = self._model(input_ids=tokens.to(self._device), attention_mask=mask)[0]
            # The last token is always pooled, so that an empty text still has a vector.
            start = (lengths[:, None] - 1).clamp(max=self._unpooled)
            mask = mask * (torch.arange(longest) >= start).to(self._device)
            pooled = torch.cat([_POOLINGS[m](states, mask[..., None]) for m in self._modes], dim=1)
            return torch.nn.functional.normalize(self._projection(pooled)).cpu().numpy()
