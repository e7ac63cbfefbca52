"""Label the records of finished jobs again from the same votes, with each of several encoders.

    python -m benchmarks.labels.triage --set privacy.epsilon=3 --keep runs
    python -m benchmarks.model.encoders runs/* [--encoder NAME]... [--cache FOLDER]

The figure is macro-F1 on the half of the records that `triage` scores. Its simulated workers read
with all-MiniLM-L6-v2, which may favour that encoder.
"""

import argparse
import shutil
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import mean

from benchmarks.model.quality import gold_labels, macro_f1, task_of
from corpus import Encoder
from corpus.models.encoder_with_cache import DEFAULT_ENCODER
from crowdveil.settings.load import load_settings
from crowdveil.stage_context import open_job
from crowdveil.stages.labels.label_records import gather_opinions

ENCODERS = (DEFAULT_ENCODER, "sentence-transformers/all-MiniLM-L6-v2")


def measure(folder: Path, encoder: Encoder) -> float:
    gold = gold_labels(task_of(folder))
    with tempfile.TemporaryDirectory() as name:
        copy = shutil.copytree(folder, Path(name) / "job")
        with open_job(load_settings(copy / "project.toml")) as job:
            trainer, records = replace(job.trainer, encoder=encoder), job.store.records.all()
            labels = gather_opinions(job.store, job.settings, trainer).labels
    scored = records[: len(records) // 2]
    return macro_f1(
        [gold[r.text.strip()] for r in scored], [labels[r.handle].label for r in scored]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--encoder", action="append")
    parser.add_argument("--cache", type=Path, help="keep the vectors here, which seeds share")
    args = parser.parse_args()
    for name in args.encoder or ENCODERS:
        encoder, scores = Encoder(name, cache=args.cache), defaultdict(list)
        for folder in args.folders:
            scores[task_of(folder)].append(measure(folder, encoder))
        means = {task: mean(found) for task, found in scores.items()}
        listed = (f"{task} {value:.3f}" for task, value in means.items())
        print(name, *listed, f"mean {mean(means.values()):.3f}", sep=", ", flush=True)


if __name__ == "__main__":
    main()
