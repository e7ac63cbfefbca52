"""Teach the default writer to write from briefs, and save what it learnt as its adapter.

    python -m dprewrite.synthetic.writers.tuning

It takes about a quarter of an hour on one core.
"""

from typing import Any

import numpy as np
import torch

from corpus.models.load_transformer import load_pretrained
from corpus.progress import tracked
from dprewrite.synthetic.writers import DEFAULT_WRITER
from dprewrite.synthetic.writers.adapter import LowRankChange, save_adapter
from dprewrite.synthetic.writers.local_prompt import prompt
from dprewrite.synthetic.writers.shared_prefix import prefix_tree
from dprewrite.synthetic.writers.tuning.briefs_for_examples import Lesson, lessons

TUNED_LAYERS = 20  # the last ones
LEARNING_RATE, WARM_UP = 1e-3, 0.05


def loss(tokenizer: Any, model: Any, lesson: Lesson) -> torch.Tensor:
    """The mean surprise at the tokens of the lesson's texts, each after its own prompt."""
    prompts = ["".join(prompt(lesson.task, brief)) for brief in lesson.briefs]
    wholes = [f"{start} {text}\n" for start, text in zip(prompts, lesson.texts, strict=True)]
    given, sequences = tokenizer(prompts)["input_ids"], tokenizer(wholes)["input_ids"]
    tokens, sees, paths = prefix_tree([sequence[:-1] for sequence in sequences])
    places, targets = [], []
    for start, sequence, path in zip(given, sequences, paths, strict=True):
        places += path[len(start) - 1 :]
        targets += sequence[len(start) :]
    logits = model(
        input_ids=torch.tensor([tokens]),
        position_ids=sees.sum(dim=1)[None] - 1,
        attention_mask=torch.where(sees, 0, -torch.inf)[None, None],
        logits_to_keep=torch.tensor(places),
        use_cache=False,
    ).logits[0]
    return torch.nn.functional.cross_entropy(logits, torch.tensor(targets))


def main() -> None:
    torch.manual_seed(0)
    tokenizer, model = load_pretrained(DEFAULT_WRITER, "causal")
    model.requires_grad_(False)
    tuned = set(model.model.layers[-TUNED_LAYERS:].modules())
    changes = {
        name: LowRankChange(layer)
        for name, layer in model.named_modules()
        if layer in tuned and isinstance(layer, torch.nn.Linear)
    }
    weights = [weight for change in changes.values() for weight in change.parameters()]
    course = lessons(np.random.default_rng(0))
    optimiser = torch.optim.Adam(weights, betas=(0.8, 0.99))
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, LEARNING_RATE, len(course), pct_start=WARM_UP, cycle_momentum=False
    )
    for lesson in tracked(course, "Tuning the writer", "tasks"):
        optimiser.zero_grad()
        loss(tokenizer, model, lesson).backward()
        torch.nn.utils.clip_grad_norm_(weights, 1)
        optimiser.step()
        schedule.step()
    save_adapter(model, changes)


if __name__ == "__main__":
    main()
