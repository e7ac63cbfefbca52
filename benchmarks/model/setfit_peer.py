"""Our labels after 200 of the owner's answers, beside those of SetFit given the same answers.

    pip install setfit
    python -m benchmarks.labels.triage --seeds 0 --set privacy.epsilon=3 --keep runs
    python -m benchmarks.model.setfit_peer runs/* [--encoder NAME] [--iterations 20]

Each folder is a finished job, named TASK-SEED, and is left as it is. The answers are those of
`benchmarks.model.quality`: our four reviews choose the records, so easy labels get few answers.
The figure is macro-F1 on the half of the records that `triage` scores, less the answered ones.

SetFit tunes a MiniLM that knows the job's language, since its loss converges slowly on our default
encoder. It has its default settings but for two:
- It gets the pairs of its paper, 2 x 20 an answer. Its default is up to five times as many.
- Its default head leans far towards the labels with most answers. So heads that weigh the labels
  evenly are tried too, on the answers alone and with the texts that the crowd labelled. The one
  that scores best counts, which favours SetFit.

Our time is the CPU time of all four reviews, each of which labels every record again. The job has
encoded the records already. SetFit's is that of its training alone.
"""

import argparse
import shutil
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.labels.triage import BASIC, HARDER
from benchmarks.model.quality import REVIEWS, SIZE, encoder_of, gold_labels, macro_f1, task_of
from corpus import Encoder, read_records
from corpus.models.downloads import fetch_model
from corpus.models.encoder_with_cache import DEFAULT_ENCODER
from crowdveil import Project
from crowdveil.stage_context import view_job

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
HEADS = [LogisticRegression(C=c, class_weight="balanced", max_iter=1000) for c in (1, 10, 100, 1e3)]


class Figures(NamedTuple):
    our_f1: float
    best_head_f1: float
    default_head_f1: float
    our_seconds: float
    their_seconds: float

    def __str__(self) -> str:
        return (
            f"macro-F1 {self.our_f1:.3f}, against SetFit's {self.best_head_f1:.3f} "
            f"({self.default_head_f1:.3f} with its default head); {self.our_seconds:.0f} s, "
            f"against {self.their_seconds:.0f} s: {self.our_seconds / self.their_seconds:.2f} of it"
        )


def ours(project: Project, gold: dict[str, str]) -> tuple[list[str], dict[str, str], float]:
    """Each record's label, the answers by their text, and the seconds that the reviews took."""
    answers: dict[str, str] = {}
    project.run()
    start = time.process_time()
    for _ in range(REVIEWS):
        project.review(SIZE, ask=lambda text: answers.setdefault(text.strip(), gold[text.strip()]))
    seconds = time.process_time() - start
    return [*project.status().labels["label"]], answers, seconds


def crowd_labels(project: Project) -> dict[str, str]:
    """The likeliest label of each published text that has one."""
    with view_job(project.settings) as job:
        items = job.trainer.published()
        posteriors = job.trainer.tally.text_posteriors([item.id for item in items])
    return {
        item.text: project.task.labels[own.argmax()]
        for item, own in zip(items, posteriors, strict=True)
        if own.max() > 0.5
    }


def setfit(
    encoder: Encoder,
    answers: dict[str, str],
    voted: dict[str, str],
    texts: list[str],
    scratch: Path,
    iterations: int,
) -> tuple[list[np.ndarray], float]:
    """The texts' labels from each head, the default first, and the seconds of training."""
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    model = SetFitModel.from_pretrained(str(fetch_model(encoder.name, with_pooling=True)))
    settings = TrainingArguments(
        str(scratch), num_iterations=iterations, save_strategy="no", report_to="none"
    )
    known, labels = [encoder.prefix + text for text in answers], [*answers.values()]
    start = time.process_time()
    Trainer(model, settings, Dataset.from_dict({"text": known, "label": labels})).train()
    seconds = time.process_time() - start
    new = model.encode([encoder.prefix + text for text in texts])
    found = [model.model_head.predict(new)]
    for examples in (answers, voted | answers):
        seen = model.encode([encoder.prefix + text for text in examples])
        found += [head.fit(seen, [*examples.values()]).predict(new) for head in HEADS]
    return found, seconds


def measure(folder: Path, args: argparse.Namespace) -> Figures:
    gold = gold_labels(task_of(folder))
    texts = [record.text.strip() for record in read_records(folder / "private.jsonl")]
    with tempfile.TemporaryDirectory() as name:
        project = Project.open(shutil.copytree(folder, Path(name) / "job") / "project.toml")
        labels, answers, our_seconds = ours(project, gold)
        rows = [row for row in range(len(texts) // 2) if texts[row] not in answers]
        scored = [texts[row] for row in rows]
        is_english = encoder_of(project).name == DEFAULT_ENCODER
        encoder = Encoder(args.encoder or (ENGLISH if is_english else MULTILINGUAL))
        voted = crowd_labels(project)
        by_head, their_seconds = setfit(
            encoder, answers, voted, scored, Path(name), args.iterations
        )
    truth = [gold[text] for text in scored]
    our_f1 = macro_f1(truth, [labels[row] for row in rows])
    theirs = [macro_f1(truth, found) for found in by_head]
    return Figures(our_f1, max(theirs), theirs[0], our_seconds, their_seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--encoder", help="for SetFit to tune, in place of a MiniLM")
    parser.add_argument("--iterations", type=int, default=20, help="pairs of each kind an answer")
    args, figures = parser.parse_args(), {}
    for folder in args.folders:
        figures[folder] = measure(folder, args)
        print(f"{folder.name}: {figures[folder]}", flush=True)
    for name, tasks in (("basic", BASIC), ("harder", HARDER)):
        if set(tasks) <= set(map(task_of, figures)):
            own = [found for folder, found in figures.items() if task_of(folder) in tasks]
            print(f"mean of {name}: {Figures(*np.mean(own, axis=0))}")


if __name__ == "__main__":
    main()
