"""One label for each private record: from its own votes, by transfer, or from its owner."""

import json
import sqlite3
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

import aggregation
from corpus import write_rows
from flows import layout
from flows.job import Job
from flows.stages import tally


@dataclass(frozen=True)
class Label:
    label: str = ""
    confidence: float | None = None
    source: str = "no votes"


def label(job: Job) -> None:
    """Label every record with the votes so far, score the labels, and write labels.csv."""
    records = job.store.records()
    labels = {r["handle"]: Label(source="empty text") for r in records if not r["text"].strip()}
    readable = [record for record in records if record["handle"] not in labels]
    if not job.project.transfer or job.project.privacy.rewriter == "none":
        labels = _from_votes(job) | labels
    check = None
    if job.project.transfer:
        rest = [r for r in readable if not labels.get(r["handle"], Label()).label]
        transferred, check = _by_transfer(job, rest)
        labels |= transferred
    owned = _owners_labels(job)
    found = [labels.get(record["handle"], Label(source="not published")) for record in records]
    results = {
        "scores": _scores(job, records, found),
        "check": check or _check_votes(job, labels, owned),
        "workers": _workers(job),
    }
    found = [
        Label(owned[record["handle"]], 1.0, "owner") if record["handle"] in owned else result
        for record, result in zip(records, found, strict=True)
    ]
    with job.store.transaction():
        job.store.db.execute("DELETE FROM labels")
        job.store.db.executemany(
            "INSERT INTO labels VALUES (?, ?, ?, ?)",
            (
                (record["handle"], result.label, result.confidence, result.source)
                for record, result in zip(records, found, strict=True)
            ),
        )
        job.store.put("results", results)
    write_labels(job)


def write_labels(job: Job) -> None:
    rows = job.store.db.execute(
        "SELECT id, label, round(confidence, 4) AS confidence, source "
        "FROM records JOIN labels USING (handle) ORDER BY position"
    )
    write_rows(
        job.run_dir / layout.LABELS, ("id", "label", "confidence", "source"), map(dict, rows)
    )


def _owners_labels(job: Job) -> dict[str, str]:
    return dict(job.store.db.execute("SELECT handle, label FROM checks WHERE label IS NOT NULL"))


def _source(job: Job, name: str) -> str:
    return f"{name} (simulated)" if job.project.simulated else name


def _from_votes(job: Job) -> dict[str, Label]:
    handles = dict(
        job.store.db.execute(
            "SELECT grp, handle FROM items JOIN records USING (handle, digest) "
            "WHERE items.id IN (SELECT item FROM asked) ORDER BY items.rowid"
        )
    )
    if not handles:
        return {}
    table = tally.by_record(job).table
    source = _source(job, "crowd")
    return {
        handles[group]: Label(name, confidence, source) if isinstance(name, str) else Label()
        for group, name, confidence in table[["item", "label", "confidence"]].to_numpy()
        if group in handles
    }


def _by_transfer(
    job: Job, records: list[sqlite3.Row]
) -> tuple[dict[str, Label], dict[str, Any] | None]:
    from aggregation.transfer import transfer

    published = [item for item in job.store.published() if item["text"].strip()]
    if not records or not published:
        return {}, None
    posteriors = tally.text_posteriors(job, [item["id"] for item in published])
    if np.isnan(posteriors).all():
        return {record["handle"]: Label() for record in records}, None
    texts, private = [item["text"] for item in published], [record["text"] for record in records]
    probabilities = transfer(
        job.encoder.encode(texts, scope="private"),
        posteriors,
        job.encoder.encode(private, scope="private"),
        texts=texts,
        private_texts=private,
    )
    probabilities, check = _corrected(job, records, probabilities)
    source = _source(job, "transfer")
    return {
        record["handle"]: Label(job.task.labels[row.argmax()], float(row.max()), source)
        for record, row in zip(records, probabilities, strict=True)
    }, check


def _corrected(
    job: Job, records: list[sqlite3.Row], probabilities: np.ndarray
) -> tuple[np.ndarray, dict[str, Any] | None]:
    """Measure the transferred labels against the owner's, and correct the class balance."""
    from aggregation.check import check_labels

    names = job.task.labels
    owned = _owners_labels(job)
    sample = [row for row, record in enumerate(records) if owned.get(record["handle"]) in names]
    if not sample:
        return probabilities, None
    truth = [names.index(owned[records[row]["handle"]]) for row in sample]
    check = check_labels(probabilities, sample, truth, target=_target_column(job))
    summary = {"size": check.size, "before": asdict(check.before), "after": asdict(check.after)}
    return check.posteriors, summary


def _check_votes(
    job: Job, labels: dict[str, Label], owned: dict[str, str]
) -> dict[str, Any] | None:
    """The owner's sample against labels that came straight from votes, which stay as voted."""
    from aggregation.check import estimate_f1

    column = {name: number for number, name in enumerate(job.task.labels)}
    pairs = [
        (column.get(labels.get(handle, Label()).label, -1), column[answer])
        for handle, answer in owned.items()
        if answer in column
    ]
    if not pairs:
        return None
    predicted, truth = np.array(pairs).T
    estimate = estimate_f1(predicted, truth, _target_column(job), 0.95)
    return {"size": len(pairs), "before": asdict(estimate), "after": None}


def _target_column(job: Job) -> int | None:
    return None if job.target is None else job.task.labels.index(job.target)


def _scores(job: Job, records: list[sqlite3.Row], found: list[Label]) -> dict[str, Any] | None:
    gold = {row: record["gold"] for row, record in enumerate(records) if record["gold"]}
    predicted = {row: found[row].label for row in gold}
    if not gold:
        return None
    target = job.target if job.target in {*gold.values(), *predicted.values()} else None
    scores = aggregation.score(predicted, gold, target=target)
    measures = ("items", "target", "accuracy", "precision", "recall", "f1", "intervals")
    confusion = json.loads(scores.confusion.to_json(orient="split"))
    return {name: getattr(scores, name) for name in measures} | {"confusion": confusion}


def _workers(job: Job) -> list[dict[str, Any]]:
    if not job.store.column("SELECT 1 FROM votes LIMIT 1"):
        return []
    return json.loads(tally.by_text(job).workers.to_json(orient="records"))
