"""The target class's F1 from a whole `crowdveil run`, with this program as a simulated crowd.

    python -m benchmarks.labels.utility atis --set privacy.rewriter=nearest --set privacy.epsilon=8

crowdveil gets unlabelled private texts, and unlabelled public ones unless --no-public is given. It
publishes through the `files` backend. A published text is read as its gold label if it is in the
public split, and otherwise as a TF-IDF classifier fitted on that split reads it. This favours
`nearest` and `proxy`, which publish public texts. Five of twenty workers then vote on it: sixteen
follow that reading 85% to 98% of the time, and four guess. It measures methods, not people.
"""

import argparse
import random
import re
import shutil
import tempfile
import time
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import tomli_w
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline

from benchmarks.black_box import advance, data_folder, with_settings
from corpus import write_rows
from corpus.tables.table import open_table

VOTES = 5
MAX_RUNS = 12
ACCURACIES = [0.85 + 0.13 * rank / 15 for rank in range(16)] + [0.5] * 4


class BinaryTask(NamedTuple):
    target: str
    question: str
    inside: int  # scored texts of the target class, as in the paper
    outside: int


class Text(NamedTuple):
    id: str
    text: str
    is_target: bool


TASKS = {
    "atis": BinaryTask("atis_airfare", "Does this ask for the price of a flight?", 200, 480),
    "snips": BinaryTask("AddToPlaylist", "Does this ask to add something to a playlist?", 500, 500),
    "tripadvisor": BinaryTask("positive", "Is this hotel review title positive?", 500, 500),
    "reviews": BinaryTask("positive", "Is this hotel review positive?", 500, 500),
}


def words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))


class Crowd:
    def __init__(self, public: list[Text], draw: random.Random) -> None:
        self.draw, self.texts_seen = draw, 0
        self.known = {words(text.text): text.is_target for text in public}
        self.model = make_pipeline(
            TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
            LogisticRegression(C=30, class_weight="balanced", max_iter=500),
        ).fit(list(self.known), list(self.known.values()))

    def read(self, text: str) -> bool:
        known = self.known.get(words(text))
        return bool(self.model.predict([text])[0]) if known is None else known

    def answer(self, run_dir: Path) -> None:
        for batch in sorted((run_dir / "outbox").glob("*.csv")):
            if not (answers := run_dir / "inbox" / batch.name).exists():
                votes = [v for row in open_table(batch) for v in self.vote(**row.cells)]
                write_rows(answers, ["item", "worker", "label"], votes)

    def vote(self, item: str, text: str, **_: str) -> list[dict[str, str]]:
        self.texts_seen += 1
        reading, votes = self.read(text), []
        for worker in self.draw.sample(range(len(ACCURACIES)), VOTES):
            says_yes = reading == (self.draw.random() < ACCURACIES[worker])
            votes.append({"item": item, "worker": f"w{worker}", "label": ("no", "yes")[says_yes]})
        return votes


def project(task: BinaryTask, settings: list[str], *, has_public: bool) -> str:
    tables: dict[str, dict] = {
        "data": {"path": "private.jsonl"} | ({"public": "public.jsonl"} if has_public else {}),
        "task": {"question": task.question, "labels": ["yes", "no"], "target": "yes"},
        "privacy": {"rewriter": "none"},
        "crowd": {"backend": "files", "votes": VOTES},
    }
    return tomli_w.dumps(with_settings(tables, settings))


def trial(corpus: list[Text], task: BinaryTask, args: argparse.Namespace, seed: int) -> float:
    draw = random.Random(seed)
    corpus = draw.sample(corpus, len(corpus))
    scored = [text for text in corpus if text.is_target][: task.inside]
    scored += [text for text in corpus if not text.is_target][: task.outside]
    held_out = set(scored)
    public = [text for text in corpus if text not in held_out]
    # With no public split the whole corpus is private, and the same part of it is scored.
    private = corpus if args.no_public else draw.sample(scored, len(scored))
    crowd, start = Crowd(public, draw), time.perf_counter()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_rows(folder / "private.jsonl", ["id", "text"], map(Text._asdict, private))
        if not args.no_public:
            write_rows(folder / "public.jsonl", ["text"], map(Text._asdict, public))
        (folder / "project.toml").write_text(project(task, args.set, has_public=not args.no_public))
        for _ in range(MAX_RUNS):
            if advance(folder / "project.toml", in_process=args.in_process):
                break
            crowd.answer(folder / "run")
        else:
            raise SystemExit(f"Still waiting for votes after {MAX_RUNS} runs.")
        if args.keep:
            shutil.copytree(folder, args.keep / f"{args.task}-{seed}", dirs_exist_ok=True)
        labels = open_table(folder / "run" / "labels.csv")
        found = {row.text("id") for row in labels if row.text("label") == "yes"}
    f1 = f1_score([text.is_target for text in scored], [text.id in found for text in scored])
    seconds = time.perf_counter() - start
    print(f"seed {seed}: F1 {f1:.3f}, {crowd.texts_seen} texts, {seconds:.0f} s", flush=True)
    return f1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("--set", action="append", default=[], metavar="TABLE.KEY=VALUE")
    parser.add_argument("--no-public", action="store_true")
    parser.add_argument("--in-process", action="store_true", help="use Project, not the command")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--keep", type=Path, help="copy each job's folder here")
    args = parser.parse_args()

    task = TASKS[args.task]
    rows = list(open_table(data_folder() / "tasks" / f"{args.task}.jsonl"))
    random.Random(0).shuffle(rows)  # so that an id says nothing of its label
    corpus = [
        Text(f"r{number}", row.text("text"), row.text("label") == task.target)
        for number, row in enumerate(rows)
    ]
    f1 = mean(trial(corpus, task, args, seed) for seed in args.seeds)
    always = 2 * task.inside / (2 * task.inside + task.outside)
    print(f"{args.task}: mean F1 {f1:.3f}; always answering yes scores {always:.3f}")


if __name__ == "__main__":
    main()
