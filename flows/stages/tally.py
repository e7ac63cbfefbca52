"""Aggregate the store's votes, by published text or by record."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

import aggregation
from flows.job import Job

if TYPE_CHECKING:
    from aggregation import Aggregate


def by_text(job: Job) -> "Aggregate":
    return _aggregate(job, "id")


def by_record(job: Job) -> "Aggregate":
    """One result for all the versions of each record."""
    return _aggregate(job, "grp")


def text_posteriors(job: Job, items: Sequence[str]) -> np.ndarray:
    """A row for each item and a column for each label; NaN where nobody gave a label."""
    result = by_text(job)
    return result.posteriors[result.labels.notna()].reindex(items).to_numpy(dtype=float)


def _aggregate(job: Job, unit: str) -> "Aggregate":
    import pandas as pd

    rows = job.store.db.execute(
        f"SELECT {unit}, worker, label, version FROM votes JOIN items ON id = item "
        "ORDER BY items.rowid, worker"
    )
    votes = pd.DataFrame(map(tuple, rows), columns=["item", "worker", "label", "version"])
    if unit == "id" or job.project.privacy.versions == 1:
        votes = votes.drop(columns="version")
    answers = {item[unit]: item["answer"] for item in job.store.published()}
    return aggregation.aggregate(
        votes,
        method=job.project.labels.method,
        labels=job.task.labels,
        target=job.target,
        items=list(answers),
        controls={item: answer for item, answer in answers.items() if answer} or None,
    )
