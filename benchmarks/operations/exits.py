"""Run jobs through Prefect many times on a busy machine, and count the wrong exit statuses.

    python -m benchmarks.operations.exits [--runs 100] [--load 2]

Every run has work to do: the first of a job publishes and must exit 3, and the second takes the
votes and must exit 0. Exits 1 if any did otherwise.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from benchmarks.operations.idle import write_project
from benchmarks.operations.scale import vote

RUN = [sys.executable, "-c", "from flows.cli import main; main()", "run"]


def two_runs() -> list[tuple[int, int]]:
    """The status that was due, and the one that came, for each run of a new job."""
    with tempfile.TemporaryDirectory() as folder:
        file, statuses = write_project(Path(folder), 20), []
        for due in (3, 0):
            statuses.append((due, subprocess.run([*RUN, file], capture_output=True).returncode))
            vote(file.parent / "run")
    return statuses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--load", type=int, default=os.cpu_count(), help="busy processes to add")
    args = parser.parse_args()
    with ExitStack() as stack:
        for _ in range(args.load):
            busy = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            stack.callback(busy.kill)
        counts = Counter(pair for _ in range(args.runs // 2) for pair in two_runs())
    for (due, status), count in sorted(counts.items()):
        print(f"{count} runs that were due to exit {due} exited {status}")
    print(f"The load average was {os.getloadavg()[1]:.1f}, on {os.cpu_count()} cores.")
    sys.exit(any(due != status for due, status in counts))


if __name__ == "__main__":
    main()
