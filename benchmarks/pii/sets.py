"""The annotated sets that the PII benchmarks read."""

import argparse
import json
import os
from pathlib import Path
from typing import Any


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    default = os.environ.get("CROWDVEIL_DATA")
    arguments.add_argument("data", type=Path, nargs="?" if default else None, default=default)
    return arguments


def read_sets(data: Path, folder: str = "leaks") -> dict[str, list[dict[str, Any]]]:
    paths = sorted((data / folder).glob("*.jsonl"))
    if not paths:
        raise SystemExit(f"{data} has no {folder}/*.jsonl")
    return {path.stem: list(map(json.loads, path.read_bytes().splitlines())) for path in paths}
