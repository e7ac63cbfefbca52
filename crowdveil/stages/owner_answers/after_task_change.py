"""What becomes of the owner's answers when the task or the data changes. None is discarded."""

import logging
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

from corpus.errors import InputError
from crowd import Task
from crowdveil import run_files
from crowdveil.stages.owner_answers.questionnaire import read_usable_answers
from crowdveil.stages.owner_answers.sheets import old_sheet_path, write_sheet
from crowdveil.store.database import Store
from crowdveil.store.label_history import Bounds, LabelHistory
from crowdveil.store.owner_answers import NO_LABEL
from crowdveil.store.row_types import SampledRecord

logger = logging.getLogger(__name__)

OldAnswers = Literal["keep", "set-aside"]
"""The owner's word on whether answers to an earlier question hold for the new one."""


def follow_records(store: Store, earlier: set[str]) -> None:
    """After the data was read. An answer stays with its text, and waits if that has gone.

    `earlier` are the records that had a known label before.
    """
    with store.transaction():
        for part in (store.checks, store.reviews, store.known, store.part_answers):
            part.follow_texts()
        # The stored classifier has seen these answers, so only a new fit can be scored on them.
        if (
            sampled := store.checks.answers().keys()
        ) and sampled - store.model.predictions().keys():
            store.trained_on = None
        known = store.known.answers()
        # A known label that was taken back is unlearnt. One that left with its record is not.
        lost = earlier - known.keys() - store.part_answers.all().keys()
        if lost and any(r.handle in lost for r in store.records.all()):
            store.trained_on = None
    given = [r for part in (store.reviews, store.checks) for r in part.given() if r.id]
    if overruled := {r.handle for r in given if known.get(r.handle, r.label) != r.label}:
        logger.warning(
            "%d of your answers in `review` or `check` differ from the records' known labels, "
            "which count instead. Correct or empty those that are wrong.",
            len(overruled),
        )


def carry_answers(
    store: Store,
    before: Mapping[str, Any],
    task: Task,
    history: LabelHistory,
    choice: OldAnswers | None,
) -> Callable[[], None]:
    """A function that stores the answers as they stand for `task`, and reopens those in doubt.

    The answers that this would blur or void are saved in a sheet. Only the owner can tell a
    reworded question from another question, and so has to say which.
    """
    question, was_multiple = before["task.question"], before.get("task.multiple", False)
    is_asked_anew = question.casefold().split() != task.question.casefold().split()
    is_asked_anew |= was_multiple != task.multiple
    since = store.editions.history().today
    if not is_asked_anew and since == history.today:
        return lambda: None
    read_usable_answers(store, before)
    parts = (store.reviews, store.checks, store.known)
    given = list({record.handle: record for part in parts for record in part.given()}.values())
    if is_asked_anew and choice is None and (given or store.part_answers.any_answered()):
        raise InputError(
            f"You gave answers of your own when task.question was {question!r}"
            + (" and task.multiple was otherwise" if was_multiple != task.multiple else "")
            + ". If they hold for the new question too, go on with `crowdveil run --answers keep`. "
            "If not, use `--answers set-aside`, which saves them in a sheet."
        )

    is_void = is_asked_anew and choice == "set-aside"

    def bounds(old: Bounds) -> Bounds | None:
        return None if is_void else history.bounds(*old, since)

    def carried(answer: str) -> str | None:
        if is_void:
            return None
        if answer == NO_LABEL:  # a label that is added may fit a record that had none
            return None if history.added_since(since) and choice != "keep" else answer
        return (history.carry if choice == "keep" else history.still_holds)(answer, since)

    now = {answer: carried(answer) for answer in {str(record.label) for record in given}}
    uses = Counter(now.values())
    if doubtful := [record for record in given if now[str(record.label)] is None]:
        _save_answers(store, doubtful, in_part=task.multiple and not is_void)
    has_dropped = since < history.today and not all(history.editions[-1].became.values())
    if (has_dropped and task.multiple and given) or any(new and uses[new] > 1 for new in uses):
        write_sheet(store, old_sheet_path(store, "before-change.csv"), given)

    def keep() -> None:
        store.part_answers.relabel(bounds)
        store.part_answers.add(
            (record, both) for record in doubtful if (both := bounds((str(record.label),) * 2))
        )
        for part in parts:
            part.relabel(carried)

    return keep


def _save_answers(store: Store, answers: Sequence[SampledRecord], *, in_part: bool) -> None:
    for name in run_files.SHEETS:  # they would bring the old answers back
        if (sheet := store.folder / name).is_file():
            sheet.rename(old_sheet_path(store, name))
    path = old_sheet_path(store, "set-aside.csv")
    write_sheet(store, path, answers)
    logger.warning(
        "%d of your answers %s, so `review` and `check` will ask again. They are saved in %s. "
        "To use them whole, mend their labels, save that as %s, and review.",
        len(answers),
        "count for all but the new labels" if in_part else "may not hold for the new task",
        *(path, store.folder / run_files.REVIEW_SHEETS[0]),
    )
