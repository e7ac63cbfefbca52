"""An exported model in an environment of its own: its size, its start, its speed and its answers.

    python -m benchmarks.model.serving --release FOLDER [--records 5000] [--cache FOLDER]

The job is that of `benchmarks.model.speed`. The model is installed with pip, and all timings are
CPU seconds on one thread. `--release` is a checkout of crowdveil 0.2.0, which is timed on the model
of that version in tests/. sentence-transformers runs with its defaults, and only encodes.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path

from benchmarks.model.speed import make_job
from corpus.models.downloads import fetch_model
from corpus.models.encoder import DEFAULT_ENCODER
from crowdveil import Project

OLD_MODEL = Path(__file__).parents[2] / "tests" / "crowdveil" / "formats" / "model-1"
FIRST = "import model; model.load().predict(['where is my card'])"
OLD_FIRST = f"import crowdveil; crowdveil.load_model({str(OLD_MODEL)!r}).predict(['where is it'])"
LABEL = """
import json, sys, time, model
classifier, texts = model.load(), json.load(sys.stdin)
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
    path, rows = make_job(folder, args.cache, args.records)
    project, home = Project.open(path), folder / "environment"
    model, python = project.export(folder / "model"), home / "bin" / "python"
    venv.create(home, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet", model]
    subprocess.run(pip, check=True)
    encoder = megabytes(model / "encoder")
    print(f"Environment: {megabytes(home) - encoder:.0f} MB, and {encoder:.0f} MB of encoder")

    new, old = run(python, FIRST, home)[1], run(sys.executable, OLD_FIRST, args.release)[1]
    print(
        f"First answer: {new:.2f} s, against {old:.1f} s: {new / old:.2f} of the time", flush=True
    )

    texts = [row["text"] for row in rows[: args.records]]
    labels, seconds = json.loads(run(python, LABEL, home, json.dumps(texts))[0])
    same = (project.status().labels["label"].fillna("") == labels).mean()
    print(f"Agreement with the job: {same:.2%} of {len(texts):,} records", flush=True)
    distinct = list(dict.fromkeys(texts))  # the model encodes a repeated text once
    ours, theirs = len(distinct) / seconds, len(distinct) / peer_seconds(distinct)
    print(f"Texts a second: {ours:.0f}, against {theirs:.0f}: {ours / theirs:.2f} times as many")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", type=Path, required=True)
    parser.add_argument("--records", type=int, default=5000)
    parser.add_argument("--cache", type=Path, help="keep the vectors here, for a second run")
    with tempfile.TemporaryDirectory() as name:
        measure(Path(name), parser.parse_args())


if __name__ == "__main__":
    main()
