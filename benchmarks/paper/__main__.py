"""Run the paper's experiments with simulated workers, and set the results beside its own.

    python -m benchmarks.paper [DATA]

DATA, or $CROWDVEIL_DATA, is a folder with upstream/ (the ATIS and SNIPS files) and
tasks/tripadvisor.jsonl. Without one, ATIS and SNIPS are downloaded and TripAdvisor is skipped.
"""

import argparse
import hashlib
import json
import os
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.paper.experiments import run_crowd
from benchmarks.paper.heatmap import draw_heatmap
from benchmarks.paper.published import CORPORA
from benchmarks.paper.rewriting import REWRITINGS, Texts, rewrite
from benchmarks.paper.tables import HEATMAP_NAME, markdown
from corpus import load_dataset
from corpus.errors import InputError, require
from corpus.paper_datasets import Dataset
from corpus.safe_writing import write_text


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", nargs="?", type=Path, default=os.getenv("CROWDVEIL_DATA") or None)
    parser.add_argument("--out", type=Path, default=Path("reproduced"), help="the output folder")
    parser.add_argument("--only", choices=CORPORA, nargs="+", default=list(CORPORA))
    parser.add_argument("--seed", type=int, default=0, help="of the splits, noise and workers")
    parser.add_argument(
        "--resume", action="store_true", help="reuse the rewrites that the output folder holds"
    )
    options = parser.parse_args(arguments)
    require("matplotlib", extra="sweep")
    require("vaderSentiment", extra="sweep")
    findings = {}
    for dataset in list(_datasets(options.data, options.only, options.seed)):
        _say(f"{CORPORA[dataset.name]}: rewriting and labelling {len(dataset.crowd):,} texts")
        texts = _texts(dataset, options.seed, options.out, resume=options.resume)
        findings[dataset.name] = run_crowd(dataset, texts, options.seed)
    if not findings:
        raise InputError("There is no corpus to run on.")
    page = markdown(findings)
    write_text(options.out / "paper.md", page)
    draw_heatmap(findings, options.out / HEATMAP_NAME)
    print(page)
    _say(f"Written to {options.out / 'paper.md'}, in {time.process_time():.0f} s of CPU.")


def _datasets(folder: Path | None, names: Sequence[str], seed: int) -> Iterator[Dataset]:
    if folder is not None and not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name the data's folder, or none to download.")
    for name in dict.fromkeys(names):
        source = folder and folder / (
            "tasks/tripadvisor.jsonl" if name == "tripadvisor" else "upstream"
        )
        if source is not None and source.exists():
            yield load_dataset(name, source=source, seed=seed)
        elif name != "tripadvisor":
            yield load_dataset(name, seed=seed)
        else:
            _say("TripAdvisor is SKIPPED: it needs DATA/tasks/tripadvisor.jsonl.")


def _texts(dataset: Dataset, seed: int, folder: Path, *, resume: bool) -> Texts:
    splits = (dataset.crowd, dataset.pretrain, dataset.validation)
    inputs = json.dumps([seed, repr(REWRITINGS), [[r.text for r in split] for split in splits]])
    path = folder / f"{dataset.name}-{hashlib.sha256(inputs.encode()).hexdigest()[:12]}.json"
    if not (resume and path.exists()):
        write_text(path, json.dumps(rewrite(dataset, seed), indent=0))
    return json.loads(path.read_text(encoding="utf-8"))


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        _say(str(error))
        sys.exit(2)
