"""Write a project file for each pipeline, run them all, and set their results side by side."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w

from corpus.errors import InputError
from corpus.safe_writing import write_text
from crowdveil.demo.sample import sample_task, write_sample
from crowdveil.report import job_statistics, label_quality
from crowdveil.report.terminal_summary import in_brief
from crowdveil.rewriters.privacy_table import Rewriter
from crowdveil.settings.load import load_settings
from crowdveil.stage_context import view_job

NOTICE = """\
Written by `crowdveil demo`, which may overwrite anything in this folder.
The workers are simulated. Unless a public data set was named, the messages are synthetic and
model-labelled, and every personal detail in them is invented. Those labels also stand in for the
owner's answers.
"""

OWNERS_JOB = "proxy+owner"
"""A job as a real owner has it: no gold labels, but a review and a check."""
SAMPLE_PIPELINES: dict[str, dict[str, Any]] = {
    "PII-only": {"pii": "fast", "rewriter": "none"},
    "adept": {"pii": "off", "rewriter": "adept", "epsilon": 300, "delta": 1e-4},
    "proxy": {"rewriter": "proxy"},
    OWNERS_JOB: {"rewriter": "proxy"},
}
_PAPER_NOISE = {"rewriter": "adept", "epsilon": 10_000, "delta": 1e-4}
PAPER_PIPELINES: dict[str, dict[str, Any]] = {
    "PII+DP": {"pii": "paper", **_PAPER_NOISE},
    "DP-only": {"pii": "off", **_PAPER_NOISE},
    "PII-only": {"pii": "paper", "rewriter": "none"},
}


@dataclass(frozen=True)
class Outcome:
    name: str
    project: Path
    guarantee: str
    texts: int
    unchanged: int
    f1: label_quality.Estimate
    against: str


def run_pipelines(
    folder: Path,
    *,
    dataset: str | None,
    source: Path | None,
    run: Callable[[Path], object],
    announce: Callable[[str], None],
) -> dict[str, Path]:
    """Run the pipelines, and return the project file that each has in `folder`."""
    _claim(folder)
    if dataset is None:
        write_sample(folder)
    projects = {}
    for name, privacy in (PAPER_PIPELINES if dataset else SAMPLE_PIPELINES).items():
        announce(name)
        stem = f"{dataset or 'sample'}-{name.lower().replace('+', '-')}"
        tables = _dataset_tables(dataset, source) if dataset else _sample_tables(name)
        path = folder / f"{stem}.toml"
        write_text(path, tomli_w.dumps({"run_dir": f"runs/{stem}", "privacy": privacy, **tables}))
        if dataset is None:  # an earlier demo's answers would flatter the comparison
            shutil.rmtree(folder / "runs" / stem, ignore_errors=True)
        run(path)
        projects[name] = path
    return projects


def _claim(folder: Path) -> None:
    notice = folder / "about-this-demo.txt"
    if folder.exists() and any(folder.iterdir()) and not notice.exists():
        raise InputError(f"{folder} holds other files. Name a new or empty folder with --out.")
    write_text(notice, NOTICE)


def _sample_tables(name: str) -> dict[str, Any]:
    limit = {"max_texts": 200} if Rewriter.kind(SAMPLE_PIPELINES[name]["rewriter"]).pooled else {}
    gold = {} if name == OWNERS_JOB else {"gold": "label"}
    return {
        "data": {"path": "private.csv", "public": "public.csv", **gold},
        "task": sample_task(),
        "crowd": {"backend": "simulated", "reader": "reader.csv", **limit},
        "labels": {"vector_cache": "runs/vectors"},
    }


def _dataset_tables(dataset: str, source: Path | None) -> dict[str, Any]:
    return {
        "data": {"dataset": dataset} | ({"path": str(source.absolute())} if source else {}),
        "crowd": {"backend": "simulated"},
        "labels": {"method": "mace", "transfer": False, "vector_cache": "runs/vectors"},
    }


def outcome(name: str, project: Path) -> Outcome:
    """With the score that heads the job's report."""
    with view_job(load_settings(project)) as job:
        public = job_statistics.published(job.store, job.settings)
        private = job_statistics.private(job.store, job.account)
    measured = label_quality.measured(private)[0]
    _, f1 = measured.headline
    guarantee = in_brief(public.guarantee)
    return Outcome(name, project, guarantee, public.texts, private.unchanged, f1, measured.against)
