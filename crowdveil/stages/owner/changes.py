"""What becomes of the owner's answers when the task or the data changes. None is discarded."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from corpus import InputError
from corpus.tables.cells import match_label
from crowd import Task
from crowdveil import layout
from crowdveil.stages.owner.questions import read_usable_answers
from crowdveil.stages.owner.sheets import old_sheet_path, write_sheet
from crowdveil.store import Store
from crowdveil.store.labels import NO_LABEL
from crowdveil.store.rows import SampledRecord
from dprewrite.task import topic

logger = logging.getLogger(__name__)

OldAnswers = Literal["keep", "set-aside"]
"""The owner's word on whether answers to an earlier question hold for the new one."""


def follow_records(store: Store) -> None:
    """After the data was read. An answer stays with its text, and waits if that has gone."""
    with store.transaction():
        store.checks.follow_texts()
        store.reviews.follow_texts()
        # The stored classifier has seen these answers, so only a new fit can be scored on them.
        if (
            sampled := store.checks.answers().keys()
        ) and sampled - store.model.predictions().keys():
            store.trained_on = None


def follow_task(
    store: Store, before: Mapping[str, Any], task: Task, choice: OldAnswers | None
) -> None:
    """Keep the answers that hold for `task`, and set the others aside in a sheet.

    Only the owner can tell a reworded question from another question, and so has to say which.
    """
    question, labels = before["task.question"], before["task.labels"]
    is_asked_anew = question.casefold().split() != task.question.casefold().split()
    if not is_asked_anew and set(labels) == set(task.labels):
        return
    read_usable_answers(store, labels)
    parts = (store.reviews, store.checks)
    given = {record.handle: record for part in parts for record in part.given()}
    if is_asked_anew and given and choice is None:
        raise InputError(
            f"You gave answers in `review` or `check` when task.question was {question!r}. If they "
            "hold for the new question too, go on with `crowdveil run --answers keep`. If not, "
            "use `--answers set-aside`, which saves them in a sheet."
        )
    has_new_label = not all(match_label(label, labels) for label in task.labels)

    def carried(label: str) -> str | None:
        """A new label may take records from "other", and from those that had no label."""
        if is_asked_anew and choice == "set-aside":
            return None
        if label == NO_LABEL:
            return None if has_new_label else label
        same = match_label(label, task.labels)
        return None if same and has_new_label and topic(task, same) is None else same

    if doubtful := [record for record in given.values() if carried(str(record.label)) is None]:
        _save_answers(store, doubtful)
    with store.transaction():
        for part in parts:
            part.relabel(carried)


def _save_answers(store: Store, answers: Sequence[SampledRecord]) -> None:
    for name in layout.SHEETS:  # they would bring the old answers back
        if (sheet := store.folder / name).is_file():
            sheet.rename(old_sheet_path(store, name))
    path = old_sheet_path(store, "set-aside.csv")
    write_sheet(path, answers)
    logger.warning(
        "%d of your answers may not hold for the new task, so `review` and `check` will ask again. "
        "They are saved in %s. To use them, mend their labels, save that as %s, and review.",
        *(len(answers), path, store.folder / layout.REVIEW_SHEETS[0]),
    )
