"""What crowdveil's own classifier makes of other sources of labels than a job's crowd.

    python -m benchmarks.labels.triage flights --seeds 0 --keep jobs
    python -m benchmarks.labels.controls jobs/flights-0

Each folder is a job that `benchmarks.labels.triage` kept. The controls have its split, task and
encoder, and are scored as it is. Every record that they see a label for is an unscored one.
"""

import argparse
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from aggregation import aggregate
from aggregation.transfer.features import Texts, directions
from aggregation.transfer.learner import Evidence, Learner
from benchmarks.black_box import data_folder
from benchmarks.labels.triage import BUDGET
from benchmarks.labels.triage_trial import Trial
from corpus import Encoder
from corpus.cache_folder import cache_dir
from corpus.models.encoder_with_cache import DEFAULT_ENCODER, MULTILINGUAL_ENCODER
from crowdveil.settings.init_template import VOTES
from dprewrite.label_topics_and_rest import describe, rest_label
from dprewrite.synthetic.words.language import ENGLISH, language_of


def crowd_on(trial: Trial, texts: Sequence[str]) -> np.ndarray:
    """The class probabilities that the simulated crowd's votes give each text."""
    rows = [(n, *vote) for n, own in enumerate(trial.votes(texts, VOTES)) for vote in own]
    votes = pd.DataFrame(rows, columns=["item", "worker", "label"]).replace("?", None)
    result = aggregate(votes, labels=trial.labels, items=list(range(len(texts))))
    return result.posteriors[result.labels.notna()].reindex(range(len(texts))).to_numpy(float)


def classifier_f1(
    trial: Trial,
    texts: Sequence[str],
    posteriors: np.ndarray,
    encoder: Encoder,
    answers: Mapping[int, int] | None = None,
) -> float:
    """The macro-F1 of crowdveil's classifier, given these labelled texts and `answers`."""
    answers = answers or {}
    published, hints, records = (
        Texts(encoder.encode(own, scope="private"), own)
        for own in (texts, _descriptions(trial), trial.private)
    )
    rest = None if (label := rest_label(trial.task)) is None else trial.labels.index(label)
    evidence = Evidence(published, posteriors, hints, tuple(range(len(hints))), rest)
    learner = Learner(evidence, records, tuple(answers))
    classifier = learner.scaled(learner.fit(answers), learner.calibration(answers, factor=1))
    return trial.f1_by_class(classifier.probabilities(records).argmax(axis=1)).mean()


def controls(trial: Trial, pool: Sequence[str], encoder: Encoder) -> dict[str, float]:
    published, hints = (
        encoder.encode(own, scope="private") for own in (pool, _descriptions(trial))
    )
    nearest = np.eye(len(hints))[(directions(published) @ directions(hints).T).argmax(axis=1)]
    shown = [trial.private[row] for row in trial.known(BUDGET // VOTES)]
    return {
        "no crowd": classifier_f1(trial, pool, nearest, encoder),
        "crowd sees the records": classifier_f1(trial, shown, crowd_on(trial, shown), encoder),
        "owner labels 100": classifier_f1(trial, [], nearest[:0], encoder, trial.known(100)),
        "owner labels 500": classifier_f1(trial, [], nearest[:0], encoder, trial.known(500)),
    }


def _descriptions(trial: Trial) -> list[str]:
    return [describe(trial.task, label) for label in trial.labels]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="+", type=Path, help="folders named as flights-0 is")
    parser.add_argument("--cache", type=Path, default=cache_dir("triage"), help="of vectors")
    args = parser.parse_args()

    for job in args.jobs:
        name, seed = job.name.rsplit("-", 1)
        trial = Trial(data_folder() / "triage" / f"{name}.jsonl", int(seed), None, args.cache)
        batches = [pd.read_csv(path) for path in sorted(job.glob("run/outbox/*.csv"))]
        is_english = language_of([trial.question, *trial.descriptions.values()]) == ENGLISH
        encoder = Encoder(DEFAULT_ENCODER if is_english else MULTILINGUAL_ENCODER, cache=args.cache)
        scores = controls(trial, list(pd.concat(batches)["text"]), encoder)
        print(job.name, *(f"{k} {score:.3f}" for k, score in scores.items()), sep=", ", flush=True)


if __name__ == "__main__":
    main()
