"""The control with no crowd: F1 of a zero-shot model that reads the records on your machine.

python benchmarks/labels/zero_shot.py --data DATA
"""

import argparse
import os
import random
from pathlib import Path

from aggregation import score
from corpus import read_records
from crowd import Task, ZeroShotReader

# The target label, the question, and the target's share of the scored records.
TASKS = {
    "atis": ("atis_airfare", "Does this ask for the price of a flight?", 200 / 680),
    "snips": ("AddToPlaylist", "Does this ask to add something to a playlist?", 0.5),
    "tripadvisor": ("positive", "Is this hotel review title positive?", 0.5),
    "reviews": ("positive", "Is this hotel review positive?", 0.5),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=os.environ.get("CROWDVEIL_DATA"))
    parser.add_argument("--records", type=int, default=100)
    args = parser.parse_args()
    if args.data is None:
        parser.error("give --data, or set CROWDVEIL_DATA")
    for name, (target, question, share) in TASKS.items():
        records = read_records(args.data / "tasks" / f"{name}.jsonl", gold="label")
        rng, inside = random.Random(0), round(share * args.records)
        sample = rng.sample([r.text for r in records if r.gold == target], inside)
        sample += rng.sample([r.text for r in records if r.gold != target], args.records - inside)
        found = ZeroShotReader(Task(question, ("yes", "no"))).read(sample)
        gold = {row: "yes" if row < inside else "no" for row in range(args.records)}
        scores = score(dict(enumerate(found)), gold, target="yes")
        low, high = scores.intervals["f1"]
        print(f"{name:12} F1 {scores.f1:.3f} ({low:.2f} to {high:.2f})", flush=True)


if __name__ == "__main__":
    main()
