"""Compare designs for the synthetic rewriter, by the labels they lead to and the text they write.

    python benchmarks/synthetic.py atis --epsilon 3 --data ../shared/data

The whole corpus is private. A simulated crowd labels 500 texts of each design's pool, in rounds: a
TF-IDF classifier fitted on part of the corpus reads each text, and five of twenty simulated workers
vote. F1 is for the target class, on records that this reader was not fitted on.
"""

import argparse
import os
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from synthetic_designs import DESIGNS, Setting

from aggregation import aggregate
from aggregation.transfer import transfer
from corpus import Encoder, read_records
from dprewrite import next_batch

# The target label, and how many records in and out of its class are scored.
TASKS = {
    "atis": ("atis_airfare", 200, 480),
    "snips": ("AddToPlaylist", 500, 500),
    "tripadvisor": ("positive", 500, 500),
    "reviews": ("positive", 500, 500),
}
ACCURACIES = np.concatenate([np.linspace(0.85, 0.98, 16), [0.5] * 4])


@dataclass(frozen=True)
class Task:
    texts: list[str]
    truth: np.ndarray
    scored: np.ndarray


def load_task(data: Path, name: str, generator: np.random.Generator) -> Task:
    records = read_records(data / "tasks" / f"{name}.jsonl", gold="label")
    target, inside, outside = TASKS[name]
    truth = np.array([record.gold == target for record in records])
    order = generator.permutation(len(truth))
    scored = np.concatenate([order[truth[order]][:inside], order[~truth[order]][:outside]])
    return Task([record.text for record in records], truth, scored)


def read_pool(task: Task, pool: list[str]) -> np.ndarray:
    """What a faultless simulated worker would answer."""
    rows = np.setdiff1d(np.arange(len(task.texts)), task.scored)
    reader = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        LogisticRegression(C=30, class_weight="balanced", max_iter=500),
    )
    return reader.fit([task.texts[row] for row in rows], task.truth[rows]).predict(pool)


def label_f1(
    task: Task, pool: list[str], encoder: Encoder, generator: np.random.Generator
) -> float:
    vectors, answers = encoder.encode(pool), read_pool(task, pool)
    asked, votes, posteriors = [], [], np.empty((0, 2))
    while batch := next_batch(vectors, asked, posteriors, total=500):
        asked += batch
        for row in batch:
            for worker in generator.choice(len(ACCURACIES), 5, replace=False):
                says_yes = answers[row] == (generator.random() < ACCURACIES[worker])
                votes.append((str(row), str(worker), "yes" if says_yes else "no"))
        table = pd.DataFrame(votes, columns=["item", "worker", "label"])
        result = aggregate(table, labels=["yes", "no"], items=[str(row) for row in asked])
        posteriors = result.posteriors.to_numpy()
    found = transfer(
        vectors[asked],
        posteriors,
        encoder.encode(task.texts),
        texts=[pool[row] for row in asked],
        private_texts=task.texts,
    )
    return f1_score(task.truth[task.scored], found[task.scored].argmax(axis=1) == 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("--data", type=Path, default=os.environ.get("CROWDVEIL_DATA"))
    parser.add_argument("--designs", nargs="+", choices=DESIGNS, default=list(DESIGNS))
    parser.add_argument("--epsilon", type=float, default=3)
    parser.add_argument("--size", type=int, default=1000, help="texts in a pool")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cache", type=Path, help="a folder for the encoder's vectors")
    args = parser.parse_args()
    if args.data is None:
        parser.error("give --data, or set CROWDVEIL_DATA")

    encoder = Encoder(cache=args.cache)
    task = load_task(args.data, args.task, np.random.default_rng(args.seed))
    setting = Setting(args.epsilon, 1e-5, args.size, args.seed, encoder)
    for name in args.designs:
        start = time.process_time()
        pool = DESIGNS[name](task.texts, setting)
        seconds = time.process_time() - start
        f1 = label_f1(task, pool, encoder, np.random.default_rng(args.seed))
        print(f"{args.task}, {name}: F1 {f1:.3f}, {len(pool)} texts, {seconds:.0f} s of CPU")
        print("   ", " | ".join(pool[:20]), flush=True)


if __name__ == "__main__":
    main()
