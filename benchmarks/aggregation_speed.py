"""MACE and Dawid-Skene beside crowd-kit's in one run, and growth with the number of votes.

    python benchmarks/aggregation_speed.py peer DATA     # needs crowd-kit
    python benchmarks/aggregation_speed.py scaling

Times are CPU seconds, from a DataFrame of votes to labels.
"""

import argparse
import math
import os
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from aggregation import MACE, Aggregator, DawidSkene


def timed(run: Callable[[], Any]) -> tuple[float, Any]:
    start = time.process_time()
    result = run()
    return time.process_time() - start, result


def peer(data: Path, sets: list[str], restarts: int, iterations: int) -> None:
    from crowdkit import aggregation as crowdkit

    # Neither side may stop early, so both make the same number of passes.
    pairs = {
        "MACE": (
            MACE(restarts=restarts, iterations=iterations, tolerance=0),
            crowdkit.MACE(n_restarts=restarts, n_iter=iterations),
        ),
        "Dawid-Skene": (
            DawidSkene(iterations=iterations, tolerance=0),
            crowdkit.DawidSkene(n_iter=iterations, tol=-math.inf),
        ),
    }
    print(f"{'':22} {'ours':>8} {'crowd-kit':>10} {'ratio':>6} {'same label':>11}")
    for name in sets:
        votes = pd.read_csv(data / "votes" / name / "labels.csv").rename(columns={"item": "task"})
        for method, (ours, theirs) in pairs.items():
            ours.fit(votes[:50])  # so that no import is timed
            our_time, our_labels = timed(partial(ours.fit_predict, votes))
            their_time, their_labels = timed(partial(theirs.fit_predict, votes))
            same = (our_labels == their_labels[our_labels.index]).mean()
            print(
                f"{name:10} {method:11} {our_time:8.3f} {their_time:10.3f} "
                f"{their_time / our_time:6.0f} {same:11.3f}"
            )


def many_votes(count: int) -> pd.DataFrame:
    """Five votes an item and fifty a worker, so items × workers grows with the square."""
    random = np.random.default_rng(0)
    item, workers = np.arange(count) // 5, count // 50
    worker = (random.integers(0, workers, count // 5)[item] + np.arange(count) % 5) % workers
    knows = random.random(count) < random.random(workers)[worker]
    label = np.where(knows, item % 3, random.integers(0, 3, count))
    return pd.DataFrame({"item": item, "worker": worker, "label": label})


def scaling(sizes: list[int]) -> None:
    estimators = {
        "mace": MACE(restarts=1, iterations=50, tolerance=0),
        "ds": DawidSkene(iterations=50, tolerance=0),
        "auto": Aggregator(),
    }
    print(f"{'':6} {'votes':>10} {'seconds':>8} {'peak MB':>8}")
    for name, estimator in estimators.items():
        estimator.fit(many_votes(500))
        for size in sizes:
            votes = many_votes(size)
            seconds, _ = timed(partial(estimator.fit, votes))
            # Tracing slows Python's own allocations, so memory gets a run to itself.
            tracemalloc.start()
            estimator.fit(votes)
            peak = tracemalloc.get_traced_memory()[1] / 1e6
            tracemalloc.stop()
            print(f"{name:6} {size:10,} {seconds:8.2f} {peak:8.0f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["peer", "scaling"])
    parser.add_argument("data", type=Path, nargs="?", default=os.environ.get("CROWDVEIL_DATA"))
    parser.add_argument("--sets", nargs="+", default=["rte", "dog", "bluebird"])
    parser.add_argument("--restarts", type=int, default=2)
    parser.add_argument("--iterations", type=int, default=50)
    parser.add_argument("--sizes", nargs="+", type=int, default=[100_000, 1_000_000])
    args = parser.parse_args()
    if args.what == "scaling":
        scaling(args.sizes)
    elif args.data is None:
        parser.error("name the data folder, or set CROWDVEIL_DATA")
    else:
        peer(args.data, args.sets, args.restarts, args.iterations)


if __name__ == "__main__":
    main()
