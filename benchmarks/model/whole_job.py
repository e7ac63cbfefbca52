"""CPU time and peak memory of a whole job: against a release, and with ten times the records.

    python -m benchmarks.model.whole_job --release FOLDER [--records 5000] [--set TABLE.KEY=VALUE]

The job is `synthetic` with PII removal, on the one-line requests of triage/assistant, which are
varied by an opening word so that there are enough. Each `Project.run` is a new process on one
thread, and votes come between two runs, at no charge. `--release` is a checkout of crowdveil 0.2.0.
Models must be in the cache, so run it once with few records first. It needs Linux.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import tomli_w
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import ComplementNB
from sklearn.pipeline import make_pipeline

from benchmarks.black_box import DONE, WAITING, data_folder, with_settings
from corpus import read_records, write_rows
from corpus.tables.table import open_table

OPENINGS = ("hi", "hey", "ok", "so", "now", "well", "hello")
VOTES, TEXTS, WORKERS, MOST_RUNS = 4, 625, 20, 12
RUN = f"""
import sys, crowdveil
sys.exit({DONE} if crowdveil.Project.open(sys.argv[1]).run().done else {WAITING})
"""
Reader = Callable[[list[str]], list[str]]


def write_job(folder: Path, records: int, settings: list[str]) -> Reader:
    """Returns what reads a text for the crowd."""
    source = data_folder() / "triage" / "assistant.jsonl"
    task, rows = (
        json.loads(source.with_suffix(".json").read_text()),
        read_records(source, gold="label"),
    )
    texts = [f"{opening} {row.text}" for opening in OPENINGS for row in rows]
    chosen = random.Random(0).sample(texts, records)
    write_rows(folder / "private.csv", ["text"], ({"text": text} for text in chosen))
    described = task["descriptions"]
    tables = {
        "data": {"path": "private.csv"},
        "task": {"question": task["question"], "labels": [*described], "descriptions": described},
        "privacy": {"rewriter": "synthetic", "epsilon": 3},
        "crowd": {"backend": "files", "votes": VOTES, "max_texts": TEXTS},
    }
    (folder / "project.toml").write_text(tomli_w.dumps(with_settings(tables, settings)))
    reader = make_pipeline(TfidfVectorizer(), ComplementNB())
    return reader.fit([row.text for row in rows], [row.gold for row in rows]).predict


def vote(run_dir: Path, read: Reader) -> None:
    for batch in (run_dir / "outbox").glob("*.csv"):
        if not (sheet := run_dir / "inbox" / batch.name).exists():
            items = list(open_table(batch))
            votes = (
                {
                    "item": item.text("item"),
                    "worker": f"w{(item.number + n) % WORKERS}",
                    "label": label,
                }
                for item, label in zip(items, read([i.text("text") for i in items]), strict=True)
                for n in range(VOTES)
            )
            write_rows(sheet, ["item", "worker", "label"], votes)


def measure(checkout: Path, records: int, settings: list[str]) -> float:
    """The job's CPU seconds."""
    seconds = megabytes = 0.0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        read = write_job(folder, records, settings)
        own = {"OMP_NUM_THREADS": "1", "PYTHONPATH": str(checkout), "XDG_DATA_HOME": name}
        for _ in range(MOST_RUNS):
            command = [sys.executable, "-c", RUN, folder / "project.toml"]
            with subprocess.Popen(command, cwd=folder, env=os.environ | own) as process:
                _, status, used = os.wait4(process.pid, 0)
            seconds += used.ru_utime + used.ru_stime
            megabytes = max(megabytes, used.ru_maxrss / 1024)
            if (code := os.waitstatus_to_exitcode(status)) != WAITING:
                break
            vote(folder / "run", read)
    if code != DONE:
        sys.exit(f"The job of {checkout} did not finish: its last run exited with {code}.")
    print(f"{checkout}, {records:,} records: {seconds:.0f} s, {megabytes:.0f} MB", flush=True)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", type=Path, required=True)
    parser.add_argument("--records", type=int, default=5000, help="of the smaller job")
    parser.add_argument("--set", action="append", default=[], metavar="TABLE.KEY=VALUE")
    args, here = parser.parse_args(), Path(__file__).parents[2]
    if not (args.release / "crowdveil").is_dir():
        parser.error(f"{args.release} is not a checkout of crowdveil.")
    released = measure(args.release.resolve(), args.records, args.set)
    small, large = (measure(here, times * args.records, args.set) for times in (1, 10))
    print(f"Against the release: {small / released:.2f} times the CPU")
    print(f"Ten times the records: {large / small:.2f} times the CPU")


if __name__ == "__main__":
    main()
