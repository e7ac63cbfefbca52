"""What every network takes and gives, and the layers that they share."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from pii.spans import Span
from pii.taggers.units import Offsets
from pii.text.windows import Window

UNKNOWN = 0
Inputs = dict[str, Tensor]
_UNITS_A_BATCH = 1024


@dataclass
class Piece:
    """One window over a text's units, as tensors whose first dimension can be padded with 0."""

    window: Window
    inputs: Inputs

    def __len__(self) -> int:
        return self.window.end - self.window.start


@dataclass
class Cut:
    """A text's units, and pieces whose kept parts cover each of them once."""

    units: Offsets
    pieces: list[Piece]


class Body(nn.Module):
    """Its `forward(inputs, lengths)` gives a vector of `width` numbers for each unit of text."""

    scheme = "BIO"
    width: int

    def cut(self, text: str, gold: Sequence[Span] | None) -> Cut:
        """`gold` is given in training, and None in prediction."""
        raise NotImplementedError

    def prepare(self, pieces: Sequence[Piece]) -> None:
        """Add the inputs that are costly and stay the same from epoch to epoch."""


def margin(window: int, *, training: bool) -> int:
    """The context on each side of a window's kept part. Training reads each unit only once."""
    return 0 if training else window // 8


def collate(pieces: Sequence[Piece]) -> tuple[Inputs, Tensor]:
    inputs = {
        name: nn.utils.rnn.pad_sequence([piece.inputs[name] for piece in pieces], batch_first=True)
        for name in pieces[0].inputs
    }
    return inputs, torch.tensor([len(piece) for piece in pieces])


def by_length(pieces: Iterable[Piece]) -> Iterator[list[Piece]]:
    """Batches of bounded size, for reading without gradients."""
    batch: list[Piece] = []
    for piece in sorted(pieces, key=len):
        if batch and (len(batch) + 1) * len(piece) > _UNITS_A_BATCH:
            yield batch
            batch = []
        batch.append(piece)
    if batch:
        yield batch


def frequent(items: Iterable[str]) -> list[str]:
    """Leaving the rarest out shows a model what to do with words that it has never seen."""
    return sorted(item for item, count in Counter(items).items() if count > 1)


class EmbeddingTable(nn.Module):
    """Short integer codes for known strings, and a learnt vector for each code."""

    def __init__(self, known: Sequence[str], width: int, *, forget: float = 0.0) -> None:
        super().__init__()
        self._codes = {item: code for code, item in enumerate(known, UNKNOWN + 1)}
        self._forget = forget
        self.vectors = nn.Embedding(len(known) + 1, width)
        nn.init.normal_(self.vectors.weight, std=0.3)

    def encode(self, items: Iterable[str]) -> Tensor:
        return torch.tensor([self._codes.get(item, UNKNOWN) for item in items], dtype=torch.int32)

    def forward(self, codes: Tensor) -> Tensor:
        if self.training and self._forget:
            codes = codes.masked_fill(torch.rand(codes.shape) < self._forget, UNKNOWN)
        return self.vectors(codes)


class Dropout(nn.Module):
    """One mask for a whole sequence (Gal and Ghahramani 2016), which is also cheaper to draw."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self._rate = rate

    def forward(self, values: Tensor) -> Tensor:
        if not self.training:
            return values
        return values * nn.functional.dropout(torch.ones_like(values[:, :1]), self._rate)


class BothWays(nn.Module):
    """A bidirectional recurrent layer that padding cannot affect.

    Reversing each sequence within its length gives what packed sequences give, and keeps
    PyTorch's fast CPU kernel, which they do not.
    """

    def __init__(self, inputs: int, hidden: int, cell: type[nn.RNNBase] = nn.LSTM) -> None:
        super().__init__()
        self.ahead = cell(inputs, hidden, batch_first=True)
        self.back = cell(inputs, hidden, batch_first=True)

    def forward(self, values: Tensor, lengths: Tensor) -> Tensor:
        count, steps, _ = values.shape
        mirror = (lengths[:, None] - 1 - torch.arange(steps)) % steps
        rows = (mirror + steps * torch.arange(count)[:, None]).flatten()

        def reverse(sequences: Tensor) -> Tensor:
            return sequences.flatten(0, 1).index_select(0, rows).view(count, steps, -1)

        return torch.cat([self.ahead(values)[0], reverse(self.back(reverse(values))[0])], -1)
