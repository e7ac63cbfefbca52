"""Time and peak memory of each stage of a run, at 10,000 and at 100,000 records. Linux only.

    python -m benchmarks.operations.scale [--pipeline pii-only] [--encoder intfloat/e5-small-v2]

The records are generated, and the votes come from a rule, through the files backend. By default
the sentence encoder is a tiny untrained one: a real one costs the same for every record, and at
100,000 would hide the growth of everything else. Exits 1 if a stage grows faster than the records.
"""

import argparse
import random
import re
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from corpus import write_rows
from corpus.tables.table import open_table
from crowdveil import pipeline
from crowdveil.settings.load import build_settings
from crowdveil.stage_context import Job, open_job

PIPELINES = {
    "raw": {"pii": "off", "rewriter": "none"},
    "pii-only": {"pii": "paper", "rewriter": "none"},
    "synthetic": {"pii": "off", "rewriter": "synthetic", "epsilon": 8},
}
PARTS = [
    ["Ana", "Idris", "Noor", "Pavel", "My son", "A friend"],
    ["wants a refund for", "needs help with", "asked about", "paid twice for", "has lost"],
    ["the lamp", "the tent", "a desk", "a camera", "the heater", "two chairs"],
    ["from Leeds", "from Friday", "again", "by post", "in order"],
]
NOISE_SECONDS = 0.5
"""A stage this quick at the larger size is not judged on its ratio."""


def write_tiny_encoder(folder: Path) -> None:
    from transformers import BertConfig, BertModel, BertTokenizer

    words = sorted({word.lower() for part in PARTS for phrase in part for word in phrase.split()})
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    BertTokenizer(vocab={token: i for i, token in enumerate(tokens)}).save_pretrained(folder)
    shape = {"num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 64}
    BertModel(BertConfig(vocab_size=len(tokens), hidden_size=64, **shape)).save_pretrained(folder)


def write_records(path: Path, count: int) -> None:
    rng = random.Random(0)
    texts = (" ".join([*map(rng.choice, PARTS), str(number)]) for number in range(count))
    rows = ({"id": f"r{number}", "text": text} for number, text in enumerate(texts))
    write_rows(path, ("id", "text"), rows)


def vote(run_dir: Path) -> None:
    for batch in (run_dir / "outbox").glob("*.csv"):
        votes = (
            {
                "item": row.text("item"),
                "worker": f"w{(row.number + worker) % 20}",
                "label": "yes" if "refund" in row.text("text") else "no",
            }
            for row in open_table(batch)
            for worker in range(3)
        )
        write_rows(run_dir / "inbox" / batch.name, ("item", "worker", "label"), votes)


def measure(records: int, privacy: dict[str, Any], encoder: str) -> dict[str, list[float]]:
    """For each stage, its CPU seconds over the whole job and the process's peak MB during it."""
    figures: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])

    def step(stage: Callable[[Job], Any], job: Job) -> Any:
        Path("/proc/self/clear_refs").write_text("5")  # resets the peak
        start = time.process_time()
        result = stage(job)
        peak = re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0]
        seconds, megabytes = figures[stage.__name__]
        figures[stage.__name__] = [
            seconds + time.process_time() - start,
            max(megabytes, int(peak) / 1024),
        ]
        return result

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_records(folder / "private.csv", records)
        tables = {
            "data": {"path": "private.csv"},
            "task": {"question": "Is this a refund?", "labels": ["yes", "no"]},
            "privacy": privacy,
            "crowd": {"votes": 3},
            "labels": {"encoder": encoder},
        }
        project = build_settings(tables, folder / "project.toml")
        while True:
            with open_job(project) as job:
                if pipeline.advance(job, step):
                    return dict(figures)
            vote(project.run_dir)


def in_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pipeline", choices=PIPELINES, action="append")
    parser.add_argument("--encoder")
    parser.add_argument("--sizes", type=int, nargs=2, default=[10_000, 100_000])
    args = parser.parse_args()
    size_ratio, too_fast = args.sizes[1] / args.sizes[0], False
    with tempfile.TemporaryDirectory() as tiny:
        if not args.encoder:
            in_new_process(write_tiny_encoder, Path(tiny))
        for name in args.pipeline or PIPELINES:
            small, large = (
                in_new_process(measure, size, PIPELINES[name], args.encoder or tiny)
                for size in args.sizes
            )
            print(f"\n{name}: {args.sizes[0]:,} and {args.sizes[1]:,} records")
            for stage, (seconds, megabytes) in large.items():
                seconds_before, megabytes_before = small[stage]
                slower, larger = seconds / max(seconds_before, 1e-6), megabytes / megabytes_before
                print(
                    f"{stage:13}{seconds_before:7.2f} s {seconds:7.2f} s  x{slower:<5.1f}"
                    f"{megabytes_before:7.0f} MB {megabytes:6.0f} MB  x{larger:.1f}"
                )
                # Sorted indexes add a logarithm, which is a quarter more at these sizes.
                too_fast |= seconds > NOISE_SECONDS and slower > 1.25 * size_ratio
                too_fast |= larger > size_ratio
    sys.exit(too_fast)


if __name__ == "__main__":
    main()
