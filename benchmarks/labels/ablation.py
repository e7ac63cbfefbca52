"""What each rule of `synthetic` is worth: the change in macro-F1 when it is switched off.

    python -m benchmarks.labels.ablation flights commands --without emphasis kinship

A job here takes seconds, since a stand-in for the writer joins each brief's words and label. So it
weighs the choice of words, and says nothing of how well a text reads. The tasks and the simulated
crowd are those of `benchmarks.labels.triage`. Each seed has the same noise with and without a rule.
"""

import argparse
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy.stats import sem

from benchmarks.black_box import data_folder
from benchmarks.labels.controls import classifier_f1, crowd_on
from benchmarks.labels.triage import BUDGET, TASKS
from benchmarks.labels.triage_trial import Trial
from corpus import Encoder
from corpus.cache_folder import cache_dir
from crowd import Task
from crowdveil.settings.init_template import VOTES
from dprewrite.active_learning import ROUNDS
from dprewrite.label_topics_and_rest import topic
from dprewrite.synthetic import KeywordLearner, write_pool
from dprewrite.synthetic.briefs_and_pool import briefs, fragments, planner, pool
from dprewrite.synthetic.briefs_and_pool.briefs import Brief, Voted
from dprewrite.synthetic.learning import steps
from dprewrite.synthetic.words import label_vectors

# For each rule: a constant, the value that switches the rule off, and every module that reads it.
RULES = {
    "emphasis": ("ON_TOPIC", 0, [label_vectors]),
    "kinship": ("KINSHIP", 1e-9, [steps]),
    "corpus": ("CORPUS_SHARE", 0, [planner, fragments]),
    "labels": ("CORPUS_SHARE", 1, [planner, fragments]),
    "doubt": ("CANDIDATES", 1, [planner]),
    "retries": ("MOST_TRIES", 1, [planner]),
    "pairs": ("WORDS", 1, [planner, fragments]),
    "fragments": ("A_SENTENCE", np.inf, [briefs, pool]),
    "clarity": ("CANDIDATES", 1, [fragments]),
}
EPSILON, DELTA = 3, 1e-6


class EchoWriter:
    """The stand-in for the writer."""

    kind = "small"

    def write(self, task: Task, briefs: Sequence[Brief], _: np.random.Generator) -> list[str]:
        names = {label: label.replace("_", " ") for label in task.labels if topic(task, label)}
        parts = ([b.opening, *b.words, *names.get(b.label, "").split()] for b in briefs)
        return [" ".join(dict.fromkeys(filter(None, words))) for words in parts]


def rounds(trial: Trial, seed: int, cache: Path) -> Voted:
    learner = KeywordLearner(trial.task, epsilon=EPSILON, delta=DELTA, seed=seed)
    keywords = learner.learn(trial.private)
    voted = Voted([], np.empty((0, len(trial.labels))))
    for number in range(ROUNDS):
        texts = write_pool(
            trial.task,
            keywords,
            size=BUDGET // VOTES // ROUNDS,
            voted=voted,
            writer=EchoWriter(),
            cache=cache,
            seed=ROUNDS * seed + number,
        )
        posteriors = np.vstack([voted.posteriors, crowd_on(trial, texts)])
        voted = Voted([*voted.texts, *texts], posteriors)
    return voted


def scores(rule: str | None, args: argparse.Namespace, encoder: Encoder) -> np.ndarray:
    """For each task and seed, the macro-F1 and the share of texts on which the crowd agreed."""
    name, value, modules = RULES[rule] if rule else ("", None, [])
    rows = []
    with ExitStack() as patches:
        for module in modules:
            patches.enter_context(patch.object(module, name, value))
        for task, seed in product(args.tasks, args.seeds):
            trial = Trial(data_folder() / "triage" / f"{task}.jsonl", seed, None, args.cache)
            voted = rounds(trial, seed, args.cache)
            agreed = 1 - len(voted.disputed) / len(voted.texts)
            rows.append((classifier_f1(trial, voted.texts, voted.posteriors, encoder), agreed))
    return np.array(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="+", choices=[task for task in TASKS if task != "german"])
    parser.add_argument("--without", nargs="+", choices=RULES, required=True)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--cache", type=Path, default=cache_dir("triage"), help="of vectors")
    args = parser.parse_args()

    encoder = Encoder(cache=args.cache)
    whole = scores(None, args, encoder)
    print("With every rule: macro-F1 {:.3f}, agreed {:.3f}".format(*whole.mean(axis=0)), flush=True)
    for rule in args.without:
        f1, agreed = (scores(rule, args, encoder) - whole).T
        changes = (f"{own.mean():+.3f} ± {sem(own):.3f}" for own in (f1, agreed))
        print("Without {}: macro-F1 {}, agreed {}".format(rule, *changes), flush=True)


if __name__ == "__main__":
    main()
