"""Macro-F1 from a whole job on tasks with many classes, some rare, and no public text.

    python -m benchmarks.labels.triage flights --set privacy.epsilon=3

crowdveil gets the private texts, the question and a description of each label, and may ask for
2,500 votes. This program plays a simulated crowd through the `files` backend. A classifier that was
fitted on unscored records reads each published text. Sixteen of twenty workers answer as it does,
less surely where it is unsure, and say "can't tell" where no label is likely. Four guess.

It ranks methods, and does not measure people: it forgives bad grammar, which they do not. So read
the texts too (--keep).
"""

import argparse
import os
import shutil
import tempfile
from pathlib import Path
from statistics import mean

import tomli_w

from benchmarks.black_box import advance, data_folder, with_settings
from benchmarks.labels.triage_trial import Trial
from corpus import write_rows
from corpus.cache_folder import cache_dir
from corpus.tables.table import open_table
from crowdveil.settings.init_template import VOTES

BASIC = ("flights", "assistant", "emotion", "medical")
HARDER = ("complaints", "commands", "issues", "strays", "german")
TASKS = (*BASIC, *HARDER)
BUDGET = 2500
MAX_RUNS = 12


def project_text(trial: Trial, args: argparse.Namespace) -> str:
    task = {"question": trial.question, "labels": trial.labels, "descriptions": trial.descriptions}
    tables: dict[str, dict] = {
        "data": {"path": "private.jsonl"},
        "task": task,
        "privacy": {"rewriter": "synthetic", "pii": "off"},
        "crowd": {"backend": "files", "votes": args.votes, "max_texts": BUDGET // args.votes},
    }
    return tomli_w.dumps(with_settings(tables, args.set))


def answer(trial: Trial, run_dir: Path, count: int) -> list[str]:
    """Vote on each batch that has no votes yet, and return the answers."""
    answers = []
    for batch in sorted((run_dir / "outbox").glob("*.csv")):
        if not (sheet := run_dir / "inbox" / batch.name).exists():
            items = list(open_table(batch))
            votes = trial.votes([item.text("text") for item in items], count)
            rows = [
                {"item": item.text("item"), "worker": worker, "label": label}
                for item, own in zip(items, votes, strict=True)
                for worker, label in own
            ]
            write_rows(sheet, ["item", "worker", "label"], rows)
            answers += [row["label"] for row in rows]
    return answers


def play(trial: Trial, folder: Path, args: argparse.Namespace) -> tuple[list[int], list[str]]:
    """Run the job to its end: the class of each private record, and every answer given."""
    ids, file = [f"r{row}" for row in range(len(trial.private))], folder / "project.toml"
    records = ({"id": id, "text": text} for id, text in zip(ids, trial.private, strict=True))
    write_rows(folder / "private.jsonl", ["id", "text"], records)
    file.write_text(project_text(trial, args), encoding="utf-8")
    answers: list[str] = []
    for _ in range(MAX_RUNS):
        if advance(file, in_process=args.in_process):
            break
        answers += answer(trial, folder / "run", args.votes)
    else:
        raise SystemExit(f"Still waiting for votes after {MAX_RUNS} runs.")
    if len(answers) > BUDGET:
        raise SystemExit(f"The job asked for {len(answers)} votes, and may have {BUDGET}.")
    found = {row.text("id"): row.text("label") for row in open_table(folder / "run" / "labels.csv")}
    columns = {label: column for column, label in enumerate(trial.labels)}
    return [columns.get(found[id], -1) for id in ids], answers


def measure(path: Path, seed: int, args: argparse.Namespace) -> float:
    trial, start = Trial(path, seed, args.records, args.cache), sum(os.times()[:4])
    with tempfile.TemporaryDirectory() as scratch:
        predicted, answers = play(trial, Path(scratch), args)
        if args.keep:
            shutil.copytree(scratch, args.keep / f"{path.stem}-{seed}", dirs_exist_ok=True)
    f1 = trial.f1_by_class(predicted)
    print(
        f"{path.stem}, seed {seed}: macro-F1 {f1.mean():.3f}, worst class {f1.min():.2f} "
        f"({trial.labels[f1.argmin()]}), {len(answers)} votes, "
        f"{answers.count('?') / len(answers):.0%} can't tell, "
        f"{sum(os.times()[:4]) - start:.0f} s of CPU with the crowd's",
        flush=True,
    )
    return f1.mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=TASKS, help="their names, or files like theirs")
    parser.add_argument("--set", action="append", default=[], metavar="TABLE.KEY=VALUE")
    parser.add_argument("--votes", type=int, default=VOTES, help="for each text")
    parser.add_argument("--records", type=int, help="a smaller private corpus")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--keep", type=Path, help="copy each job's folder here")
    parser.add_argument("--controls", action="store_true", help="print those, and run no job")
    parser.add_argument("--in-process", action="store_true", help="use Project, not the command")
    parser.add_argument("--cache", type=Path, default=cache_dir("triage"), help="of the reader")
    args = parser.parse_args()

    scores = {}
    for name in args.tasks:
        path = data_folder() / "triage" / f"{name}.jsonl" if name in TASKS else Path(name)
        if args.controls:
            runs = [Trial(path, seed, args.records, args.cache).controls() for seed in args.seeds]
            print(
                path.stem, *(f"{k} {mean(own[k] for own in runs):.3f}" for k in runs[0]), sep=", "
            )
        else:
            scores[path.stem] = mean(measure(path, seed, args) for seed in args.seeds)
    if scores:
        each = ", ".join(f"{name} {score:.3f}" for name, score in scores.items())
        print(f"mean macro-F1 {mean(scores.values()):.3f}: {each}")


if __name__ == "__main__":
    main()
