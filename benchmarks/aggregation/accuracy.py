"""Accuracy of each method on simulated crowds of many kinds and, given DATA, on real votes.

    python -m benchmarks.aggregation.accuracy [DATA] [--seed N]

The real sets are also cut down, to three votes an item, to 100 items, and to one large class.
"""

import argparse
import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from aggregation import aggregate, score
from benchmarks.aggregation.crowds import CROWDS, Crowd

METHODS = ("mv", "mace", "ds", "auto")
VOTES_A_KIND = 10_000  # small crowds are drawn again until they add up to this many votes


def simulated(seed: int) -> Iterator[tuple[str, str, Crowd]]:
    for name, draw in CROWDS.items():
        drawn = repeat = 0
        while drawn < VOTES_A_KIND and repeat < 20:
            crowd = draw(seed + repeat)
            drawn, repeat = drawn + len(crowd[0]), repeat + 1
            yield "simulated", name, crowd


def real(data: Path, seed: int) -> Iterator[tuple[str, str, Crowd]]:
    random = np.random.default_rng(seed)
    for folder in sorted((data / "votes").iterdir()):
        votes = pd.read_csv(folder / "labels.csv")
        gold = pd.read_csv(folder / "gold.csv").set_index("item")["label"]
        yield "real", folder.name, (votes, gold)

        gold = gold.sample(frac=1, random_state=random)[:1000]
        three = votes.sample(frac=1, random_state=random).groupby("item").head(3)
        skewed = gold[(gold == gold.mode()[0]) | (random.random(len(gold)) < 0.15)]
        for name, cut_votes, cut_gold in [
            ("three votes an item", three, gold),
            ("100 items", votes, gold[:100]),
            ("one large class", votes, skewed),
        ]:
            yield "real, cut", name, (cut_votes[cut_votes["item"].isin(cut_gold.index)], cut_gold)


def measure(votes: pd.DataFrame, gold: pd.Series, method: str) -> dict[str, float]:
    result = aggregate(votes, method=method)
    scores = score(result.labels, gold, resamples=1)
    errors = result.posteriors.loc[gold.index].sub(pd.get_dummies(gold, dtype=float), fill_value=0)
    brier = (errors**2).sum(axis=1).mean()
    return {"accuracy": scores.accuracy, "macro F1": scores.macro_f1, "Brier": brier}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=os.environ.get("CROWDVEIL_DATA"))
    parser.add_argument("--seed", type=int, default=1000)
    args = parser.parse_args()

    crowds = [*(real(args.data, args.seed) if args.data else ()), *simulated(args.seed)]
    rows = [
        {"group": group, "set": name, "method": method, **measure(*crowd, method)}
        for group, name, crowd in crowds
        for method in METHODS
    ]
    table = pd.DataFrame(rows).groupby(["group", "set", "method"], sort=False).mean()
    means = table.groupby(["group", "method"], sort=False).mean()
    for part in (table["accuracy"], means):
        print(part.unstack(sort=False).to_string(float_format="{:.3f}".format), end="\n\n")


if __name__ == "__main__":
    main()
