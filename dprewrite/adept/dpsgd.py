"""DP-SGD (Abadi et al. 2016): Opacus clips each record's gradient, and `Noise` supplies chance.

Opacus's own sampler and noise come from a Mersenne Twister unless `secure_mode` is on, which
needs torchcsprng, a package that no longer installs.
"""

import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from opacus import GradSampleModule
from opacus.optimizers import DPOptimizer
from torch import Tensor, nn

from corpus.errors import CrowdveilError
from dprewrite.noise import Noise

# The noise is calibrated to gradients of norm 1. The difference is room for float32's rounding.
_CLIP_NORM = 0.999
_RECORDS_IN_MEMORY = 32


class _SecureOptimiser(DPOptimizer):
    def __init__(self, optimiser: torch.optim.Optimizer, sigma: float, noise: Noise) -> None:
        super().__init__(
            optimiser,
            noise_multiplier=sigma,
            max_grad_norm=_CLIP_NORM,
            expected_batch_size=None,
            loss_reduction="sum",
        )
        self._noise = noise

    def add_noise(self) -> None:
        for weight in self.params:
            noisy = torch.from_numpy(
                self.noise_multiplier * self._noise.bulk_normal(weight.numel())
            )
            # An empty sample has no gradient, and must still take its step.
            if weight.summed_grad is not None:
                noisy += weight.summed_grad.flatten()
            if not math.isfinite(noisy.sum()):
                raise CrowdveilError("DP-SGD met an undefined gradient, so its model is discarded.")
            weight.grad = noisy.to(weight.dtype).view_as(weight)


@dataclass(frozen=True)
class PrivateDescent:
    """Steps of the Poisson-sampled Gaussian mechanism, at this `rate` and `sigma`.

    `lengths` has one entry a record, and only orders the work within a step, to save on padding.
    """

    lengths: Sequence[int]
    rate: float
    sigma: float
    noise: Noise

    def steps(
        self,
        count: int,
        module: nn.Module,
        optimiser: torch.optim.Optimizer,
        loss: Callable[[list[int]], Tensor],
    ) -> Iterator[None]:
        """Take `count` steps on sums of gradients, yielding after each.

        `loss(rows)` is the sum of those records' losses. Each layer of `module` must see the
        records along its first axis, and no record's loss may depend on another record.
        """
        hooked = GradSampleModule(module, loss_reduction="sum")
        private = _SecureOptimiser(optimiser, self.sigma, self.noise)
        for _ in range(count):
            sample = np.flatnonzero(self.noise.bulk_bernoulli(self.rate, len(self.lengths)))
            rows = sorted(sample.tolist(), key=self.lengths.__getitem__)
            for start in range(0, len(rows), _RECORDS_IN_MEMORY):
                with warnings.catch_warnings():
                    warnings.filterwarnings("ignore", "Full backward hook is firing")
                    loss(rows[start : start + _RECORDS_IN_MEMORY]).backward()
                private.clip_and_accumulate()
                hooked.zero_grad(set_to_none=True)
            private.add_noise()
            optimiser.step()
            private.zero_grad(set_to_none=True)
            yield
        hooked.to_standard_module()
