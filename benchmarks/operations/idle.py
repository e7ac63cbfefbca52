"""CPU time of a `run` with nothing due, and of `report`, as ratios to `status` on the same job.

    python -m benchmarks.operations.idle

Each job publishes all its generated records, and is finished before anything is timed.
"""

import argparse
import resource
import tempfile
from pathlib import Path
from statistics import median

import tomli_w

from benchmarks.black_box import crowdveil
from benchmarks.operations.scale import PIPELINES, vote, write_records
from crowdveil import Project

COMMANDS = ("status", "run", "report")


def write_project(folder: Path, records: int) -> Path:
    write_records(folder / "private.csv", records)
    tables = {
        "data": {"path": "private.csv"},
        "task": {"question": "Is this a refund?", "labels": ["yes", "no"]},
        "privacy": PIPELINES["raw"],
        "crowd": {"votes": 3},
    }
    (folder / "project.toml").write_text(tomli_w.dumps(tables), encoding="utf-8")
    return folder / "project.toml"


def seconds(command: str, file: Path) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    crowdveil(command, file)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[200, 100_000])
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    for size in args.sizes:
        with tempfile.TemporaryDirectory() as folder:
            file = write_project(Path(folder), size)
            project = Project.open(file)
            while not project.run().done:
                vote(project.folder)
            times = {c: median(seconds(c, file) for _ in range(args.repeats)) for c in COMMANDS}
        figures = (f"{c} {t:.2f} s (x{t / times['status']:.1f})" for c, t in times.items())
        print(f"{size:,} records:", ", ".join(figures), flush=True)


if __name__ == "__main__":
    main()
