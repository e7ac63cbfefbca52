"""Run a language model's linear layers in 8-bit integers, on an x86 CPU. Imports torch.

That is several times as fast as float32. Plain dynamic quantisation garbles a small model, whose
activations have a few huge entries. So each token gets a scale of its own, and a Hadamard rotation
first spreads those entries over their neighbours; the weights get the same rotation, which cancels.
"""

from typing import Any

import torch
from scipy.linalg import hadamard

BLOCK = 32
ZERO = 128
LARGEST_ERROR = 0.05
_ROWS_AT_ONCE = 128  # so few stay in the CPU's cache while they are rounded
_ROTATION = torch.tensor(hadamard(BLOCK) / BLOCK**0.5, dtype=torch.float32)


class Int8Linear(torch.nn.Module):
    """`largest` bounds the weights' integers."""

    def __init__(self, layer: Any, largest: int) -> None:
        super().__init__()
        given = layer.weight.detach()
        weights, scales = torch.empty(given.shape, dtype=torch.int8), torch.empty(len(given), 1)
        for start in range(0, len(given), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            weights[rows], scales[rows] = _rounded(given[rows], largest)
        self._weights = torch.ops.onednn.qlinear_prepack(weights, None)
        self._scales, self._zeros = scales.ravel(), torch.zeros(len(scales), dtype=torch.long)
        self._bias = layer.bias

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        values, scales = _rounded(inputs.flatten(0, -2), ZERO - 1)
        given = (values.add_(ZERO).to(torch.uint8), 1.0, ZERO)
        weights = (self._weights, self._scales, self._zeros, None)
        plain: tuple[object, ...] = (1.0, 0, torch.float32, "none", [], "")
        outputs = torch.ops.onednn.qlinear_pointwise(*given, *weights, *plain).mul_(scales)
        outputs = outputs.to(inputs.dtype).unflatten(0, inputs.shape[:-1])
        return outputs if self._bias is None else outputs + self._bias


def quantize(model: Any) -> None:
    """Replace the model's linear layers, if this machine has the instructions."""
    # Without VNNI instructions, products of full-range integers overflow.
    largest = next(filter(_works, (127, 63)), None)
    if largest is None:
        return
    for parent in list(model.modules()):
        for name, layer in list(parent.named_children()):
            if type(layer) is torch.nn.Linear and layer.in_features % BLOCK == 0:
                setattr(parent, name, Int8Linear(layer, largest))


def _works(largest: int) -> bool:
    if torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"):
        return False
    layer = torch.nn.Linear(4 * BLOCK, BLOCK, bias=False).requires_grad_(False)
    layer.weight[:] = (torch.ones(BLOCK, 4, BLOCK) @ _ROTATION).flatten(1)  # the worst case
    try:
        found = Int8Linear(layer, largest)(layer.weight)
    except (AttributeError, RuntimeError):  # this build of torch lacks the operators
        return False
    return torch.allclose(found, layer(layer.weight), rtol=LARGEST_ERROR)


def _rounded(rows: torch.Tensor, largest: int) -> tuple[torch.Tensor, torch.Tensor]:
    """The rotated rows as whole numbers up to `largest`, and each row's scale."""
    rotated = (rows.float().reshape(-1, BLOCK) @ _ROTATION).view(rows.shape)
    scales = rotated.abs().amax(dim=1, keepdim=True).clamp_min_(1e-9).div_(largest)
    return rotated.div_(scales).round_(), scales
