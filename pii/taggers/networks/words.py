"""A recurrent network over words, with optional features of each."""

import math
import re
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from corpus.progress import tracked
from pii.spans import Span
from pii.taggers.examples import Example
from pii.taggers.networks import base
from pii.taggers.networks.base import Body, BothWays, Cut, Dropout, EmbeddingTable, Inputs, Piece
from pii.taggers.networks.pretrained import Pretrained
from pii.taggers.parts_of_speech import NOUNS, parts_of_speech
from pii.taggers.units import plain, split_words
from pii.text.windows import windows

_PARTS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"
_SPELLING = 16  # characters of a word that the CNN reads: its start and its end
_RAREST = 1e-9


def word_shape(word: str) -> str:
    """ "Okoro1984" is "Xxxxxdddd". Runs stop at four."""
    classes = (
        "d" if c.isdigit() else "X" if c.isupper() else "x" if c.isalpha() else c for c in word[:64]
    )
    return re.sub(r"(.)\1{4,}", r"\1\1\1\1", "".join(classes))


def information_content(word: str) -> float:
    """−log p(word) in general English, scaled so that a word that nobody uses has 1."""
    from wordfreq import word_frequency

    frequency = word_frequency(plain(word), "en")
    return math.log(max(frequency, _RAREST)) / math.log(_RAREST) if word[0].isalnum() else 0.0


def learn_vocabulary(examples: Sequence[Example], settings: Any) -> dict[str, Any]:
    words = [e.text[start:end] for e in examples for start, end in split_words(e.text)]
    return {
        "words": base.frequent(map(plain, words)) if settings.embeddings == "random" else [],
        "width": min(100, settings.hidden),
        "shapes": base.frequent(map(word_shape, words)) if "shape" in settings.features else [],
        "characters": base.frequent("".join(words)) if "chars" in settings.features else [],
    }


class WordNetwork(Body):
    def __init__(self, settings: Any, vocabulary: dict[str, Any], encoder: Pretrained | None):
        super().__init__()
        self._features, self._window = settings.features, settings.window
        self.encoder = encoder.requires_grad_(False) if encoder else None
        width = encoder.width if encoder else vocabulary["width"]
        if not encoder:
            self.words = EmbeddingTable(vocabulary["words"], width, forget=0.1)
            self.words.requires_grad_(settings.embeddings == "random")
        width += 1 + ("ic" in self._features)
        if "shape" in self._features:
            self.shapes = EmbeddingTable(vocabulary["shapes"], 16, forget=0.05)
            width += 16
        if "pos" in self._features:
            self.parts = EmbeddingTable(_PARTS.split(), 16)
            width += 16
        if "chars" in self._features:
            self.characters = EmbeddingTable(vocabulary["characters"], 16)
            self.spelling = nn.Conv1d(16, 32, kernel_size=3, padding=1)
            width += 32
        self.dropout = Dropout(0.3)
        self.layer = BothWays(
            width, settings.hidden, nn.GRU if settings.model == "gru" else nn.LSTM
        )
        self.width = 2 * settings.hidden

    def cut(self, text: str, gold: Sequence[Span] | None) -> Cut:
        if self.encoder:
            cut = self.encoder.cut(text, gold)
        else:
            units = split_words(text)
            context = base.margin(self._window, training=gold is not None)
            parts = windows(len(units), size=self._window, margin=context)
            cut = Cut(units, [Piece(window, {}) for window in parts])
        for piece in cut.pieces:
            own = cut.units[piece.window.start : piece.window.end]
            piece.inputs |= self._describe([text[start:end] for start, end in own])
            # Tells "a.b" from "a. b", which have the same words.
            attached = [bool(text[start - 1 : start].strip()) for start, _ in own]
            piece.inputs["attached"] = torch.tensor(attached).float()[:, None]
        return cut

    def _describe(self, words: list[str]) -> Inputs:
        inputs = {} if self.encoder else {"words": self.words.encode(map(plain, words))}
        counted = [True] * len(words)
        if "shape" in self._features:
            inputs["shapes"] = self.shapes.encode(map(word_shape, words))
        if "pos" in self._features:
            parts = parts_of_speech(words)
            inputs["parts"], counted = self.parts.encode(parts), [part in NOUNS for part in parts]
        if "ic" in self._features:
            content = torch.tensor([information_content(word) for word in words])
            inputs["content"] = (content * torch.tensor(counted))[:, None]
        if "chars" in self._features:
            half = _SPELLING // 2
            spelt = "".join((w[:half] + w[half:][-half:]).ljust(_SPELLING) for w in words)
            inputs["characters"] = self.characters.encode(spelt).view(-1, _SPELLING)
        return inputs

    @torch.no_grad()
    def prepare(self, pieces: Sequence[Piece]) -> None:
        if self.encoder:
            batches = list(base.by_length(pieces))
            for batch in tracked(batches, "Embedding", "batches"):
                vectors = self.encoder.eval().all_layers(base.collate(batch)[0])
                for piece, row in zip(batch, vectors, strict=True):
                    piece.inputs["context"] = row[: len(piece)].half()

    def forward(self, inputs: Inputs, lengths: Tensor) -> Tensor:
        if self.encoder:
            words = inputs["context"].float()
            if self.training:  # as the tables forget a word, so that its neighbours have to tell
                words = words * (torch.rand(*words.shape[:2], 1) > 0.1)
        else:
            words = self.words(inputs["words"])
        parts = [words]
        if "shapes" in inputs:
            parts.append(self.shapes(inputs["shapes"]))
        if "parts" in inputs:
            parts.append(self.parts(inputs["parts"]))
        if "characters" in inputs:
            letters = self.characters(inputs["characters"].flatten(0, 1)).transpose(1, 2)
            parts.append(self.spelling(letters).max(-1).values.unflatten(0, words.shape[:2]))
        numbers = [inputs[name] for name in ("attached", "content") if name in inputs]
        joined = torch.cat([self.dropout(torch.cat(parts, -1)), *numbers], -1)
        return self.dropout(self.layer(joined, lengths))
