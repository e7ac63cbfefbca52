"""An exported model in an environment of its own: its size, its start, its speed and its answers.

    python -m benchmarks.labels.triage assistant --seeds 0 --set privacy.epsilon=3 --keep runs
    python -m benchmarks.model.serving runs/assistant-0 --release FOLDER

The job's folder is left as it is. The model is installed with pip, and all timings are CPU seconds
on one thread. `--release` is a checkout of crowdveil 0.2.0, which is timed on the model of that
version in tests/. Speed is measured on the data set's texts that are not in the job, since more of
its own records take the shortcut. sentence-transformers runs with its defaults, and only encodes.
"""

import argparse
import json
import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path

import numpy as np

from benchmarks.model.quality import LEAST_UNSEEN, gold_labels, task_of
from corpus import read_records
from corpus.models.downloads import fetch_model
from corpus.models.encoder_with_cache import DEFAULT_ENCODER
from crowdveil import Project

OLD_MODEL = Path(__file__).parents[2] / "tests" / "crowdveil" / "formats" / "model-1"
FIRST = "import model; model.load().predict(['where is my card'])"
OLD_FIRST = f"import crowdveil; crowdveil.load_model({str(OLD_MODEL)!r}).predict(['where is it'])"
NEW_TEXTS = 1000
LABEL = """
import json, sys, time, model
texts, exact = json.load(sys.stdin)
classifier = model.load(exact=exact)
start = time.process_time()
print(json.dumps([classifier.predict(texts).tolist(), time.process_time() - start]))
"""


def run(python: object, program: str, folder: Path, given: str = "") -> tuple[str, float]:
    """What the program prints, and its CPU time. It can import from `folder`."""
    variables = os.environ | {"OMP_NUM_THREADS": "1", "PYTHONPATH": ""}
    start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [str(python), "-c", program]
    out = subprocess.check_output(command, cwd=folder, env=variables, input=given, text=True)
    return out, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start


def megabytes(folder: Path) -> float:
    return sum(path.lstat().st_size for path in folder.rglob("*") if not path.is_dir()) / 1e6


def peer_seconds(texts: list[str]) -> float:
    import torch
    from sentence_transformers import SentenceTransformer

    torch.set_num_threads(1)
    peer = SentenceTransformer(str(fetch_model(DEFAULT_ENCODER)), device="cpu")
    peer.encode(texts[:2])
    start = time.process_time()
    peer.encode(texts, prompt="query: ")
    return time.process_time() - start


def measure(folder: Path, args: argparse.Namespace) -> None:
    job, home = shutil.copytree(args.job, folder / "job"), folder / "environment"
    records = [record.text for record in read_records(job / "private.jsonl")]
    unseen = sorted(gold_labels(task_of(args.job)).keys() - map(str.strip, records))
    if len(unseen) < LEAST_UNSEEN:
        sys.exit("The job leaves too few of its data set's texts. Run one with fewer --records.")
    texts = random.Random(0).sample(unseen, min(len(unseen), NEW_TEXTS))
    project = Project.open(job / "project.toml")
    model, python = project.export(folder / "model"), home / "bin" / "python"
    venv.create(home, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet", model]
    subprocess.run(pip, check=True)
    encoder = megabytes(model / "encoder")
    print(f"Environment: {megabytes(home) - encoder:.0f} MB, and {encoder:.0f} MB of encoder")

    new, old = run(python, FIRST, home)[1], run(sys.executable, OLD_FIRST, args.release)[1]
    print(f"First answer: {new:.2f} s, against {old:.1f} s: {new / old:.2f} of the time")

    def label(given: list[str], exact: bool = False) -> tuple[np.ndarray, float]:
        labels, seconds = json.loads(run(python, LABEL, home, json.dumps([given, exact]))[0])
        return np.array(labels), seconds

    same = (project.status().labels["label"].fillna("") == label(records)[0]).mean()
    print(f"Agreement with the job: {same:.2%} of {len(records):,} records")
    (quick, seconds), (exact, exact_seconds) = label(texts), label(texts, exact=True)
    print(f"Agreement with exact=True: {np.mean(quick == exact):.2%} of {len(texts):,} new texts")
    theirs = len(texts) / peer_seconds(texts)
    for name, ours in (("", len(texts) / seconds), (", exact", len(texts) / exact_seconds)):
        print(f"Texts a second{name}: {ours:.0f}, against {theirs:.0f}: {ours / theirs:.2f} times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", type=Path, help="an English one's folder, named TASK-SEED")
    parser.add_argument("--release", type=Path, required=True)
    with tempfile.TemporaryDirectory() as name:
        measure(Path(name), parser.parse_args())


if __name__ == "__main__":
    main()
