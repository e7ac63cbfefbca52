"""CPS-LSTM: a BiLSTM over characters, lexicon matches fused into each, and a second BiLSTM.

It is smaller than the published model, and adds embeddings of character pairs, each term's type
and a residual connection.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from pii.spans import Span
from pii.taggers.examples import Example
from pii.taggers.known_terms import KnownTerms, annotated_terms
from pii.taggers.networks.base import (
    Body,
    BothWays,
    Cut,
    Dropout,
    EmbeddingTable,
    Inputs,
    Piece,
    frequent,
)
from pii.taggers.units import plain_characters, split_passages
from pii.text.windows import Window

_HEADS, _HEAD_WIDTH = 8, 8
_TERM_WIDTH = _HEADS * _HEAD_WIDTH
_CONTEXT = 10  # characters read beyond a passage, for an entity that a cut runs through
_LONGEST_TERM = 50
_MISS = 0.15  # the share of matches hidden in training, since new text has new terms


def _pairs(characters: str) -> list[str]:
    return [first + second for first, second in pairwise(characters + " ")]


def learn_vocabulary(
    examples: Sequence[Example], settings: Any, extra: Mapping[str, str]
) -> dict[str, Any]:
    texts = [plain_characters(example.text) for example in examples]
    counts = annotated_terms(examples) if settings.fusion != "none" else {}
    counts = {term: kinds for term, kinds in counts.items() if 1 < len(term) <= _LONGEST_TERM}
    listed = KnownTerms(extra).types
    return {
        "characters": frequent("".join(texts)),
        "pairs": frequent(pair for text in texts for pair in _pairs(text)),
        "lexicon": {term: kinds.most_common(1)[0][0] for term, kinds in counts.items()} | listed,
        "lone": [term for term, kinds in counts.items() if kinds.total() == 1],
    }


def roles(matches: Tensor, steps: int) -> Tensor:
    """[batch, 3, character, match]: 1 where a character begins, is inside, or ends a match."""
    start, last = matches[:, None, :, 0], matches[:, None, :, 1] - 1
    at = torch.arange(steps)[None, :, None]
    sets = torch.stack([at == start, (start < at) & (at < last), at == last], 1)
    return (sets & (last >= 0)[:, None]).float()


def fuse(members: Tensor, terms: Tensor, scores: Tensor) -> Tensor:
    """For each set in `members` and each head, the softmax-weighted mean of its terms; else 0.

    `members` is [batch, set, match], `terms` [batch, match, head, width], and `scores`
    [batch, match, head, 1].
    """
    weights = scores.clamp(-15, 15).exp()
    sums = (members @ (weights * terms).flatten(2)).unflatten(2, terms.shape[2:])
    totals = (members @ weights.flatten(2))[..., None]
    return (sums / (totals + (totals == 0))).flatten(2)


class Fusion(nn.Module):
    """Equations 2 to 7 of the paper. A term's vector also carries its type in the lexicon."""

    def __init__(self, width: int, types: Sequence[str], *, attention: bool) -> None:
        super().__init__()
        self.project = nn.Linear(width, _TERM_WIDTH)
        self.types = EmbeddingTable(types, _TERM_WIDTH)
        self.effect = nn.Linear(width, 2) if attention else None
        if attention:
            self.importance = nn.Sequential(
                nn.Linear(_HEAD_WIDTH, _HEAD_WIDTH), nn.ReLU(), nn.Linear(_HEAD_WIDTH, 1)
            )

    def forward(self, characters: Tensor, matches: Tensor) -> Tensor:
        count, steps, _ = characters.shape
        if self.training:
            matches = matches * (torch.rand(*matches.shape[:2], 1) > _MISS)
        sets = roles(matches, steps)
        spelling = torch.zeros(count, matches.shape[1], steps)
        if self.effect:  # each character of a term is weighed against the term's first
            own, other = self.effect(characters).unbind(-1)
            first = own.gather(1, matches[..., 0])
            spelling = nn.functional.leaky_relu(first[..., None] + other[:, None])
        spelling = spelling.masked_fill(sets.sum(1).transpose(1, 2) == 0, -1e9).softmax(-1)
        terms = self.project(spelling @ characters) + self.types(matches[..., 2])
        terms = terms.unflatten(-1, (_HEADS, _HEAD_WIDTH))
        scores = self.importance(terms) if self.effect else torch.zeros_like(terms[..., :1])
        return fuse(sets.transpose(1, 2).flatten(1, 2), terms, scores).reshape(count, steps, -1)


class CharacterNetwork(Body):
    scheme = "BIOE"

    def __init__(self, settings: Any, vocabulary: dict[str, Any]) -> None:
        super().__init__()
        self._window = settings.window
        self._lexicon, self._lone = KnownTerms(vocabulary["lexicon"]), set(vocabulary["lone"])
        size, self.width = min(64, settings.hidden), 2 * settings.hidden
        self.characters = EmbeddingTable(vocabulary["characters"], size, forget=0.05)
        self.pairs = EmbeddingTable(vocabulary["pairs"], size, forget=0.25)
        self.dropout = Dropout(0.25)
        self.first = BothWays(2 * size, settings.hidden)
        self.fusion, fused = None, 0
        if settings.fusion != "none":
            types = sorted(set(self._lexicon.types.values()))
            self.fusion = Fusion(self.width, types, attention=settings.fusion == "attention")
            fused = 3 * _TERM_WIDTH
        self.second = BothWays(self.width + fused, settings.hidden)

    def cut(self, text: str, gold: Sequence[Span] | None) -> Cut:
        plain = plain_characters(text)
        # A term known from this example alone would give its answer away, as none does later.
        hidden = {plain[span.start : span.end] for span in gold or ()} & self._lone
        pieces = []
        for start, end in split_passages(text, self._window):
            window = Window(max(0, start - _CONTEXT), min(len(text), end + _CONTEXT), start, end)
            pieces.append(Piece(window, self._describe(plain[window.start : window.end], hidden)))
        return Cut([(at, at + 1) for at in range(len(text))], pieces)

    def _describe(self, text: str, hidden: set[str]) -> Inputs:
        inputs = {
            "characters": self.characters.encode(text),
            "pairs": self.pairs.encode(_pairs(text)),
        }
        if self.fusion:
            found = [s for s in self._lexicon.matches(text) if text[s.start : s.end] not in hidden]
            kinds = self.fusion.types.encode(span.type for span in found).tolist()
            rows = [(span.start, span.end, kind) for span, kind in zip(found, kinds, strict=True)]
            inputs["matches"] = torch.tensor(rows or [(0, 0, 0)])
        return inputs

    def forward(self, inputs: Inputs, lengths: Tensor) -> Tensor:
        codes = torch.cat([self.characters(inputs["characters"]), self.pairs(inputs["pairs"])], -1)
        states = self.first(self.dropout(codes), lengths)
        fused = [self.fusion(states, inputs["matches"])] if self.fusion else []
        # Adding the first layer's output lets two layers learn as quickly as one.
        return self.dropout(
            states + self.second(self.dropout(torch.cat([states, *fused], -1)), lengths)
        )
