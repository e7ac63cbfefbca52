"""CPU time of the owner's report at 100,000 records, beside that of reading them from the store.

    python -m benchmarks.operations.report_speed [--records 100000] [--keep FOLDER]

The records are generated. In "pool", 500 public texts are published; in "each", every record is.
Each published text gets three votes from a rule. The labels are put into the store directly, since
making them is not what is measured.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.operations.scale import in_new_process, write_records
from corpus import write_rows
from crowd import Batch, Vote
from crowdveil import pipeline
from crowdveil.settings.all_tables import JobSettings
from crowdveil.settings.load import build_settings
from crowdveil.stage_context import open_job
from crowdveil.stages.rounds import publish_and_collect
from crowdveil.store.row_types import Label

JOBS: dict[str, dict[str, Any]] = {
    "pool": {"data": {"public": "public.csv"}, "privacy": {"rewriter": "proxy"}},
    "each": {"data": {}, "privacy": {"rewriter": "none", "pii": "off"}},
}
HEAVY = ("pandas", "scipy", "sklearn", "torch", "matplotlib")


def settings_of(folder: Path, name: str) -> JobSettings:
    tables = JOBS[name] | {
        "run_dir": name,
        "data": {"path": "private.csv", **JOBS[name]["data"]},
        "task": {"question": "Is this a refund?", "labels": ["yes", "no"]},
    }
    return build_settings(tables, None, folder=folder)


def fill(folder: Path, name: str) -> None:
    with open_job(settings_of(folder, name)) as job:
        store = job.store
        if store.results:
            return
        pipeline.prepare(job)
        items = tuple(item.for_crowd() for item in store.items.all())
        planned = [(store.releases.all()[0], Batch("batch-001", items, 3))]
        publish_and_collect.publish(store, job.settings, job.account, job.backend, planned)
        store.votes.add(
            Vote(item.id, f"w{(number + place) % 20}", "yes" if "refund" in item.text else "no")
            for number, item in enumerate(items)
            for place in range(3)
        )
        store.labels.replace({r.handle: Label("no", 0.9, "transfer") for r in store.records.all()})
        store.results, store.votes_used = {"scores": None}, store.votes.digest()


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def measure(folder: Path, name: str) -> str:
    with open_job(settings_of(folder, name)) as job:
        first, again = (seconds(lambda: pipeline.write_report(job)) for _ in range(2))
        reading = seconds(job.store.records.all)
    heavy = ", ".join(module for module in HEAVY if module in sys.modules) or "none"
    return (
        f"{name}: first {first:.2f} s, again {again:.2f} s; reading the records {reading:.2f} s "
        f"(x{first / reading:.1f}); heavy imports: {heavy}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the jobs")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        write_records(folder / "private.csv", args.records)
        public = ({"text": f"May I have a refund for item {n}?"} for n in range(500))
        write_rows(folder / "public.csv", ("text",), public)
        for name in JOBS:
            in_new_process(fill, folder, name)
            print(in_new_process(measure, folder, name), flush=True)


if __name__ == "__main__":
    main()
