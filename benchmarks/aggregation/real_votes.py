"""Accuracy of `crowdveil aggregate` on real crowds' votes, against gold that it is not given.

python -m benchmarks.aggregation.real_votes --method auto
"""

import argparse
import tempfile
from pathlib import Path
from statistics import mean

from aggregation.votes.gold_and_control_files import read_labels
from benchmarks.black_box import crowdveil, data_folder


def accuracy(folder: Path, method: str) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "labels.csv")
        crowdveil("aggregate", folder / "labels.csv", "--method", method, "-o", out)
        found = read_labels(out)
    return mean(found.get(item) == gold for item, gold in read_labels(folder / "gold.csv").items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", default="auto")
    parser.add_argument("--sets", nargs="+", help="folders of votes/; by default, all")
    args = parser.parse_args()
    root, scores = data_folder() / "votes", []
    for name in args.sets or sorted(folder.name for folder in root.iterdir()):
        scores.append(accuracy(root / name, args.method))
        print(f"{name:14} {scores[-1]:.3f}", flush=True)
    print(f"{'mean':14} {mean(scores):.3f}")


if __name__ == "__main__":
    main()
