"""Our labels after 200 of the owner's answers, beside those of SetFit given the same answers.

    pip install setfit
    python -m benchmarks.labels.triage --seeds 0 --set privacy.epsilon=3 --keep runs
    python -m benchmarks.model.setfit_peer runs/* [--encoder NAME] [--iterations 20]

Each folder is a finished job, named TASK-SEED, and is left as it is. The answers are those of
`benchmarks.model.quality`: our four reviews choose the records, and we have the crowd's votes too.
The figure is macro-F1 on the half of the records that `triage` scores, less the answered ones.

Our time is the CPU time of all four reviews, each of which labels every record again. The job has
encoded the records already. SetFit's is that of its training alone. It has its default settings,
but for the pairs: it gets those of its paper, 2 x 20 an answer, where its default is up to five
times as many.
"""

import argparse
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score

from benchmarks.labels.triage import BASIC, HARDER
from benchmarks.model.quality import REVIEWS, SIZE, gold_labels, task_of
from corpus import read_records
from corpus.models.downloads import fetch_model
from corpus.models.encoder import DEFAULT_ENCODER
from crowdveil import Project


def ours(folder: Path, gold: dict[str, str]) -> tuple[list[str], dict[str, str], float]:
    """Each record's label, the answers by their text, and the seconds that the reviews took."""
    project, answers = Project.open(folder / "project.toml"), {}
    project.run()
    start = time.process_time()
    for _ in range(REVIEWS):
        project.review(SIZE, ask=lambda text: answers.setdefault(text.strip(), gold[text.strip()]))
    seconds = time.process_time() - start
    return [*project.status().labels["label"].fillna("")], answers, seconds


def setfit(
    answers: dict[str, str], texts: list[str], scratch: Path, args: argparse.Namespace
) -> tuple[list[str], float]:
    """A label for each text, and the seconds that the training took."""
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    model = SetFitModel.from_pretrained(str(fetch_model(args.encoder, with_pooling=True)))
    settings = TrainingArguments(
        str(scratch), num_iterations=args.iterations, save_strategy="no", report_to="none"
    )
    examples = Dataset.from_dict({"text": [*answers], "label": [*answers.values()]})
    start = time.process_time()
    Trainer(model, settings, examples).train()
    seconds = time.process_time() - start
    return [*model.predict(texts)], seconds


def measure(folder: Path, args: argparse.Namespace) -> tuple[float, float, float, float]:
    """Our macro-F1 and SetFit's, then our seconds and SetFit's."""
    gold = gold_labels(task_of(folder))
    texts = [record.text.strip() for record in read_records(folder / "private.jsonl")]
    with tempfile.TemporaryDirectory() as name:
        labels, answers, our_time = ours(shutil.copytree(folder, Path(name) / "job"), gold)
        rows = [row for row in range(len(texts) // 2) if texts[row] not in answers]
        theirs, their_time = setfit(answers, [texts[row] for row in rows], Path(name), args)
    truth = [gold[texts[row]] for row in rows]
    our_f1, their_f1 = (
        f1_score(truth, found, labels=sorted(set(truth)), average="macro", zero_division=0)
        for found in ([labels[row] for row in rows], theirs)
    )
    return our_f1, their_f1, our_time, their_time


def show(name: str, our_f1: float, their_f1: float, our_time: float, their_time: float) -> None:
    print(
        f"{name}: macro-F1 {our_f1:.3f}, against SetFit's {their_f1:.3f}; {our_time:.0f} s, "
        f"against {their_time:.0f} s: {our_time / their_time:.2f} of the time",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--encoder", default=DEFAULT_ENCODER, help="the one that SetFit tunes")
    parser.add_argument("--iterations", type=int, default=20, help="pairs of each kind an answer")
    args, figures = parser.parse_args(), {}
    for folder in args.folders:
        figures[folder] = measure(folder, args)
        show(folder.name, *figures[folder])
    for name, tasks in (("basic", BASIC), ("harder", HARDER)):
        if set(tasks) <= set(map(task_of, figures)):
            own = [found for folder, found in figures.items() if task_of(folder) in tasks]
            show(f"mean of {name}", *np.mean(own, axis=0))


if __name__ == "__main__":
    main()
