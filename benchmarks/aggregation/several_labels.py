"""Macro-F1 of each method where an item may have several labels, on simulated crowds.

    python -m benchmarks.aggregation.several_labels [CROWD ...] [--seeds N ...] [--peer]

--peer adds crowd-kit's BinaryRelevance around its Dawid-Skene, which needs crowd-kit and is slow.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from aggregation import aggregate

CROWDS: dict[str, dict] = {
    "all read": {"guessers": 0},
    "a fifth tick at random": {},
    "half tick at random": {"guessers": 0.5},
    "a third tick the common labels": {"guessers": 0.33, "guess": "common"},
    "a third tick nothing or much": {"guessers": 0.33, "guess": "extreme"},
    "two votes an item": {"votes": 2},
    "five votes a worker": {"workers": 400},
    "blind spots": {"blind": 0.2},
    "ambiguous items": {"ambiguous": 0.5},
    "4 labels": {"labels": 4, "per_item": 1.3},
    "60 items": {"items": 60, "labels": 10, "votes": 3},
}


def simulate(
    seed: int,
    *,
    items: int = 500,
    labels: int = 24,
    per_item: float = 1.8,
    workers: int = 20,
    votes: int = 4,
    guessers: float = 0.2,
    guess: str = "even",
    blind: float = 0,
    ambiguous: float = 0.15,
) -> tuple[pd.DataFrame, np.ndarray]:
    """The votes, and the true ticks. A label's share falls with its rank.

    A reader overlooks up to 35% of what they see, and ticks a few labels too many. They are `blind`
    to some labels. An `ambiguous` label is seen by only some readers, and so is a wrong one.
    """
    random = np.random.default_rng(seed)
    share = np.arange(1.0, labels + 1) ** -0.8
    share *= per_item / share.sum()
    truth = random.random((items, labels)) < share
    doubtful = random.random(truth.shape) < ambiguous * np.where(truth, 1, np.roll(share, 1))
    plain = np.where(doubtful, np.abs(truth - random.uniform(0, 0.6, truth.shape)), truth)

    item = np.repeat(np.arange(items), votes)
    worker = random.random((items, workers)).argsort(axis=1)[:, :votes].ravel()
    finds = random.uniform(0.65, 0.98, (workers, 1))
    finds = np.where(random.random((workers, labels)) < blind, 0.1, finds)
    slips = random.uniform(0, 0.25, (workers, 1)) * (share + share.mean()) / 2
    chance = plain[item] * finds[worker] + (1 - plain[item]) * slips[worker]
    habits = {"even": share.mean(), "common": share, "extreme": worker[:, None] % 2 * 0.4}
    chance = np.where(worker[:, None] < guessers * workers, habits[guess], chance)
    ticked = [list(np.flatnonzero(row)) for row in random.random(chance.shape) < chance]
    return pd.DataFrame({"task": item, "worker": worker, "label": ticked}), truth


def ours(votes: pd.DataFrame, shape: tuple[int, int], method: str) -> np.ndarray:
    result = aggregate(votes, method=method, labels=range(shape[1]), multiple=True)
    return result.posteriors.to_numpy() > 0.5


def peer(votes: pd.DataFrame, shape: tuple[int, int]) -> np.ndarray:
    from crowdkit.aggregation import BinaryRelevance, DawidSkene

    found = np.zeros(shape, bool)
    for item, labels in BinaryRelevance(DawidSkene()).fit_predict(votes).items():
        found[item, labels] = True
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crowds", nargs="*", default=list(CROWDS), help=", ".join(CROWDS))
    parser.add_argument("--seeds", type=int, nargs="+", default=range(1000, 1003))
    parser.add_argument("--peer", action="store_true")
    args = parser.parse_args()
    methods: dict[str, Callable] = {m: partial(ours, method=m) for m in ("mv", "ds", "auto")}
    methods |= {"crowd-kit": peer} if args.peer else {}

    rows = []
    for crowd in args.crowds:
        for votes, truth in (simulate(seed, **CROWDS[crowd]) for seed in args.seeds):
            for method, run in methods.items():
                start = time.process_time()
                found = run(votes, truth.shape)
                seconds = time.process_time() - start
                f1 = f1_score(truth, found, average="macro", zero_division=1)
                rows.append({"crowd": crowd, "method": method, "F1": f1, "seconds": seconds})
    table = pd.DataFrame(rows).groupby(["crowd", "method"], sort=False).mean()
    for part in (table["F1"].unstack(sort=False), table.groupby("method", sort=False).mean().T):
        print(part.to_string(float_format="{:.3f}".format), end="\n\n")


if __name__ == "__main__":
    main()
