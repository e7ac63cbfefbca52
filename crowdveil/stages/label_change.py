"""Follow a change to the task's labels: work out what each old one became, and note it."""

import json
import logging
from dataclasses import replace

from corpus.errors import InputError
from corpus.tables.cells import match_label
from crowdveil import run_files
from crowdveil.gold_and_known_labels import understand
from crowdveil.inputs import Inputs
from crowdveil.settings.all_tables import JobSettings
from crowdveil.store.database import Store
from crowdveil.store.label_history import Edition, LabelHistory
from crowdveil.store.owner_answers import NO_LABEL

logger = logging.getLogger(__name__)

OUTDATED = "outdated"
"""As `Store.votes_used`, it says that the records must be labelled again, whatever the votes."""


def history_with_change(
    store: Store, settings: JobSettings, inputs: Inputs, *, has_real_work: bool
) -> LabelHistory:
    """The job's history, with one more edition if the settings bring one. Nothing is stored."""
    table, labels = settings.task.old_labels if settings.task else {}, list(inputs.task.labels)
    if store.settings is None:
        return inputs.history_of([Edition(labels, table=table)])
    history = store.editions.history()
    told = _what_the_table_says(history, settings)
    *earlier, last = history.editions
    if not told and set(last.labels) == set(labels):
        return inputs.history_of([*earlier, replace(last, labels=labels)])
    same = {old: [new] for old in last.labels if (new := match_label(old, labels))}
    became = same | told
    if (lost := [old for old in last.labels if old not in became]) and has_real_work:
        reached = {new for image in became.values() for new in image}
        raise InputError(_would_lose(settings, lost, [new for new in labels if new not in reached]))
    return inputs.history_of([*history.editions, Edition(labels, became, table)])


def check_columns(inputs: Inputs) -> None:
    """Refuse labels in the data that the change would leave unknown, before it is stored."""
    records, _ = inputs.read_records()
    for name in ("gold", "known"):
        cells = [getattr(record, name) for record in records]
        understand(cells, inputs.label_history, name, records.where)


def follow(store: Store, history: LabelHistory) -> None:
    """Void what the store has worked out from the old labels. The votes stay as they were cast."""
    store.items.relabel_controls(
        lambda old: history.still_holds(old, history.today - 1) or NO_LABEL
    )
    store.model.clear()
    store.trained_on, store.votes_used = None, OUTDATED
    store.remove_files(*run_files.SHOWN_LOCALLY)


def is_pending(store: Store, inputs: Inputs) -> bool:
    """Whether the task has other labels than those that the store's answers are in."""
    return set(store.editions.history().labels) != set(inputs.task.labels)


def announce(store: Store) -> None:
    """Say what a change that has just been stored does to the crowd's work."""
    history = store.editions.history()
    before, became = history.today - 1, history.editions[-1].became
    steps = [
        f"{old} → {', '.join(new) or 'dropped'}" for old, new in became.items() if new != [old]
    ]
    steps += [f"{label} is new" for label in history.added_since(before)]
    if not (history.has_voided_since(before) or history.new_since(before)):
        outcome = "Every vote still holds."
    elif store.closed:
        outcome = "The job is closed. To ask about what is in doubt, use `crowdveil run --resume`."
    else:
        wait = ", once the open batch has its votes," if store.votes.missing() else ""
        outcome = f"The texts that this puts in doubt are asked again{wait} at no cost in ε."
    logger.warning("The labels have changed: %s. %s", "; ".join(steps), outcome)


def _what_the_table_says(history: LabelHistory, settings: JobSettings) -> dict[str, list[str]]:
    """The lines of `task.old_labels` that are about the job's present labels, and still to act."""
    if (task := settings.task) is None:
        return {}
    told, successors = {}, task.successors
    ever = [label for edition in history.editions for label in edition.labels]
    for key, written in task.old_labels.items():
        if (old := match_label(key, history.labels)) is None:
            is_known = any(match_label(key, [label]) for label in ever)
            is_known |= any(key in edition.table for edition in history.editions)
            if not is_known and not all(match_label(n, history.labels) for n in successors[key]):
                raise InputError(
                    f"{settings.origin}: task.old_labels names {_quoted(key)}, which this job has "
                    f"never had. Its labels were {', '.join(history.labels)}. Nothing was changed."
                )
        elif match_label(old, task.labels) is None or (
            len(successors[key]) > 1
            and all(edition.table.get(key) != written for edition in history.editions)
        ):
            told[old] = successors[key]
    return told


def _would_lose(settings: JobSettings, lost: list[str], new: list[str]) -> str:
    guess = _quoted(new[0] if len(new) == 1 else new)
    lines = "".join(f"\n{_quoted(old)} = {guess}" for old in lost)
    return (
        f"{settings.origin}: task.labels has lost {', '.join(lost)}, whose votes and answers would "
        "be lost too. Nothing was changed. Say what became of each: a label for a renaming or a "
        f"merger, a list for a split, or [] to drop it. For example:\n\n[task.old_labels]{lines}"
    )


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
