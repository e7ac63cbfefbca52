"""Simulated crowds of many kinds, each returning (votes, gold), for the aggregation benchmarks."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

Crowd = tuple[pd.DataFrame, pd.Series]


def simulate(
    seed: int,
    *,
    items: int = 1000,
    workers: int = 40,
    votes: int = 5,
    shares: tuple[float, ...] = (0.5, 0.5),
    skill: tuple[float, float] = (0.6, 0.95),
    guessers: float = 0,
    constant: float = 0,
    contrary: float = 0,
    long_tail: float = 0,
    errors: str = "uniform",
    difficulty: str = "none",
) -> Crowd:
    """Workers are right with a chance drawn from `skill`, but for the given fractions of them."""
    random = np.random.default_rng(seed)
    classes = len(shares)
    gold = random.choice(classes, items, p=np.divide(shares, sum(shares)))
    activity = random.permutation(np.arange(1.0, workers + 1) ** -long_tail)
    worker = np.concatenate(
        [random.choice(workers, votes, False, activity / activity.sum()) for _ in range(items)]
    )
    item = np.repeat(np.arange(items), votes)

    right = np.eye(classes)
    accuracy = random.uniform(*skill, (workers, classes if errors == "personal" else 1, 1))
    if errors == "personal":
        wrong = random.dirichlet(np.full(classes, 0.5), (workers, classes)) + 1e-9
    elif errors == "neighbours":
        wrong = 0.2 ** np.abs(np.subtract.outer(np.arange(classes), np.arange(classes)))
    else:
        wrong = np.ones((classes, classes))
    wrong = wrong * (1 - right)
    confusion = accuracy * right + (1 - accuracy) * wrong / wrong.sum(axis=-1, keepdims=True)
    first, second, third = np.cumsum(np.multiply([guessers, constant, contrary], workers).round())
    confusion[: int(first)] = 1 / classes
    confusion[int(first) : int(second)] = right[-1]
    confusion[int(second) : int(third)] = confusion[int(second) : int(third), ::-1].copy()

    seen = gold[item]
    if difficulty != "none":
        # Each item has a second reading, to which it leads each worker with its own chance.
        lure = (gold + random.integers(1, classes, items)) % classes
        chance = random.uniform(0.2, 0.55, items) * (random.random(items) < 0.35)
        if difficulty == "first class":
            chance *= gold == 0
        seen = np.where(random.random(len(item)) < chance[item], lure[item], seen)
    label = (confusion[worker, seen].cumsum(axis=1) < random.random((len(item), 1))).sum(axis=1)
    return pd.DataFrame({"item": item, "worker": worker, "label": label}), pd.Series(gold)


def thresholds(seed: int, *, share: float, items: int = 1000, workers: int = 40) -> Crowd:
    """Items lie on a scale; each worker sees it through noise, and cuts it at their own point."""
    random = np.random.default_rng(seed)
    position = random.normal(size=items)
    position -= np.quantile(position, 1 - share)
    item = np.repeat(np.arange(items), 5)
    worker = random.random((items, workers)).argsort(axis=1)[:, :5].ravel()
    noise, cut = random.lognormal(-0.3, 0.6, workers), random.normal(0, 0.4, workers)
    label = position[item] + random.normal(0, noise[worker]) > cut[worker]
    votes = pd.DataFrame({"item": item, "worker": worker, "label": label.astype(int)})
    return votes, pd.Series((position > 0).astype(int))


_SMALL = partial(simulate, items=100, workers=20, guessers=0.2, skill=(0.8, 0.97))

CROWDS: dict[str, Callable[[int], Crowd]] = {
    "equal workers": partial(simulate, skill=(0.75, 0.75), workers=200),
    "half guess": partial(simulate, guessers=0.5),
    "a third give one answer": partial(simulate, constant=0.33, shares=(3, 2, 1)),
    "a fifth answer wrongly": partial(simulate, contrary=0.2),
    "two votes an item": partial(simulate, votes=2, shares=(0.7, 0.3)),
    "three votes a worker": partial(simulate, items=400, workers=700, shares=(4, 3, 2, 1, 1)),
    "a few do most": partial(simulate, workers=400, long_tail=1.1, guessers=0.2, shares=(3, 1, 1)),
    "20 classes": partial(simulate, items=500, shares=(1,) * 20, skill=(0.3, 0.8), votes=4),
    "personal confusions": partial(
        simulate, workers=12, shares=(1,) * 4, skill=(0.3, 0.95), errors="personal"
    ),
    "ratings": partial(simulate, shares=(1, 2, 3, 3, 1), skill=(0.35, 0.8), errors="neighbours"),
    "ambiguous items": partial(simulate, shares=(5, 3, 1, 1), difficulty="all", guessers=0.1),
    "ambiguous items, 15% class": partial(
        simulate, shares=(0.85, 0.15), difficulty="all", skill=(0.8, 0.98), votes=7
    ),
    "near misses, 15% class": partial(
        simulate, shares=(0.85, 0.15), difficulty="first class", skill=(0.8, 0.98), votes=7
    ),
    "a scale cut at 50%": partial(thresholds, share=0.5),
    "a scale cut at 15%": partial(thresholds, share=0.15),
    "100 items, 5% class": partial(_SMALL, shares=(0.95, 0.05)),
    "100 items, 6 classes": partial(_SMALL, shares=(8, 4, 2, 1, 1, 1), votes=3),
    "20 items": partial(_SMALL, items=20, workers=10, votes=3),
}
