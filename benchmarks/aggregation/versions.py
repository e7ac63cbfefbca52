"""`auto` beside the paper's seven schemes, on simulated votes over real `adept` rewrites.

    python -m benchmarks.aggregation.versions DATA [--rewrites DIR]

Each record has three versions and each version three votes. Prints the target's F1.
"""

import argparse
import json
import os
import tempfile
from pathlib import Path

import pandas as pd

from aggregation import aggregate, score
from corpus import load_dataset
from corpus.paper_datasets import Dataset
from crowd import Batch, Item, LearntReader, SimulatedBackend, Task

METHODS = ("mv", "t0", "t1", "t2", "mv_mv", "mace_mv", "mace_t0", "auto")
SOURCES = {"atis": "upstream", "snips": "upstream", "tripadvisor": "tasks/tripadvisor.jsonl"}
VERSIONS = VOTES = 3


def rewrites(dataset: Dataset, epsilon: float, folder: Path) -> list[list[str]]:
    path = folder / f"{dataset.name}-{epsilon:g}.json"
    if not path.exists():
        from dprewrite import Adept

        adept = Adept(epsilon=epsilon, delta=1e-4, versions=VERSIONS, seed=0)
        adept.fit([record.text for record in dataset.pretrain])
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(adept.rewrite([record.text for record in dataset.crowd])))
    return json.loads(path.read_text())


def vote(dataset: Dataset, reader: LearntReader, texts: list[list[str]], seed: int) -> pd.DataFrame:
    items = tuple(
        Item(f"r{record}-{version}", text, f"r{record}")
        for record, versions in enumerate(texts)
        for version, text in enumerate(versions)
    )
    with tempfile.TemporaryDirectory() as scratch:
        task = Task(dataset.question, dataset.labels)
        crowd = SimulatedBackend(task, reader, journal=Path(scratch, "votes.db"), seed=seed)
        crowd.publish(Batch("all", items, VOTES))
        rows = [(*cast.item.split("-"), cast.worker, cast.label) for cast in crowd.collect()]
    return pd.DataFrame(rows, columns=["item", "version", "worker", "label"])


def measure(
    dataset: Dataset, reader: LearntReader, texts: list[list[str]], crowds: int
) -> pd.Series:
    gold = pd.Series({f"r{number}": record.gold for number, record in enumerate(dataset.crowd)})
    read = pd.Series(reader.read([text for own in texts for text in own]))
    is_target = gold.repeat(VERSIONS).to_numpy() == dataset.target
    seems_target = read == dataset.target
    flips = {"lost": 1 - seems_target[is_target].mean(), "gained": seems_target[~is_target].mean()}
    runs = []
    always = score(pd.Series(dataset.target, gold.index), gold, target=dataset.target).f1
    for seed in range(crowds):
        votes = vote(dataset, reader, texts, seed)
        found = {m: aggregate(votes, method=m, target=dataset.target).labels for m in METHODS}
        runs.append({m: score(found[m], gold, target=dataset.target).f1 for m in METHODS})
    return pd.concat([pd.Series(flips | {"always": always}), pd.DataFrame(runs).mean()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=os.environ.get("CROWDVEIL_DATA"))
    parser.add_argument("--tasks", nargs="+", choices=SOURCES, default=list(SOURCES))
    parser.add_argument("--epsilons", nargs="+", type=float, default=[50, 500])
    parser.add_argument("--crowds", type=int, default=3, help="simulated crowds to average over")
    parser.add_argument("--rewrites", type=Path, help="a folder to keep rewrites in, for reuse")
    args = parser.parse_args()
    if args.data is None:
        parser.error("name the data folder, or set CROWDVEIL_DATA")

    rows = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name in args.tasks:
            dataset = load_dataset(name, source=args.data / SOURCES[name])
            public = dataset.pretrain
            reader = LearntReader([r.text for r in public], [str(r.gold) for r in public])
            for epsilon in args.epsilons:
                texts = rewrites(dataset, epsilon, args.rewrites or Path(scratch))
                rows[f"{name}, ε = {epsilon:g}"] = measure(dataset, reader, texts, args.crowds)
    table = pd.DataFrame(rows).T
    table.loc["mean"] = table.mean()
    print("Simulated crowd. lost, gained: versions that the rewrite moved from and to the target.")
    print("always: the F1 of giving the target to every record, without any votes.")
    print(table.to_string(float_format="{:.3f}".format))


if __name__ == "__main__":
    main()
