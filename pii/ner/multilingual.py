"""The multilingual model: two tagging layers that ship in the package, on a downloaded encoder."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from pii.ner.model_loading import TokenModel
from pii.ner.multilingual_encoder import LONGEST, load_encoder, marked_ids
from pii.ner.small import LABELS

LAYERS = Path(__file__).with_name("multilingual_model") / "tagging_layers.safetensors"


def tag(vectors: np.ndarray, weights: dict[str, np.ndarray]) -> np.ndarray:
    """Each word's logits, from its own vector and those of the words on either side."""
    hidden = np.maximum(0, vectors @ weights["hidden"] + weights["hidden_bias"])
    padded = np.pad(hidden, ((1, 1), (0, 0)))
    return np.hstack([padded[:-2], hidden, padded[2:]]) @ weights["out"] + weights["out_bias"]


@cache
def load_multilingual_model(layers: Path = LAYERS) -> TokenModel:
    encoder = load_encoder()
    weights = {name: array.astype(np.float32) for name, array in load_file(layers).items()}

    def logits(marked: Sequence[int]) -> np.ndarray:
        vectors, lengths = encoder.vectors(marked)
        return tag(vectors, weights).repeat(lengths, axis=0)

    return TokenModel(encoder.tokenizer, LABELS, LONGEST, logits, marked_ids)
