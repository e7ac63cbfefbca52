"""Peak memory of `crowdveil redact` on 10,000 and 100,000 short records, no two alike.

    python -m benchmarks.pii.memory [OPTIONS OF redact]

By default it runs every rule and no model (--types EMAIL,PHONE,ID), with --spans and --html.
"""

import os
import random
import string
import subprocess
import sys
import tempfile
from pathlib import Path

from corpus import write_rows

SIZES = (10_000, 100_000)


def record(number: int) -> dict[str, str]:
    word = "".join(random.choices(string.ascii_lowercase, k=8))
    return {"text": f"{word}@example.org, order {number:07}"}


def peak_megabytes(folder: Path, size: int, options: list[str]) -> float:
    write_rows(folder / "in.csv", ["text"], map(record, range(size)))
    command = [Path(sys.executable).with_name("crowdveil"), "redact", "in.csv", "-o", "out.csv"]
    process = subprocess.Popen([*command, "--spans", "--html", "out.html", *options], cwd=folder)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("crowdveil redact failed")
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main() -> None:
    options = sys.argv[1:] or ["--types", "EMAIL,PHONE,ID"]
    with tempfile.TemporaryDirectory() as folder:
        peak_megabytes(Path(folder), 1, options)  # fills the cache, which takes memory of its own
        peaks = [peak_megabytes(Path(folder), size, options) for size in SIZES]
    for size, peak in zip(SIZES, peaks, strict=True):
        print(f"{size:7,} records {peak:6.0f} MiB  {peak / peaks[0]:.3f} x")


if __name__ == "__main__":
    main()
