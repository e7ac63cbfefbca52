"""The autoencoder: a projection from a text's features to the latent, and a small decoder.

The decoder is a feed-forward language model, not a recurrent one. It trains on all positions at
once, and Opacus gets its per-record gradients cheaply. No layer mixes the records of a batch.
"""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from dprewrite.adept.mechanism import LatentMechanism
from dprewrite.adept.vocabulary import END, UNKNOWN
from dprewrite.noise import Noise

MAX_TOKENS = 48
PADDING = -100
_CONTEXT = 3
_POSITION_SCALES = (1.0, 3.0, 9.0, 27.0)
_WORD_DROPOUT = 0.2
_LATENT_DROPOUT = 0.1
_GUIDANCE = 0.5
_PLAUSIBLE = 0.3  # of the likeliest token's probability


class Autoencoder(nn.Module):
    def __init__(self, *, features: int, latent: int, tokens: int, width: int, hidden: int) -> None:
        super().__init__()
        self.shape = {
            "features": features,
            "latent": latent,
            "tokens": tokens,
            "width": width,
            "hidden": hidden,
        }
        self.projection = nn.Linear(features, latent, bias=False)
        self.embeddings = nn.Embedding(tokens, width)
        self.read_latent = nn.Linear(latent, 2 * hidden)
        self.read_context = nn.Linear((_CONTEXT + 1) * width + len(_POSITION_SCALES), hidden)
        self.mix = nn.Linear(hidden, hidden)
        self.predict = nn.Linear(hidden, width)
        self.logits = nn.Linear(width, tokens)
        self.logits.weight = self.embeddings.weight

    @torch.no_grad()
    def initialise(self, frequencies: Tensor, generator: torch.Generator) -> None:
        """Start from the tokens' frequencies, and weights drawn from `generator` alone."""
        for layer in self.children():
            nn.init.normal_(layer.weight, std=layer.weight.shape[1] ** -0.5, generator=generator)
            if getattr(layer, "bias", None) is not None:
                nn.init.zeros_(layer.bias)
        self.logits.bias.copy_(frequencies.log())

    def encode(self, features: Tensor) -> Tensor:
        """Unit vectors: the surface of the ball is where signal stands out most from noise."""
        return functional.normalize(self.projection(features), dim=-1)

    def forward(
        self, features: Tensor, targets: Tensor, mechanism: LatentMechanism, noise: Noise
    ) -> Tensor:
        """The decoder's state before each target token, under the noise that it will meet.

        Dropout draws from `noise` too. Under DP-SGD, a predictable generator would let one
        record's presence shift the draws, and so the gradients, of all the others.
        """
        latents = self.encode(features) + _rehearsal_noise(len(features), mechanism, noise)
        said = targets[:, :-1].clamp(min=END)
        if self.training:
            # Without this the decoder leans on the words so far, and ignores the latent.
            dropped = noise.bulk_bernoulli(_WORD_DROPOUT, *said.shape)
            said = said.masked_fill(torch.from_numpy(dropped), UNKNOWN)
            # And this teaches it what is usual, which decoding compares against.
            blind = noise.bulk_bernoulli(_LATENT_DROPOUT, len(latents), 1)
            latents = latents.masked_fill(torch.from_numpy(blind), 0)
        return self._states(latents, self._contexts(said), mechanism)

    def _contexts(self, said: Tensor) -> Tensor:
        """After each prefix of `said`: its last few tokens, the sum of them all, and its length."""
        count, steps = said.shape[0], said.shape[1] + 1
        vectors = self.embeddings(functional.pad(said, (_CONTEXT, 0)))
        vectors = vectors * self.shape["width"] ** 0.5
        recent = [vectors[:, back : back + steps] for back in range(_CONTEXT)]
        lengths = torch.arange(1.0, steps + 1).unsqueeze(-1)
        summed = recent[-1].cumsum(dim=1) / lengths.sqrt()
        position = 4 * torch.exp(-lengths / torch.tensor(_POSITION_SCALES))
        return torch.cat([*recent, summed, position.expand(count, -1, -1)], dim=-1)

    def _states(self, latents: Tensor, contexts: Tensor, mechanism: LatentMechanism) -> Tensor:
        standardised = latents * (mechanism.size / (1 + mechanism.noise_power)) ** 0.5
        first, second = self.read_latent(standardised).unsqueeze(1).chunk(2, dim=-1)
        hidden = functional.relu(self.read_context(contexts) + first)
        return self.predict(hidden + functional.relu(self.mix(hidden) + second))

    @torch.no_grad()
    def decode(self, latents: Tensor, mechanism: LatentMechanism) -> list[list[int]]:
        """Tokens for each noisy latent: at least one, none unknown, and no pair twice."""
        outputs: list[list[int]] = [[] for _ in latents]
        rows = torch.arange(len(latents))
        said = torch.empty((len(latents), 0), dtype=torch.long)
        while len(rows) and said.shape[1] < MAX_TOKENS:
            tokens = self._next_tokens(latents[rows], said, mechanism)
            going = tokens != END
            rows, said = rows[going], torch.cat([said, tokens.unsqueeze(1)], dim=1)[going]
            for row, token in zip(rows.tolist(), said[:, -1].tolist(), strict=True):
                outputs[row].append(token)
        return outputs

    def _next_tokens(self, latents: Tensor, said: Tensor, mechanism: LatentMechanism) -> Tensor:
        """Among the plausible tokens, favour those that the latent makes likelier than usual.

        The likeliest token alone drifts to the commonest kind of text, and erases rare kinds.
        """
        contexts = self._contexts(said)[:, -1:]
        informed, blind = (
            self.logits(self._states(given, contexts, mechanism)[:, 0])
            for given in (latents, torch.zeros_like(latents))
        )
        informed[:, UNKNOWN] = -torch.inf
        informed.scatter_(1, _banned(said), -torch.inf)
        unlikely = informed < informed.amax(dim=1, keepdim=True) + math.log(_PLAUSIBLE)
        guided = informed + _GUIDANCE * (informed - blind)
        return guided.masked_fill(unlikely, -torch.inf).argmax(dim=1)


def _banned(said: Tensor) -> Tensor:
    """The tokens that would make an empty text, or start a loop, in each row."""
    if said.shape[1] == 0:
        return torch.full((len(said), 1), END)
    last = said[:, -1:]
    return torch.cat([last, said[:, 1:].masked_fill(said[:, :-1] != last, UNKNOWN)], dim=1)


def _rehearsal_noise(count: int, mechanism: LatentMechanism, noise: Noise) -> Tensor:
    """Noise like the mechanism's, from faster samplers."""
    shape = count, mechanism.size
    if mechanism.kind == "laplace":
        draws = np.log(noise.bulk_uniform(*shape) / noise.bulk_uniform(*shape))
    else:
        draws = noise.bulk_normal(*shape)
    return torch.tensor(mechanism.scale * draws, dtype=torch.float32)


def learning_schedule(
    optimiser: torch.optim.Optimizer, steps: int
) -> torch.optim.lr_scheduler.LambdaLR:
    """A short warm-up, the full rate until half way, then a straight line to zero."""
    return torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min(1, (step + 1) / 10, 2 * (1 - step / steps))
    )


def pad_targets(texts: Sequence[Sequence[int]]) -> Tensor:
    """What the decoder should say for each text: its first words, END, then PADDING."""
    targets = [[*numbers, END][:MAX_TOKENS] for numbers in texts]
    longest = max(map(len, targets))
    return torch.tensor([target + [PADDING] * (longest - len(target)) for target in targets])
