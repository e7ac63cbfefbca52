"""Continue many prompts at once, paying only once for what they share. Imports torch.

An ordinary batch holds a copy of the shared start for each prompt, and on a CPU moving those copies
takes longer than the model does. Here the model's attention is replaced by one that keeps a single
copy of the *stems* that prompts start with, and a short memory for each *slot* in which a text is
being written. A slot whose text has ended takes the next prompt, so the batch stays full.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface

ATTENTION = "crowdveil-branches"
LEAST_AGREEMENT = 0.99


def prefix_tree(sequences: Sequence[list[int]]) -> tuple[list[int], Tensor, list[list[int]]]:
    """Lay sequences of tokens in one row, in which a start that some share stands only once.

    Returns the row, which places each place attends to, and the places of each sequence.
    """
    places: dict[tuple[int, int], int] = {}  # from a parent's place and a token
    paths = []
    for sequence in sequences:
        path = [-1]
        for token in sequence:
            path.append(places.setdefault((path[-1], token), len(places)))
        paths.append(path[1:])
    sees = torch.eye(len(places), dtype=torch.bool)
    for (parent, _), place in places.items():
        if parent >= 0:
            sees[place] |= sees[parent]
    return [token for _, token in places], sees, paths


class Branches:
    """Reads the `stems`, and has `slots` that can each add `length` tokens to one of them.

    The model must have passed through `adapt`.
    """

    def __init__(self, model: Any, stems: Sequence[list[int]], *, slots: int, length: int) -> None:
        self._model, self._shape = model, (slots, length)
        self._shared: dict[Any, tuple[Tensor, Tensor]] = {}  # keys and values, by layer
        self._own: dict[Any, tuple[Tensor, Tensor]] = {}
        self._buffers: dict[str, Tensor] = {}
        tokens, sees, paths = prefix_tree(stems)
        self._stems, self._mask = sees[[path[-1] for path in paths]], sees.to(model.device)
        self._forward(tokens, sees.sum(dim=1) - 1, [0])

    def step(self, moves: Sequence[tuple[int, int, int, int]], wanted: list[int]) -> Tensor:
        """Make the moves, and return the logits of the next token after the `wanted` ones.

        A move is a slot, its stem, how many tokens the slot holds already, and one more token.
        """
        slots, stems, places, tokens = torch.tensor(moves).T
        own = torch.arange(self._shape[1]) <= places[:, None]
        sees = torch.ones(self._shape[0], self._stems.shape[1] + own.shape[1]).bool()
        sees[slots] = torch.cat([self._stems[stems], own], dim=1)
        self._mask = torch.where(sees, 0, -torch.inf).to(self._model.device, self._model.dtype)
        self._slots, self._places = slots.to(self._model.device), places.to(self._model.device)
        positions = self._stems[stems].sum(dim=1) + places
        return self._forward(tokens.tolist(), positions, wanted or [0])[: len(wanted)]

    def _forward(self, tokens: list[int], positions: Tensor, wanted: list[int]) -> Tensor:
        device = self._model.device
        with torch.inference_mode():
            output = self._model(
                input_ids=torch.tensor([tokens], device=device),
                position_ids=positions[None].to(device),
                logits_to_keep=torch.tensor(wanted, device=device),
                use_cache=False,
                branches=self,
            )
        return output.logits[0].float().cpu()

    def attend(self, layer: Any, query: Tensor, key: Tensor, value: Tensor, scale: float) -> Tensor:
        """From [1, heads, tokens, width] to [1, tokens, heads, width]."""
        groups, width = key.shape[1], key.shape[3]
        if layer not in self._shared:  # the stems are being read
            self._shared[layer] = (key[0].mT.contiguous(), value[0].contiguous())
            self._own[layer] = tuple(key.new_zeros(2, groups, *self._shape, width))
            return torch.nn.functional.scaled_dot_product_attention(
                query, key, value, self._mask, scale=scale, enable_gqa=True
            ).transpose(1, 2)
        (shared_keys, shared_values), (keys, values) = self._shared[layer], self._own[layer]
        keys[:, self._slots, self._places] = key[0]
        values[:, self._slots, self._places] = value[0]
        used, shared = len(self._mask), shared_values.shape[1]
        queries = query.new_zeros(groups, used, query.shape[1] // groups, width)
        queries[:, self._slots] = scale * query[0].unflatten(0, (groups, -1)).transpose(1, 2)
        to_shared = self._buffer("shared", groups, queries.shape[1] * queries.shape[2], shared)
        torch.bmm(queries.flatten(1, 2), shared_keys, out=to_shared)
        weights = self._buffer("all", *queries.shape[:3], self._mask.shape[1])
        torch.cat([to_shared.unflatten(1, (used, -1)), queries @ keys.mT], dim=3, out=weights)
        torch.softmax(weights.add_(self._mask[:, None]), dim=3, out=weights)
        to_shared.copy_(weights.flatten(1, 2)[..., :shared])
        mixed = (to_shared @ shared_values).view_as(queries)
        mixed += weights[..., shared:] @ values
        return mixed[:, self._slots].transpose(0, 1).flatten(1, 2)[None]

    def _buffer(self, name: str, *shape: int) -> Tensor:
        """Fresh memory of this size costs more to map than to fill, so it is used again."""
        if name not in self._buffers:
            self._buffers[name] = torch.empty(0, dtype=self._model.dtype, device=self._model.device)
        return self._buffers[name].resize_(shape)


def adapt(model: Any, tokens: list[int]) -> None:
    """Give the model this attention. Raises ValueError if that changes how it reads `tokens`."""
    with torch.inference_mode():
        expected = model(torch.tensor([tokens], device=model.device)).logits[0, -1].float().cpu()
    AttentionInterface.register(ATTENTION, _attention)
    model.set_attn_implementation(ATTENTION)
    branches = Branches(model, [tokens[:0:-1], tokens[:-2]], slots=2, length=2)
    branches.step([(0, 0, 0, tokens[0]), (1, 1, 0, tokens[-2])], [])
    found = branches.step([(1, 1, 1, tokens[-1])], [0])[0]
    if not torch.corrcoef(torch.stack([found, expected]))[0, 1] > LEAST_AGREEMENT:
        raise ValueError("its attention is of a kind that cannot write many texts at once")


def _attention(
    layer: Any, query: Tensor, key: Tensor, value: Tensor, *_: Any, **options: Any
) -> tuple[Tensor, None]:
    scale = options.get("scaling") or query.shape[-1] ** -0.5
    return options["branches"].attend(layer, query, key, value, scale), None
