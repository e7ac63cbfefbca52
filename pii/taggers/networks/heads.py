"""From a vector a unit to a loss, or to tags."""

import torch
from torch import Tensor, nn

from corpus.errors import require

_POWERS = {"none": 0.0, "sqrt": 0.5, "inverse": 1.0}


def class_weights(counts: Tensor, kind: str) -> Tensor:
    """The commonest tag weighs 1, and a rarer one its inverse frequency, or the root of that."""
    return (counts.max() / counts.clamp(min=1)) ** _POWERS[kind]


class SoftmaxHead(nn.Module):
    """Tags each unit by itself."""

    def __init__(self, width: int, tags: int) -> None:
        super().__init__()
        self.emit = nn.Linear(width, tags)
        self.weights = torch.ones(tags)

    def loss(self, scores: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        return nn.functional.cross_entropy(scores[mask], tags[mask], weight=self.weights)

    def decode(self, scores: Tensor, mask: Tensor) -> list[list[int]]:
        return [row[real].tolist() for row, real in zip(scores.argmax(-1), mask, strict=True)]


class CrfHead(nn.Module):
    """Tags a sequence as a whole, with a linear-chain conditional random field."""

    def __init__(self, width: int, tags: int) -> None:
        super().__init__()
        self.emit = nn.Linear(width, tags)
        self.crf = require("torchcrf", extra="taggers").CRF(tags, batch_first=True)

    def loss(self, scores: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        return -self.crf(scores, tags, mask, reduction="mean")

    def decode(self, scores: Tensor, mask: Tensor) -> list[list[int]]:
        return self.crf.decode(scores, mask)
