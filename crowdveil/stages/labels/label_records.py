"""One label for each private record: from its own votes, by transfer, or from its owner."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import aggregation
from corpus import write_rows
from corpus.label_syntax import NONE, Choices
from crowdveil import run_files
from crowdveil.exported_model.predict_files_and_frames import probability_columns
from crowdveil.settings.all_tables import JobSettings
from crowdveil.stages.labels.aggregate_votes import Tally
from crowdveil.stages.labels.doubted_known_labels import most_doubted
from crowdveil.stages.labels.labels_csv import write_labels
from crowdveil.stages.labels.no_label_fits_and_drift.mark_records import describe_strays
from crowdveil.stages.labels.train_classifier import Trainer
from crowdveil.stages.labels.weak_classes import describe_classes, unseen
from crowdveil.stages.owner_answers.check_sample_and_scores import measure
from crowdveil.store.database import Store
from crowdveil.store.label_history import Bounds, brought_within
from crowdveil.store.row_types import NO_FIT, Label, Prediction, StoredRecord

if TYPE_CHECKING:
    import numpy as np

IN_PART = "owner in part"


@dataclass(repr=False)
class Opinions:
    """What the votes and the classifier say of each record, by its handle."""

    labels: dict[str, Label] = field(default_factory=dict)
    probabilities: dict[str, "np.ndarray"] = field(default_factory=dict)
    earlier: dict[str, str] = field(default_factory=dict)
    """The labels of the owner's sample before it was learnt from."""
    unlike: set[str] = field(default_factory=set)
    """The records that came after the fit, and are unlike those that were there."""

    def add(self, prediction: Prediction, choices: Choices) -> None:
        import numpy as np

        from aggregation.transfer.prediction import decide

        handle, cuts, before = prediction.handle, prediction.thresholds, prediction.before_sample
        row = self.probabilities[handle] = np.frombuffer(prediction.probabilities, "<f4")
        ticks, confidence = decide(row[None], np.frombuffer(cuts, "<f4") if cuts else None)
        self.labels[handle] = Label(choices.from_ticks(ticks)[0], float(confidence[0]), "transfer")
        if isinstance(before, bytes):
            self.earlier[handle] = choices.from_ticks(np.frombuffer(before, bool)[None])[0]
        elif before is not None:
            self.earlier[handle] = choices.labels[before]

    def within(self, bounds: Bounds, handle: str, choices: Choices) -> Label:
        """The owner's word on the labels that it settles, and ours on the others."""
        import numpy as np

        answer = self.labels[handle].label
        least, most, ours = choices.ticks([*bounds, answer])
        confidence = None
        if (row := self.probabilities.get(handle)) is not None:
            confidence = float(np.where(ours, row, 1 - row)[least != most].prod())
        return Label(brought_within(bounds, answer, choices), confidence, IN_PART)


def label_records(store: Store, settings: JobSettings, trainer: Trainer) -> None:
    """Label every record with the votes and answers so far, score the labels, and write them."""
    records, tally = store.records.all(), trainer.tally
    opinions = gather_opinions(store, settings, trainer)
    remark = voters(store, settings)
    found = {r.handle: _with_remark(opinions.labels[r.handle], remark) for r in records}
    parts = store.part_answers.all().items()
    in_part = {handle: opinions.within(bounds, handle, tally.choices) for handle, bounds in parts}
    results: dict[str, Any] = {
        "scores": _scores(records, found, tally),
        "check": measure(store, tally, found, opinions.earlier, in_part),
        "unchecked": len(store.checks.unanswered()),
        "waiting_answers": sum(
            not r.id for part in (store.checks, store.reviews, store.known) for r in part.given()
        ),
        "workers": _workers(store, tally),
    }
    found |= {handle: _with_remark(label, remark) for handle, label in in_part.items()}
    found |= {handle: Label(answer, 1.0, "owner") for handle, answer in store.answers().items()}
    results["classes"] = describe_classes(store, settings, trainer, found)
    results["doubted"] = most_doubted(
        store, tally.choices, opinions.labels, opinions.probabilities, unseen(results["classes"])
    )
    results["unfamiliar"] = describe_strays(store, settings, found)
    results["changed"] = _count_changes(store.labels.by_handle(), found)
    with store.transaction():
        store.labels.replace(found)
        store.results = results
    write_labels(store)
    if settings.labels.probabilities:
        rows = probability_rows(store, tally.choices, opinions)
        write_rows(
            store.folder / run_files.PROBABILITIES, ["id", *probability_columns(tally.labels)], rows
        )
    else:
        store.remove_files(run_files.PROBABILITIES)


def gather_opinions(store: Store, settings: JobSettings, trainer: Trainer) -> Opinions:
    """A record's own votes count if its text was shown unprotected, or if nothing transfers."""
    choices, records = trainer.task.choices, store.records.all()
    missing = (
        Label() if settings.transfer and trainer.published() else Label(source="not published")
    )
    found = Opinions({record.handle: missing for record in records})
    if not settings.transfer or settings.guarantee is None:
        _add_votes(found, store, trainer.tally)
    for record in records:
        if not record.text.strip():
            found.labels[record.handle] = Label(source="empty text")
            found.probabilities.pop(record.handle, None)
    if settings.transfer and any(
        r.text.strip() and not found.labels[r.handle].label for r in records
    ):
        for handle, prediction in trainer.predictions().items():
            if prediction.is_unlike:
                found.unlike.add(handle)
            if not found.labels[handle].label and prediction.is_stray:
                found.labels[handle] = Label(source=NO_FIT)
            elif not found.labels[handle].label:
                found.add(prediction, choices)
    return found


def probability_rows(store: Store, choices: Choices, opinions: Opinions) -> list[dict[str, Any]]:
    """A row for each record. It is empty where there is no label, and sure of the owner's."""
    labels = choices.labels
    columns, owned, rows = ["id", *probability_columns(labels)], store.answers(), []
    in_part = store.answers_in_part()
    for record in store.records.all():
        values: list[float | None] = [None] * len(labels)
        if record.handle in owned:
            values = [float(label in choices.split(owned[record.handle])) for label in labels]
        elif record.handle in opinions.probabilities:
            values = [round(value, 4) for value in opinions.probabilities[record.handle].tolist()]
        if record.handle in in_part:
            settled = zip(*choices.ticks(in_part[record.handle]), values, strict=True)
            values = [float(least) if least == most else ours for least, most, ours in settled]
        rows.append(dict(zip(columns, [record.id, *values], strict=True)))
    return rows


def _add_votes(found: Opinions, store: Store, tally: Tally) -> None:
    handles = {item.group: str(item.handle) for item in store.items.published_rewrites()}
    if not handles:
        return
    result = tally.by_record()
    table = result.table[["item", "label", "confidence"]].to_numpy()
    posteriors = result.posteriors.reindex(table[:, 0]).to_numpy(dtype=float)
    for (group, name, confidence), row in zip(table, posteriors, strict=True):
        if group in handles and isinstance(name, str):
            found.labels[handles[group]] = Label(name, confidence, "crowd")
            found.probabilities[handles[group]] = row
        elif group in handles and not found.labels[handles[group]].label:
            found.labels[handles[group]] = Label()


def voters(store: Store, settings: JobSettings) -> str:
    """Who voted, unless it was people alone."""
    return "simulated" if settings.crowd.simulated else store.votes.provenance()


def _with_remark(result: Label, remark: str) -> Label:
    if not (result.label and remark):
        return result
    return replace(result, source=f"{result.source} ({remark})")


def _count_changes(before: Mapping[str, Label], now: Mapping[str, Label]) -> int | None:
    """None if there were no labels to change."""
    kept = [handle for handle, old in before.items() if old.label and handle in now]
    return sum(before[handle].label != now[handle].label for handle in kept) if kept else None


def _scores(
    records: Sequence[StoredRecord], found: Mapping[str, Label], tally: Tally
) -> dict[str, Any] | None:
    gold = {row: record.gold for row, record in enumerate(records) if record.gold}
    # If some gold says that no label fits, that is one more class. If not, it is just a mistake.
    no_fit = NONE if tally.choices.multiple else NO_FIT if NO_FIT in gold.values() else ""
    given = {row: found[records[row].handle] for row in gold}
    predicted = {row: no_fit if r.source == NO_FIT else r.label for row, r in given.items()}
    if not gold:
        return None
    choices, answers = tally.choices, {*gold.values(), *predicted.values()}
    target = tally.target if any(tally.target in choices.split(one) for one in answers) else None
    scores = aggregation.score(predicted, gold, target=target, multiple=choices.multiple)
    measures = ("items", "target", "accuracy", "precision", "recall", "f1", "intervals")
    confusion = json.loads(scores.confusion.to_json(orient="split"))
    return {name: getattr(scores, name) for name in measures} | {"confusion": confusion}


def _workers(store: Store, tally: Tally) -> list[dict[str, Any]]:
    if not store.votes.any():
        return []
    return json.loads(tally.by_text().workers.to_json(orient="records"))
