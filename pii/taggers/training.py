"""The one training loop."""

import logging
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import torch

from corpus.errors import InputError
from corpus.progress import progress
from corpus.tables.cells import clean
from pii.spans import unite
from pii.taggers.examples import Example
from pii.taggers.networks.base import Piece
from pii.taggers.networks.labeller import Labeller
from pii.taggers.scoring import score
from pii.taggers.settings import Settings

_FEWEST_TO_HOLD_OUT = 50
# Few examples get smaller batches, or training would end after a handful of steps.
_SMALLEST_BATCH, _FEWEST_BATCHES = 8, 25
_WARM_UP = 0.1
_POOL = 20  # batches that are sorted by length together
_FRESH_RATE = 3e-3  # for the new layer on top of a pretrained encoder

logger = logging.getLogger(__name__)


def train(
    examples: Sequence[Example],
    settings: Settings,
    validation: Sequence[Example] | None,
    lexicon: Mapping[str, str],
) -> tuple[Labeller, list[float]]:
    """The trained model, and each epoch's F1. `settings` must have its defaults filled in."""
    shuffler = random.Random(settings.seed)
    examples = _tidy(examples)
    if not any(example.spans for example in examples):
        raise InputError("No example has a span, so there is nothing to learn. Annotate some.")
    if validation is None:
        examples, validation = (
            hold_out(examples, shuffler) if settings.epochs != 1 else (examples, [])
        )
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(settings.seed)
        labeller = Labeller.create(settings, examples, lexicon)
        return labeller, _fit(labeller, examples, _tidy(validation), shuffler)


def _tidy(examples: Sequence[Example]) -> list[Example]:
    """One tag a unit cannot express overlap, so overlapping spans become their union."""
    filled = (example for example in examples if example.text.strip())
    return [replace(e, text=clean(e.text), spans=tuple(unite(e.spans))) for e in filled]


def hold_out(
    examples: Sequence[Example], shuffler: random.Random
) -> tuple[list[Example], list[Example]]:
    """A tenth of the distinct texts, but never the last example of a type."""
    texts = list(dict.fromkeys(example.text for example in examples))
    if len(texts) < _FEWEST_TO_HOLD_OUT:
        logger.warning("Too few examples to hold some out, so there is no early stopping.")
        return list(examples), []
    needed = {span.type: example.text for example in examples for span in example.spans}
    held = set(shuffler.sample(texts, len(texts) // 10)) - set(needed.values())
    return [e for e in examples if e.text not in held], [e for e in examples if e.text in held]


def rate_factor(step: int, steps: int) -> float:
    """Rises to 1 over the first tenth of training, then falls in a line towards 0."""
    rising = max(1, round(_WARM_UP * steps))
    return min((step + 1) / rising, (steps - step) / (steps - rising + 1))


def _batches(pieces: list[Piece], size: int, shuffler: random.Random) -> Iterator[list[Piece]]:
    """Random batches of pieces of about one length, which spend little on padding.

    Not of exactly one: texts of a length are often of a kind, and a batch needs a mix.
    """
    pieces = shuffler.sample(pieces, len(pieces))
    batches = []
    for start in range(0, len(pieces), size * _POOL):
        pool = pieces[start : start + size * _POOL]
        pool.sort(key=lambda piece: len(piece) + shuffler.uniform(0, 8))
        batches += [pool[at : at + size] for at in range(0, len(pool), size)]
    yield from shuffler.sample(batches, len(batches))


def _fit(
    labeller: Labeller, examples: list[Example], validation: list[Example], shuffler: random.Random
) -> list[float]:
    settings: Any = labeller.settings
    pieces = labeller.training_pieces(examples)
    held_out = labeller.cut([example.text for example in validation])
    learnt = [weight for weight in labeller.parameters() if weight.requires_grad]
    optimiser = _optimiser(labeller, settings)
    size = min(settings.batch_size, max(_SMALLEST_BATCH, len(pieces) // _FEWEST_BATCHES))
    steps = settings.epochs * math.ceil(len(pieces) / size)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: rate_factor(step, steps))
    history: list[float] = []
    best: list[torch.Tensor] = []
    with progress("Training", steps, "batches") as bar:
        for _ in range(settings.epochs):
            labeller.train()
            for batch in _batches(pieces, size, shuffler):
                optimiser.zero_grad()
                labeller.loss(batch).backward()
                if not torch.nn.utils.clip_grad_norm_(learnt, 1.0).isfinite():
                    raise InputError("Training diverged. Lower the learning rate.")
                optimiser.step()
                schedule.step()
                bar.update()
            if validation:
                history.append(score(validation, labeller.eval().find(held_out)).spans.f1)
                bar.set_postfix(f1=f"{history[-1]:.3f}", refresh=False)
                if history[-1] == max(history):
                    best = [weight.detach().clone() for weight in learnt]
                if has_stalled(history, settings.patience):
                    break
    for weight, kept in zip(learnt, best, strict=False):
        weight.data = kept
    return history


def has_stalled(history: Sequence[float], patience: int) -> bool:
    """Whether the best F1 is `patience` epochs old. A model that finds nothing yet goes on."""
    return max(history) > 0 and history.index(max(history)) + patience < len(history)


def _optimiser(labeller: Labeller, settings: Any) -> torch.optim.Optimizer:
    rate = settings.learning_rate
    head_rate = max(rate, _FRESH_RATE) if settings.model == "transformer" else rate
    groups = [
        {"params": [w for w in labeller.body.parameters() if w.requires_grad], "lr": rate},
        {"params": list(labeller.head.parameters()), "lr": head_rate},
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
