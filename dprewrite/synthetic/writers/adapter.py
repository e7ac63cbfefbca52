"""The adapter: a low-rank change to a model's weights (LoRA; Hu et al. 2021). Imports torch."""

import hashlib
from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

ADAPTER = Path(__file__).with_name("adapter.safetensors")
RANK, SCALE = 4, 8


class LowRankChange(torch.nn.Module):
    """Adds a trainable product of two thin matrices to a linear layer. It starts as zero."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self.down = torch.nn.Linear(layer.in_features, RANK, bias=False)
        self.up = torch.nn.Linear(RANK, layer.out_features, bias=False)
        torch.nn.init.zeros_(self.up.weight)
        layer.register_forward_hook(lambda _, inputs, outputs: outputs + self(*inputs))

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return self.up(SCALE * self.down(inputs))


def save_adapter(model: Any, changes: dict[str, LowRankChange], file: Path = ADAPTER) -> None:
    """`changes` is keyed by the names of the model's layers."""
    matrices = {
        f"{name}:{side}": getattr(change, side).weight.detach().half()
        for name, change in changes.items()
        for side in ("down", "up")
    }
    save_file(matrices, file, {"model": _fingerprint(model)})


def has_adapter(model: Any, file: Path = ADAPTER) -> bool:
    """Whether the adapter was made for this model, under whatever name or folder it was loaded."""
    with safe_open(file, "pt") as adapter:
        return adapter.metadata()["model"] == _fingerprint(model)


def merge_adapter(
    model: Any, file: Path = ADAPTER, *, then: Callable[[Any], object] = lambda module: None
) -> None:
    """Add the changes to the weights, so that they cost nothing when the model runs.

    `then` gets each module once its layers are changed, so it can shrink them before the next grow.
    """
    matrices = load_file(file)
    layers = {key.partition(":")[0] for key in matrices}
    for module, names in groupby(sorted(layers), lambda name: name.rpartition(".")[0]):
        for name in names:
            weight = model.get_submodule(name).weight
            change = matrices[f"{name}:up"].float() @ matrices[f"{name}:down"].float()
            weight.data = change.mul_(SCALE).add_(weight.data)
        then(model.get_submodule(module))


def _fingerprint(model: Any) -> str:
    weights = dict(model.named_parameters())
    samples = [weights[name].detach().flatten()[:16].float() for name in sorted(weights)]
    return hashlib.sha256(torch.cat(samples).numpy().tobytes()).hexdigest()
