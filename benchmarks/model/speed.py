"""CPU time of a review at 5,000 records, and the memory of `predict`.

    python -m benchmarks.model.speed [refit] [predict] [--cache FOLDER]

The job is `proxy` on triage/assistant, with ten classes and simulated workers. A review is timed
as a whole command, start-up and report included.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import tomli_w

from benchmarks.black_box import crowdveil, data_folder
from corpus import write_rows
from corpus.tables.table import open_table
from crowdveil import Project, load_model

RECORDS, TURNS = 5000, 3
MEMORY_SIZES = (10_000, 300_000)
# A real encoder would take an hour for these sizes, and holds nothing from one chunk to the next.
MEMORY_PROGRAM = """
import json, sys
import numpy as np
import crowdveil, crowdveil.exported_model.predict_files_and_frames as module
folder, source, out = sys.argv[1:]
probe = np.array(json.load(open(folder + "/model.json"))["probe"], dtype="f4")
module.OnnxEncoder.encode = lambda self, texts: np.tile(probe, (len(texts), 1))
crowdveil.load_model(folder).predict_file(source, out, probabilities=True)
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def make_job(folder: Path, cache: Path | None) -> tuple[Path, list[dict]]:
    source = data_folder() / "triage" / "assistant.jsonl"
    task = json.loads(source.with_suffix(".json").read_text())
    rows = [row.cells for row in open_table(source)]
    rows = [row for start in range(8) for row in rows[start::8]]  # every class in every part
    write_rows(folder / "private.csv", ["text"], rows[:RECORDS])
    write_rows(folder / "public.csv", ["text"], rows[RECORDS : RECORDS + RECORDS // 5])
    write_rows(folder / "reader.csv", ["text", "label"], rows[RECORDS:])
    descriptions = task["descriptions"]
    tables = {
        "data": {"path": "private.csv", "public": "public.csv"},
        "task": {"question": task["question"], "labels": [*descriptions]},
        "privacy": {"rewriter": "proxy"},
        "crowd": {"backend": "simulated", "reader": "reader.csv"},
        "labels": {"vector_cache": str(cache.resolve())} if cache else {},
    }
    tables["task"]["descriptions"] = descriptions
    (path := folder / "project.toml").write_text(tomli_w.dumps(tables))
    Project.open(path).run()
    return path, rows


def review(path: Path, gold: dict[str, str]) -> float:
    sheet = Project.open(path).review().sheet
    rows = [row.cells | {"label": gold[row.text("text")]} for row in open_table(sheet)]
    write_rows(sheet, ["key", "text", "label"], rows)
    start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    crowdveil("review", path, "--sheet")
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start


def refit(path: Path, rows: list[dict]) -> None:
    gold = {row["text"]: row["label"] for row in rows}
    for name in ("A review", "A review after a check of 100"):
        if "check" in name:
            Project.open(path).check(ask=gold.get)
        times = [review(path, gold) for _ in range(TURNS)]
        print(f"{name}: median {median(times):.1f} s of CPU, most {max(times):.1f} s", flush=True)


def predict(path: Path, rows: list[dict]) -> None:
    project, source, out = Project.open(path), path.with_name("new.csv"), path.with_name("out.csv")
    model = load_model(project.export(path.with_name("model")))
    for size in MEMORY_SIZES:
        many = enumerate(islice(cycle(rows), size))
        write_rows(source, ["text"], ({"text": f"{row['text']} {i}"} for i, row in many))
        command = [sys.executable, "-c", MEMORY_PROGRAM, model.folder, source, out]
        peak = int(subprocess.check_output(command)) / 1024
        print(f"predict, {size:,} records, without the encoder: {peak:.0f} MB", flush=True)


def main() -> None:
    parts = {"refit": refit, "predict": predict}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=[*parts], help=f"of {', '.join(parts)}")
    parser.add_argument("--cache", type=Path, help="keep the vectors here, for a second run")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        path, rows = make_job(Path(name), args.cache)
        for part in args.parts:
            parts[part](path, rows)


if __name__ == "__main__":
    main()
