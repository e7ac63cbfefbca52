"""Invented texts of the kinds that users of PII tools report, through `crowdveil redact`.

    python -m benchmarks.pii.cases [DATA] [--max-leaks 0] [--max-overmasked 3]

Each row of DATA/cases/pii.jsonl has a `text`, substrings that must `go` and others that must
`stay`. A text leaks if one of the first is left, and is overmasked if one of the second is lost.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.pii.sets import parser
from corpus import write_rows
from corpus.tables.table import open_table


def redact(texts: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "in.jsonl"), Path(folder, "out.jsonl")
        write_rows(source, ["text"], ({"text": text} for text in texts))
        command = Path(sys.executable).with_name("crowdveil")
        subprocess.run([command, "redact", source, "-o", result], check=True)
        return [row.text("text") for row in open_table(result)]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--max-leaks", type=int, default=0)
    arguments.add_argument("--max-overmasked", type=int, default=3)
    args = arguments.parse_args()
    cases = [row.cells for row in open_table(args.data / "cases" / "pii.jsonl")]

    leaks = overmasked = 0
    for case, text in zip(cases, redact([case["text"] for case in cases]), strict=True):
        left = [part for part in case["go"] if part in text]
        lost = [part for part in case["stay"] if part not in text]
        leaks, overmasked = leaks + bool(left), overmasked + bool(lost)
        if left or lost:
            print(f"{case['kind']}: left {left}, lost {lost}: {text!r}")
    print(f"Of {len(cases)} texts, {leaks} leak and {overmasked} lose plain words.")
    sys.exit(leaks > args.max_leaks or overmasked > args.max_overmasked)


if __name__ == "__main__":
    main()
