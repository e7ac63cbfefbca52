"""One label for each private record: from its own votes, by transfer, or from its owner."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import aggregation
from corpus import Encoder, write_rows
from crowdveil import layout
from crowdveil.settings import Settings
from crowdveil.stages.tally import Tally
from crowdveil.store import Label, Store, StoredRecord

COLUMNS = ("id", "label", "confidence", "source")


def label_records(store: Store, settings: Settings, tally: Tally, encoder: Encoder) -> None:
    """Label every record with the votes so far, score the labels, and write labels.csv."""
    records, owned = store.records.all(), store.checks.answers()
    labels = {r.handle: Label(source="empty text") for r in records if not r.text.strip()}
    readable = [record for record in records if record.handle not in labels]
    if not settings.transfer or settings.guarantee is None:
        labels = _from_votes(store, tally) | labels
    check = None
    if settings.transfer:
        rest = [r for r in readable if not labels.get(r.handle, Label()).label]
        transferred, check = _by_transfer(store, tally, encoder, rest, owned)
        labels |= transferred
    found = {r.handle: labels.get(r.handle, Label(source="not published")) for r in records}
    if settings.crowd.simulated:
        found = {h: _as_simulated(result) for h, result in found.items()}
    results = {
        "scores": _scores(records, found, tally.target),
        "check": check or _check_votes(tally, labels, owned),
        "workers": _workers(store, tally),
    }
    found |= {handle: Label(answer, 1.0, "owner") for handle, answer in owned.items()}
    with store.transaction():
        store.labels.replace(found)
        store.results = results
    write_labels(store)


def write_labels(store: Store) -> None:
    rows = ({name: getattr(row, name) for name in COLUMNS} for row in store.labels.table())
    write_rows(store.folder / layout.LABELS, COLUMNS, rows)


def _as_simulated(result: Label) -> Label:
    return replace(result, source=f"{result.source} (simulated)") if result.label else result


def _from_votes(store: Store, tally: Tally) -> dict[str, Label]:
    handles = {item.group: str(item.handle) for item in store.items.published_rewrites()}
    if not handles:
        return {}
    table = tally.by_record().table
    return {
        handles[group]: Label(name, confidence, "crowd") if isinstance(name, str) else Label()
        for group, name, confidence in table[["item", "label", "confidence"]].to_numpy()
        if group in handles
    }


def _by_transfer(
    store: Store,
    tally: Tally,
    encoder: Encoder,
    records: Sequence[StoredRecord],
    owned: Mapping[str, str],
) -> tuple[dict[str, Label], dict[str, Any] | None]:
    """The labels, and how they measure against the owner's, who also corrects their balance."""
    import numpy as np

    from aggregation.check import check_labels
    from aggregation.transfer import transfer

    published = [item for item in store.items.published() if item.text.strip()]
    if not records or not published:
        return {}, None
    posteriors = tally.text_posteriors([item.id for item in published])
    if np.isnan(posteriors).all():
        return {record.handle: Label() for record in records}, None
    texts, private = [item.text for item in published], [record.text for record in records]
    probabilities = transfer(
        encoder.encode(texts, scope="private"),
        posteriors,
        encoder.encode(private, scope="private"),
        texts=texts,
        private_texts=private,
    )
    names, summary = list(tally.labels), None
    if sample := [row for row, record in enumerate(records) if owned.get(record.handle) in names]:
        truth = [names.index(owned[records[row].handle]) for row in sample]
        check = check_labels(probabilities, sample, truth, target=tally.target_column)
        summary = {"size": check.size, "before": asdict(check.before), "after": asdict(check.after)}
        probabilities = check.posteriors
    return {
        record.handle: Label(names[row.argmax()], float(row.max()), "transfer")
        for record, row in zip(records, probabilities, strict=True)
    }, summary


def _check_votes(
    tally: Tally, labels: Mapping[str, Label], owned: Mapping[str, str]
) -> dict[str, Any] | None:
    """The owner's sample against labels that came straight from votes, which stay as voted."""
    import numpy as np

    from aggregation.check import estimate_f1

    column = {name: number for number, name in enumerate(tally.labels)}
    pairs = [
        (column.get(labels.get(handle, Label()).label, -1), column[answer])
        for handle, answer in owned.items()
        if answer in column
    ]
    if not pairs:
        return None
    predicted, truth = np.array(pairs).T
    estimate = estimate_f1(predicted, truth, tally.target_column, 0.95)
    return {"size": len(pairs), "before": asdict(estimate), "after": None}


def _scores(
    records: Sequence[StoredRecord], found: Mapping[str, Label], target: str | None
) -> dict[str, Any] | None:
    gold = {row: record.gold for row, record in enumerate(records) if record.gold}
    predicted = {row: found[records[row].handle].label for row in gold}
    if not gold:
        return None
    target = target if target in {*gold.values(), *predicted.values()} else None
    scores = aggregation.score(predicted, gold, target=target)
    measures = ("items", "target", "accuracy", "precision", "recall", "f1", "intervals")
    confusion = json.loads(scores.confusion.to_json(orient="split"))
    return {name: getattr(scores, name) for name in measures} | {"confusion": confusion}


def _workers(store: Store, tally: Tally) -> list[dict[str, Any]]:
    if not store.votes.any():
        return []
    return json.loads(tally.by_text().workers.to_json(orient="records"))
