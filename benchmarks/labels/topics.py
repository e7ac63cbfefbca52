"""`explore`'s topics against the true labels, beside BERTopic's on the same vectors.

    python -m benchmarks.labels.topics [--task commands] [--cache FOLDER]

Needs `pip install bertopic`. It runs with its defaults, and then gives each outlier the nearest
topic, since `explore` leaves no text out. F1 is the macro-F1 if each topic took its commonest
label, which more topics make easier; AMI allows for their number.

The last two columns drop a random third of the labels, ten times. They give the shares of topics
that the descriptions put under no label: of those whose labels were dropped, and of the others.
"""

import argparse
import json
import os
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score, f1_score

from corpus import Encoder
from crowd import Task
from crowdveil.topics import clusters, label_coverage, map_layout
from crowdveil.topics.sample import SAMPLE
from dprewrite.label_topics_and_rest import topic

TASKS = ("commands", "strays", "assistant", "emotion")


def ours(texts: list[str], vectors: np.ndarray) -> np.ndarray:
    map_layout.lay_out(points := clusters.reduced(vectors))  # for its time
    return clusters.find_topics(points)


def theirs(texts: list[str], vectors: np.ndarray) -> np.ndarray:
    from bertopic import BERTopic

    model = BERTopic()
    model.umap_model.random_state = 0
    topics, _ = model.fit_transform(texts, vectors)
    if -1 in topics:
        topics = model.reduce_outliers(texts, topics, strategy="embeddings", embeddings=vectors)
    return np.array(topics)


def scores(labels: pd.Series, topics: np.ndarray) -> str:
    commonest = labels.groupby(topics).transform(lambda own: own.mode()[0])
    f1 = f1_score(labels, commonest, average="macro")
    return f"{len(set(topics))} | {adjusted_mutual_info_score(labels, topics):.2f} | {f1:.2f}"


def flagged(
    labels: pd.Series, topics: np.ndarray, vectors: np.ndarray, described: dict[str, np.ndarray]
) -> str:
    mean, rng, rows = vectors.mean(axis=0), np.random.default_rng(0), []
    centres = pd.DataFrame(vectors - mean).groupby(topics).mean().to_numpy()
    for _ in range(10):
        kept = rng.permutation(list(described))[len(described) // 3 :]
        fits = label_coverage.by_descriptions(
            centres, {name: described[name] - mean for name in kept}
        )
        is_covered = labels.isin(kept).groupby(topics).mean() > 0.5
        rows += zip(is_covered, (fit.label is None for fit in fits), strict=True)
    shares = pd.DataFrame(rows).groupby(0)[1].mean()
    return f"{shares[False]:.0%} | {shares[True]:.0%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", action="append")
    parser.add_argument("--cache", type=Path)
    args = parser.parse_args()
    encoder, folder = Encoder(cache=args.cache), Path(os.environ["CROWDVEIL_DATA"], "triage")
    print("| Task | Topics | AMI | F1 | s | BERTopic's | AMI | F1 | s | Found | False alarms |")
    for name in args.task or TASKS:
        table = pd.read_json(folder / f"{name}.jsonl", lines=True)
        table = table.iloc[np.random.default_rng(0).permutation(len(table))[:SAMPLE]]
        table = table.drop_duplicates("text")
        texts, labels = list(table["text"]), table["label"]
        vectors, cells, found = encoder.encode(texts), [name], {}
        for method in (ours, theirs):
            start = time.process_time()
            found[method] = method(texts, vectors)
            cells += [scores(labels, found[method]), f"{time.process_time() - start:.0f}"]
        about = json.loads((folder / f"{name}.json").read_bytes())
        task = Task(about["question"], tuple(about["descriptions"]), "", about["descriptions"])
        wording = {label: text for label in task.labels if (text := topic(task, label))}
        described = dict(zip(wording, encoder.encode(wording.values()), strict=True))
        cells.append(flagged(labels, found[ours], vectors, described))
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
