"""A label that is split after the last round, against a job that had both labels from the start.

    python -m benchmarks.labels.split complaints --cards

The first job takes two of a task's labels as one: those whose descriptions are most alike, among
the commoner half. When it is done, that label is split, and it runs to its end again. The figures
are macro-F1 over the final labels, and the votes that the change added. The simulated crowd is that
of `benchmarks.labels.triage`. Each job has a draw of its own, so compare means over several seeds.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from statistics import mean
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks.black_box import data_folder, with_settings
from benchmarks.labels.triage import BUDGET, TASKS
from benchmarks.labels.triage_trial import READER_ENCODER, Trial
from corpus import Encoder, read_records
from corpus.cache_folder import cache_dir
from crowdveil import Project
from crowdveil.settings.init_template import EPSILON, VOTES
from dprewrite.synthetic.writers.keyword_cards import CardWriter


def most_alike(trial: Trial, path: Path) -> list[str]:
    sizes = Counter(str(record.gold) for record in read_records(path, gold="label"))
    labels = [label for label, _ in sizes.most_common(max(len(sizes) // 2, 2))]
    vectors = Encoder(READER_ENCODER).encode([trial.descriptions[label] for label in labels])
    likeness = np.triu(vectors @ vectors.T + 2, k=1)
    return [labels[row] for row in np.unravel_index(likeness.argmax(), likeness.shape)]


def play(
    trial: Trial, folder: Path, task: dict[str, Any], args: argparse.Namespace
) -> tuple[list[str], int]:
    """Run the job in `folder` to its end: each record's label, and how many votes that took.

    A worker who would give a label that the task has only as a part of another gives that one.
    """
    tables = {
        "task": {"question": trial.question, "labels": list(task["descriptions"]), **task},
        "privacy": {"rewriter": "synthetic", "epsilon": EPSILON, "pii": "off", "ledger": folder},
        "crowd": {"votes": VOTES, "max_texts": BUDGET // VOTES},
        "labels": {"vector_cache": args.cache / "records"},
    }
    folder.mkdir(exist_ok=True)
    records = pd.DataFrame({"text": trial.private})
    project = Project(records, folder / "run", **with_settings(tables, args.set))
    offered = {part: label for label in task["descriptions"] for part in label.split(" or ")}
    count = 0
    while not (result := project.run()).done:
        batch = pd.read_csv(max(folder.glob("run/outbox/*.csv")), keep_default_na=False)
        votes = [
            {"item": item, "worker": worker, "label": offered.get(label, label)}
            for item, own in zip(
                batch["item"], trial.votes(list(batch["text"]), VOTES), strict=True
            )
            for worker, label in own
        ]
        count += project.add_votes(pd.DataFrame(votes))
    return list(result.labels["label"]), count


def measure(path: Path, seed: int, args: argparse.Namespace) -> Mapping[str, float]:
    trial = Trial(path, seed, args.records, args.cache)
    pair, described = most_alike(trial, path), trial.descriptions
    joint = " or ".join(pair)
    merged = {label: text for label, text in described.items() if label not in pair}
    merged[joint] = ", or ".join(described[label] for label in pair)
    with tempfile.TemporaryDirectory() as scratch:
        changed, straight = Path(scratch, "changed"), Path(scratch, "straight")
        _, before = play(trial, changed, {"descriptions": merged}, args)
        split = {"descriptions": described, "old_labels": {joint: pair}}
        late, more = play(trial, changed, split, args)
        early, _ = play(trial, straight, {"descriptions": described}, args)
    columns = {label: column for column, label in enumerate(trial.labels)}
    figures = {"more votes": more / before}
    for name, labels in (("split late", late), ("right from the start", early)):
        f1 = trial.f1_by_class([columns.get(label, -1) for label in labels])
        figures |= {name: f1.mean(), f"{name}, the two": mean(f1[columns[one]] for one in pair)}
    print(f"{path.stem}, seed {seed}, {joint}: {in_words(figures)}", flush=True)
    return figures


def in_words(figures: Mapping[str, float]) -> str:
    return "; ".join(f"{name} {value:.3f}" for name, value in figures.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=TASKS, help="their names, or files like theirs")
    parser.add_argument("--set", action="append", default=[], metavar="TABLE.KEY=VALUE")
    parser.add_argument("--records", type=int, help="a smaller private corpus")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--cards", action="store_true", help="keyword cards, which need no writer")
    parser.add_argument("--cache", type=Path, default=cache_dir("triage"), help="of vectors")
    args = parser.parse_args()

    folder = data_folder() / "triage"
    paths = [folder / f"{name}.jsonl" if name in TASKS else Path(name) for name in args.tasks]
    cards = patch("dprewrite.synthetic.writers.local_writer", lambda name: CardWriter("en"))
    with cards if args.cards else nullcontext():
        runs = [measure(path, seed, args) for path in paths for seed in args.seeds]
    print("mean:", in_words({name: mean(run[name] for run in runs) for name in runs[0]}))


if __name__ == "__main__":
    main()
