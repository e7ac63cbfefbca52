"""Invented texts of the kinds that users of PII tools report, through `crowdveil redact`.

    python benchmarks/pii/cases.py [DATA] [--max-leaks 0] [--max-damaged 3]

Each row of DATA/cases/pii.jsonl has a `text`, substrings that must `go` and others that must
`stay`. A text leaks if one of the first is left, and is damaged if one of the second is lost.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from pii_sets import parser

from corpus import open_table, write_rows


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
    arguments.add_argument("--max-damaged", type=int, default=3)
    args = arguments.parse_args()
    cases = [row.cells for row in open_table(args.data / "cases" / "pii.jsonl")]

    leaks = damaged = 0
    for case, text in zip(cases, redact([case["text"] for case in cases]), strict=True):
        left = [part for part in case["go"] if part in text]
        lost = [part for part in case["stay"] if part not in text]
        leaks, damaged = leaks + bool(left), damaged + bool(lost)
        if left or lost:
            print(f"{case['kind']}: left {left}, lost {lost}: {text!r}")
    print(f"Of {len(cases)} texts, {leaks} leak and {damaged} lose plain words.")
    sys.exit(leaks > args.max_leaks or damaged > args.max_damaged)


if __name__ == "__main__":
    main()
