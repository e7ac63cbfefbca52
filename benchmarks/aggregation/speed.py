"""MACE and Dawid-Skene beside crowd-kit's in one run, and their time by number of votes.

    python -m benchmarks.aggregation.speed peer DATA     # needs crowd-kit
    python -m benchmarks.aggregation.speed scaling
    python -m benchmarks.aggregation.speed labels        # auto beside mace, with many labels
    python -m benchmarks.aggregation.speed command --against OTHER_CHECKOUT

Times are CPU seconds, from a DataFrame of votes to labels; for `command`, of the whole process.
"""

import argparse
import math
import os
import resource
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from aggregation import MACE, Aggregator, DawidSkene
from benchmarks.aggregation.crowds import simulate


def timed(run: Callable[[], Any]) -> tuple[float, Any]:
    start = time.process_time()
    result = run()
    return time.process_time() - start, result


def peak_megabytes(run: Callable[[], Any]) -> float:
    """Tracing slows Python's own allocations, so memory gets a run to itself."""
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    return peak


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
            peak = peak_megabytes(partial(estimator.fit, votes))
            print(f"{name:6} {size:10,} {seconds:8.2f} {peak:8.0f}", flush=True)


def many_labels(counts: list[int]) -> None:
    """10,000 votes, five an item, from workers who confuse neighbouring labels of uneven size."""
    print(f"{'labels':>6} {'':5} {'seconds':>8} {'× mace':>7} {'peak MB':>8} {'accuracy':>9}")
    for count in counts:
        shares = tuple(1 / np.arange(1, count + 1))
        votes, gold = simulate(0, items=2000, shares=shares, errors="neighbours", skill=(0.3, 0.8))
        seconds = {}
        for method in ("mace", "auto"):
            estimator = Aggregator(method=method)
            seconds[method], labels = timed(partial(estimator.fit_predict, votes))
            print(
                f"{count:6} {method:5} {seconds[method]:8.2f} "
                f"{seconds[method] / seconds['mace']:7.1f} "
                f"{peak_megabytes(partial(estimator.fit, votes)):8.0f} "
                f"{(labels == gold).mean():9.3f}"
            )


def command(size: int, against: Path | None) -> None:
    """`crowdveil aggregate` on one CSV file, in this checkout and in another."""
    with tempfile.TemporaryDirectory() as scratch:
        votes, out = Path(scratch, "votes.csv"), Path(scratch, "labels.csv")
        many_votes(size).to_csv(votes, index=False)
        for checkout in filter(None, [Path(__file__).parents[2], against]):
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            start = [sys.executable, "-c", "from flows.cli import main; main()"]
            subprocess.run([*start, "aggregate", votes, "-o", out], cwd=checkout, check=True)
            seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
            labels = pd.read_csv(out)
            accuracy = (labels["label"] == labels["item"] % 3).mean()
            print(f"{checkout}: {seconds:.1f} s, accuracy {accuracy:.4f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["peer", "scaling", "labels", "command"])
    parser.add_argument("data", type=Path, nargs="?", default=os.environ.get("CROWDVEIL_DATA"))
    parser.add_argument("--sets", nargs="+", default=["rte", "dog", "bluebird"])
    parser.add_argument("--restarts", type=int, default=2)
    parser.add_argument("--iterations", type=int, default=50)
    parser.add_argument("--sizes", nargs="+", type=int, default=[100_000, 1_000_000])
    parser.add_argument("--labels", nargs="+", type=int, default=[30, 77, 500])
    parser.add_argument("--against", type=Path, help="another checkout of crowdveil")
    args = parser.parse_args()
    if args.what == "scaling":
        scaling(args.sizes)
    elif args.what == "labels":
        many_labels(args.labels)
    elif args.what == "command":
        command(max(args.sizes), args.against)
    elif args.data is None:
        parser.error("name the data folder, or set CROWDVEIL_DATA")
    else:
        peer(args.data, args.sets, args.restarts, args.iterations)


if __name__ == "__main__":
    main()
