"""A body and a head together: from texts to a loss or to spans, and to files and back."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, Self

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from corpus.models.downloads import fetch_model
from corpus.safe_writing import atomic_path
from pii.spans import Span
from pii.taggers.examples import Example
from pii.taggers.networks import characters, words
from pii.taggers.networks.base import Cut, Piece, by_length, collate
from pii.taggers.networks.heads import CrfHead, SoftmaxHead, class_weights
from pii.taggers.networks.pretrained import Pretrained
from pii.taggers.networks.vectors import read_vectors
from pii.taggers.settings import Settings
from pii.taggers.tags import encode, runs, tag_set

SOURCE = "tagger"
_WEIGHTS, _ENCODER = "weights.safetensors", "encoder"


class Labeller(nn.Module):
    def __init__(
        self, settings: Any, types: Sequence[str], vocabulary: dict[str, Any], encoder: Path | None
    ) -> None:
        super().__init__()
        self.settings, self.types, self.vocabulary = settings, list(types), vocabulary
        pretrained = Pretrained(encoder, settings.window) if encoder else None
        self.body: Any = pretrained
        if settings.model == "cps-lstm":
            self.body = characters.CharacterNetwork(settings, vocabulary)
        elif settings.model != "transformer":
            self.body = words.WordNetwork(settings, vocabulary, pretrained)
        self.tags = tag_set(types, self.body.scheme)
        head = SoftmaxHead if settings.class_weights else CrfHead
        self.head = head(self.body.width, len(self.tags))

    @classmethod
    def create(
        cls, settings: Settings, examples: Sequence[Example], lexicon: Mapping[str, str]
    ) -> Self:
        """An untrained model whose vocabulary comes from `examples`."""
        vocabulary = {}
        if settings.model == "cps-lstm":
            vocabulary = characters.learn_vocabulary(examples, settings, lexicon)
        elif settings.model != "transformer":
            vocabulary = words.learn_vocabulary(examples, settings)
        if settings.vectors:
            known, vectors = read_vectors(Path(settings.vectors))
            vocabulary |= {"words": known, "width": vectors.shape[1]}
        types = sorted({span.type for example in examples for span in example.spans})
        encoder = fetch_model(settings.encoder) if settings.encoder else None
        labeller = cls(settings, types, vocabulary, encoder)
        if settings.vectors:
            labeller.body.words.vectors.weight.data[1:] = torch.from_numpy(vectors)
        if settings.freeze:
            labeller.body.freeze(settings.freeze)
        return labeller

    @classmethod
    def load(
        cls, folder: Path, settings: Settings, types: Sequence[str], vocabulary: dict[str, Any]
    ) -> Self:
        with torch.random.fork_rng(devices=[]):
            labeller = cls(
                settings, types, vocabulary, folder / _ENCODER if settings.encoder else None
            )
        weights = load_file(folder / _WEIGHTS)
        if weights.keys() != labeller._own_weights().keys():
            raise ValueError("the weights are another model's")
        labeller.load_state_dict(weights, strict=False)
        if not all(weight.isfinite().all() for weight in labeller.parameters()):
            raise ValueError("a weight is not a number, so the tagger would find nothing")
        return labeller

    def save_weights(self, folder: Path) -> None:
        with atomic_path(folder / _WEIGHTS) as scratch:
            save_file(self._own_weights(), scratch)
        for encoder in self._encoders().values():
            encoder.save(folder / _ENCODER)

    def _encoders(self) -> dict[str, Pretrained]:
        return {f"{name}.": m for name, m in self.named_modules() if isinstance(m, Pretrained)}

    def _own_weights(self) -> dict[str, Tensor]:
        """All but an encoder's, which transformers stores so that later versions can read it."""
        others = tuple(self._encoders())
        return {name: w for name, w in self.state_dict().items() if not name.startswith(others)}

    def cut(self, texts: Sequence[str]) -> list[Cut]:
        cuts = [self.body.cut(text, None) for text in texts]
        self.body.prepare([piece for cut in cuts for piece in cut.pieces])
        return cuts

    def training_pieces(self, examples: Sequence[Example]) -> list[Piece]:
        """Pieces with their right tags, whose frequencies also set the weights of the loss."""
        codes = {tag: code for code, tag in enumerate(self.tags)}
        pieces = []
        for example in examples:
            cut = self.body.cut(example.text, example.spans)
            tags = [codes[tag] for tag in encode(cut.units, example.spans, self.body.scheme)]
            for piece in cut.pieces:
                piece.inputs["tags"] = torch.tensor(tags[piece.window.start : piece.window.end])
            pieces += cut.pieces
        self.body.prepare(pieces)
        if self.settings.class_weights:
            counts = torch.cat([p.inputs["tags"] for p in pieces]).bincount(minlength=len(codes))
            self.head.weights = class_weights(counts, self.settings.class_weights)
        return pieces

    def _read(self, batch: Sequence[Piece]) -> tuple[Tensor, Tensor, Tensor | None]:
        inputs, lengths = collate(batch)
        scores = self.head.emit(self.body(inputs, lengths))
        return scores, torch.arange(scores.shape[1]) < lengths[:, None], inputs.get("tags")

    def loss(self, batch: Sequence[Piece]) -> Tensor:
        scores, mask, tags = self._read(batch)
        return self.head.loss(scores, tags, mask)

    @torch.no_grad()
    def find(self, cuts: Sequence[Cut]) -> list[list[Span]]:
        kept: dict[int, list[tuple[str, float]]] = {}
        for batch in by_length(piece for cut in cuts for piece in cut.pieces):
            scores, mask, _ = self._read(batch)
            paths = self.head.decode(scores, mask)
            for piece, path, chances in zip(batch, paths, scores.softmax(-1), strict=True):
                sure = chances[torch.arange(len(path)), path].tolist()
                read = [(self.tags[code], chance) for code, chance in zip(path, sure, strict=True)]
                start, _, keep_start, keep_end = piece.window
                kept[id(piece)] = read[keep_start - start : keep_end - start]
        return [_spans(cut, [unit for p in cut.pieces for unit in kept[id(p)]]) for cut in cuts]


def _spans(cut: Cut, tagged: Sequence[tuple[str, float]]) -> list[Span]:
    tags = [tag for _, (tag, _) in zip(cut.units, tagged, strict=True)]
    return [
        Span(
            cut.units[first][0],
            cut.units[stop - 1][1],
            kind,
            fmean(chance for _, chance in tagged[first:stop]),
            SOURCE,
        )
        for first, stop, kind in runs(tags)
    ]
