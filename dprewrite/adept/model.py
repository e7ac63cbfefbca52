"""A trained rewriter: vocabulary, text features and autoencoder, and its safetensors file."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.torch import save
from torch import Tensor
from torch.nn import functional

from corpus import Encoder
from corpus.errors import InputError
from corpus.safe_writing import atomic_path
from dprewrite.adept.mechanism import LatentMechanism
from dprewrite.adept.network import Autoencoder
from dprewrite.adept.vocabulary import Vocabulary

# Part of the cache key too: raise it when the layout or the way of training changes.
FORMAT = 1
_DECODE_BATCH = 256


@dataclass(frozen=True)
class InputFeatures:
    """A text as a fixed vector: its words' vectors summed, beside the sentence encoder's.

    Each part is centred and scaled to unit length. With no encoder, the second has no columns.
    """

    word_vectors: Tensor
    word_centre: Tensor
    sentence_centre: Tensor

    @classmethod
    def centred_on(
        cls, word_vectors: Tensor, public_texts: Sequence[Sequence[int]], sentence_vectors: Tensor
    ) -> "InputFeatures":
        bags = torch.stack([_bag(word_vectors, numbers) for numbers in public_texts])
        return cls(word_vectors, bags.mean(dim=0), sentence_vectors.mean(dim=0))

    def of(self, numbers: Sequence[int], sentence_vector: Tensor) -> Tensor:
        words = _bag(self.word_vectors, numbers) - self.word_centre
        sentence = sentence_vector - self.sentence_centre
        parts = [functional.normalize(part, dim=0) for part in (words, sentence)]
        return torch.cat(parts).nan_to_num(0, 0, 0)

    def of_each(self, texts: Sequence[Sequence[int]], sentence_vectors: Tensor) -> Tensor:
        return torch.stack([self.of(*text) for text in zip(texts, sentence_vectors, strict=True)])


def _bag(word_vectors: Tensor, numbers: Sequence[int]) -> Tensor:
    present = torch.tensor(sorted(set(numbers)), dtype=torch.long)
    return functional.normalize(word_vectors[present].sum(dim=0), dim=0)


def public_vectors(encoder: Encoder | None, texts: Sequence[str]) -> Tensor:
    if encoder is None:
        return torch.empty(len(texts), 0)
    return torch.tensor(encoder.encode(texts), dtype=torch.float32)


def private_vectors(encoder: Encoder | None, texts: Sequence[str]) -> Tensor:
    """Sentence vectors that each depend on one text alone, down to the last bit."""
    if encoder is None:
        return torch.empty(len(texts), 0)
    return torch.tensor(encoder.encode_each(texts), dtype=torch.float32)


@dataclass(frozen=True)
class TrainedRewriter:
    vocabulary: Vocabulary
    features: InputFeatures
    network: Autoencoder

    @torch.no_grad()
    def encode(self, text: str, sentence_vector: Tensor) -> NDArray[np.float32]:
        """One text's latent. It takes no batch, whose rounding could carry one text to another."""
        features = self.features.of(self.vocabulary.numbers(text), sentence_vector)
        return self.network.encode(features).numpy()

    def decode(self, latents: NDArray[np.float64], mechanism: LatentMechanism) -> list[str]:
        batches = torch.tensor(latents, dtype=torch.float32).split(_DECODE_BATCH)
        return [
            self.vocabulary.text(numbers)
            for batch in batches
            for numbers in self.network.decode(batch, mechanism)
        ]

    def save(self, path: Path) -> None:
        tensors = self.network.state_dict() | vars(self.features)
        metadata = {"format": FORMAT, "tokens": self.vocabulary.tokens, "shape": self.network.shape}
        content = save(
            {name: tensor.contiguous().clone() for name, tensor in tensors.items()},
            {name: json.dumps(value) for name, value in metadata.items()},
        )
        with atomic_path(path) as scratch:
            scratch.write_bytes(content)

    @classmethod
    def load(cls, path: Path) -> "TrainedRewriter":
        with safe_open(path, framework="pt") as file:
            metadata = {name: json.loads(value) for name, value in (file.metadata() or {}).items()}
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if metadata["format"] > FORMAT:
            raise InputError(
                f"{path} has format {metadata['format']}, and this crowdveil reads format "
                f"{FORMAT}. Upgrade crowdveil, or delete the file."
            )
        features = InputFeatures(
            *(tensors.pop(name) for name in InputFeatures.__dataclass_fields__)
        )
        network = Autoencoder(**metadata["shape"])
        network.load_state_dict(tensors)
        return cls(Vocabulary(metadata["tokens"]), features, network.eval())
