"""Run a model's linear layers through oneDNN, on an x86 CPU. Importing this imports torch.

Torch gives float32 products to MKL, which leaves AVX-512 unused on AMD's processors. oneDNN uses it
on every maker's, and its results differ only in their last bits.
"""

from typing import Any

import torch

_USUAL_ROWS = 512  # a hint for the weights' layout, which then serves any number of rows


class _PackedLinear(torch.nn.Linear):
    """It keeps the plain weights too, since a trace for ONNX needs them."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__(layer.in_features, layer.out_features, device="meta")
        self.weight, self.bias = layer.weight, layer.bias
        self._packed = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), _USUAL_ROWS)

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        if torch.jit.is_tracing():
            return super().forward(input)
        return torch.ops.mkldnn._linear_pointwise(input, self._packed, self.bias, "none", [], "")


def use_onednn(model: Any) -> None:
    """Replace the model's linear layers, if this machine can. It cannot be trained afterwards."""
    if not _works():
        return
    for parent in list(model.modules()):
        for name, layer in list(parent.named_children()):
            if type(layer) is torch.nn.Linear:
                setattr(parent, name, _PackedLinear(layer))


def _works() -> bool:
    if torch.backends.cpu.get_cpu_capability() != "AVX512":
        return False
    layer, square = torch.nn.Linear(8, 8, bias=False, device="meta"), torch.ones(8, 8).tril()
    layer.weight = torch.nn.Parameter(square, requires_grad=False)
    try:
        return torch.equal(_PackedLinear(layer)(square), layer(square))
    except (AttributeError, RuntimeError):  # this build of torch lacks the operators
        return False
