"""What the owner's answers add, and how exported models do on records that the job never saw.

    python -m benchmarks.labels.triage --set privacy.epsilon=3 --keep runs
    python -m benchmarks.model.quality runs/*

Each folder is a finished job, named TASK-SEED, and is left as it is. A simulated owner gives the
data set's own labels, in four reviews of 50. The control is the same classifier and the same
reviews with no crowd: it starts from the descriptions alone. All figures are macro-F1. "Records"
are the half that `triage` scores, and "unseen" are the data set's texts that are not in the job.
"""

import argparse
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import mean

import numpy as np
from sklearn.metrics import f1_score

from aggregation.transfer.features import Texts
from aggregation.transfer.learner import Evidence, Learner
from aggregation.transfer.review_choice import shortlist, spread
from benchmarks.black_box import data_folder
from corpus import Encoder, read_records
from crowdveil import Project, load_model
from crowdveil.stage_context import view_job
from crowdveil.stages.labels.train_classifier import hints

REVIEWS, SIZE, LEAST_UNSEEN = 4, 50, 200
Owner = Callable[[Project, dict[str, str]], None]


def task_of(folder: Path) -> str:
    return folder.name.rpartition("-")[0]


def gold_labels(task: str) -> dict[str, str]:
    rows = read_records(data_folder() / "triage" / f"{task}.jsonl", gold="label")
    return {row.text.strip(): row.gold for row in rows}


def macro_f1(truth: list[str], found: Iterable[object]) -> float:
    """A text that got no label counts as missed."""
    given = [label if isinstance(label, str) else "" for label in found]
    return f1_score(truth, given, labels=sorted(set(truth)), average="macro", zero_division=0)


def encoder_of(project: Project) -> Encoder:
    with view_job(project.settings) as job:
        return job.encoder


def review(project: Project, gold: dict[str, str]) -> None:
    for _ in range(REVIEWS):
        project.review(SIZE, ask=lambda text: gold[text.strip()])


def without_a_crowd(project: Project, encoder: Encoder, texts: list[str], truth: list[str]) -> list:
    labels, (wording, named) = project.task.labels, zip(*hints(project.task), strict=True)
    hinted = Texts(encoder.encode(wording, scope="private"), wording)
    nothing = hinted[np.arange(0)], np.empty((0, len(labels)))
    records = Texts(encoder.encode(texts, scope="private"), texts)
    learner = Learner(Evidence(*nothing, hinted, tuple(map(labels.index, named))), records)
    answers: dict[int, int] = {}
    for _ in range(REVIEWS):
        rest = np.setdiff1d(np.arange(len(texts)), [*answers])
        rows = rest[shortlist(learner.classifier(answers).probabilities(records)[rest], SIZE)]
        chosen = rows[spread(records.vectors[rows], SIZE)].tolist()
        answers |= {row: labels.index(truth[row]) for row in chosen}
    found = learner.classifier(answers).probabilities(records).argmax(axis=1)
    return [labels[answers.get(row, guess)] for row, guess in enumerate(found)]


def measure(folder: Path, task: str, owner: Owner = review) -> dict[str, float]:
    gold = gold_labels(task)
    texts = [record.text for record in read_records(folder / "private.jsonl")]
    truth, unseen = [gold[t.strip()] for t in texts], sorted(gold.keys() - map(str.strip, texts))
    project, half = Project.open(folder / "project.toml"), len(texts) // 2
    encoder = encoder_of(project)

    def on_records(labels: list) -> float:
        return macro_f1(truth[:half], labels[:half])

    def on_unseen(name: str, shareable: bool = False) -> dict[str, float]:
        if len(unseen) < LEAST_UNSEEN:
            return {}
        model = load_model(project.export(folder / "model", shareable=shareable))
        found = model.predict(unseen)["label"]
        return {f"unseen, {name}": macro_f1([gold[t] for t in unseen], found)}

    found = {"records, crowd": on_records([*project.status().labels["label"]])}
    found |= on_unseen("shareable", shareable=True) | on_unseen("full")
    owner(project, gold)
    found["records, crowd and owner"] = on_records([*project.status().labels["label"]])
    found["records, owner alone"] = on_records(without_a_crowd(project, encoder, texts, truth))
    return found | on_unseen("full with the owner")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    figures: dict[tuple[str, str], list[float]] = defaultdict(list)
    for folder in parser.parse_args().folders:
        task = task_of(folder)
        with tempfile.TemporaryDirectory() as name:
            found = measure(shutil.copytree(folder, Path(name) / "job"), task)
        print(folder.name, *(f"{k} {v:.3f}" for k, v in found.items()), sep="; ", flush=True)
        for key, value in found.items():
            figures[key, task].append(value)
    for (key, task), values in sorted(figures.items()):
        print(f"{key}: {task} {mean(values):.3f}")


if __name__ == "__main__":
    main()
