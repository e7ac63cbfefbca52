"""Compare the settings with those under which the run store was filled."""

import json
import logging
from pathlib import Path
from typing import Any

from corpus.errors import InputError
from corpus.models.encoder_with_cache import DEFAULT_ENCODER
from crowdveil import run_files
from crowdveil.encoder_by_language import encoder_name
from crowdveil.inputs import Inputs
from crowdveil.rewriters.record_and_pool_bases import PoolRewriter
from crowdveil.settings.all_tables import JobSettings
from crowdveil.settings_base import SettingsTable
from crowdveil.stages import label_change
from crowdveil.stages.owner_answers.after_task_change import OldAnswers, carry_answers
from crowdveil.store.database import Store

logger = logging.getLogger(__name__)

_NEW_JOB = (
    "set run_dir to a new folder for a second job, whose ε adds to the first's, and raise "
    "privacy.budget and privacy.delta_budget to allow that"
)
_ASK_AGAIN = "publish the same texts afresh, at no cost in ε, with `crowdveil run --ask-again`"
_NOT_KEYS = {"simulated": "crowd.backend", "leaves_machine": "crowd.backend"}
"""Stored values that the project file does not spell out, and the keys that decide them."""


def compare_settings(
    store: Store, settings: JobSettings, inputs: Inputs, pii: str, answers: OldAnswers | None = None
) -> None:
    """Start over if nobody has seen or paid for anything; otherwise refuse a change that matters.

    A drawn rewrite is never redrawn, and votes on one question never count for another. `pii` is
    the fingerprint of the PII removal.
    """
    has_real_work = store.batches.any() and is_committed(store)
    has_answers = any(part.given() for part in (store.reviews, store.checks, store.known))
    has_answers |= store.part_answers.any_answered()
    history = label_change.history_with_change(
        store, settings, inputs, has_real_work=has_real_work or has_answers
    )
    is_relabelled = store.settings is not None and history.today > store.editions.history().today
    inputs.editions = history.editions
    if is_relabelled:
        label_change.check_columns(inputs)
    now: dict[str, Any] = {
        "drawing": _drawing(store, settings),
        "asking": _asking(settings, inputs),
        "inputs": _inputs(store, settings, inputs, pii),
    }
    if not store.batches.any():
        _refuse_lost_store(store)
    if store.settings is None:
        store.start_over()  # whatever it holds was not drawn by a run
    before = store.settings or now
    drawing = _changed(before["drawing"], now["drawing"])
    asking = _changed({"task.multiple": False} | before["asking"], now["asking"])
    asking.pop("task.labels", None)
    if drawing or asking or is_relabelled or before["inputs"] != now["inputs"]:
        if is_committed(store):
            paid = has_paid_draw(store)
            _refuse(settings, drawing, "drawn", _NEW_JOB)
            if store.batches.any():
                _refuse(settings, asking, "published", _ASK_AGAIN if paid else _NEW_JOB)
            if not paid:
                _discard_unsent(store)
            if before["inputs"] != now["inputs"]:
                logger.warning(
                    "The public text or the PII removal has changed. What has been published, or "
                    "drawn at a cost in ε, stays as it is."
                )
        else:
            store.start_over()
    keep_answers = carry_answers(store, before["asking"], inputs.task, history, answers)
    with store.transaction():  # a change of labels is stored whole, or not at all
        keep_answers()
        if is_relabelled:
            label_change.follow(store, history)
        store.editions.keep(history.editions)
        store.settings, store.shareable = now, _shareable(store, settings, inputs)
    if is_relabelled and has_real_work:
        label_change.announce(store)


def _refuse_lost_store(store: Store) -> None:
    """Files from a run that the store knows nothing of. A new draw would be charged in vain."""
    outbox = [path for path in store.folder.glob("outbox/[!.]*") if path.stem.startswith("batch-")]
    labels = [store.folder / run_files.LABELS] if store.settings is None else []
    # With a draw in it, the store is only an older copy, and the backend judges those files.
    if not store.releases.all() and (left := sorted(filter(Path.is_file, outbox + labels))):
        raise InputError(
            f"{left[0]} is from an earlier run, but {store.path} has no record of it: it was lost "
            "or replaced. Nothing was drawn or charged. Restore that file from a backup, or "
            f"{_NEW_JOB}."
        )


def is_committed(store: Store) -> bool:
    """Whether starting over would lose a draw that was paid for, or what a real crowd was asked."""
    if store.settings is None:
        return False
    is_real = left_machine(store) or not store.settings["drawing"]["simulated"]
    return has_paid_draw(store) or (is_real and store.batches.any())


def has_paid_draw(store: Store) -> bool:
    guarantees = (release.guarantee for release in store.releases.all())
    return left_machine(store) and any(g and (g.epsilon or g.delta) for g in guarantees)


def left_machine(store: Store) -> bool:
    """Whether the store was filled for a backend that takes texts off the machine."""
    if store.settings is None:
        return False
    drawing = store.settings["drawing"]
    # A store of format 1 says only whether the crowd was simulated.
    return drawing.get("leaves_machine", not drawing["simulated"])


def _shareable(store: Store, settings: JobSettings, inputs: Inputs) -> dict[str, Any]:
    """The settings for the report: none that names a file, a column or a listed word."""
    earlier = [label for label in store.editions.ever_offered() if label not in inputs.task.labels]
    shown = {
        "question": inputs.task.question,
        "labels": ", ".join(inputs.task.labels),
        "earlier_labels": ", ".join(earlier) or None,
        "target": inputs.target,
        "rewriter": settings.privacy.rewriter,
        **settings.privacy.shareable(),
        "backend": settings.crowd.backend,
        "votes": settings.crowd.votes,
        "max_texts": settings.max_texts,
        "method": settings.labels.method,
        "encoder": Path(encoder_name(settings, inputs.task, store)).name
        if settings.transfer
        else None,
    }
    return {key: value for key, value in shown.items() if value is not None}


def _drawing(store: Store, settings: JobSettings) -> dict[str, Any]:
    data, privacy = settings.data, settings.privacy
    fixed: dict[str, Any] = {
        "privacy.rewriter": privacy.rewriter,
        "simulated": settings.crowd.simulated,
        "leaves_machine": settings.crowd.leaves_machine,
        "data.dataset": data.dataset,
        "data.text": [name.strip().casefold() for name in data.text_columns],
        "data.person": data.person and data.person.strip().casefold(),
    }
    if privacy.spends_epsilon:
        fixed |= privacy.fixed_by_a_draw(has_public=settings.has_public)
        fixed["[pii]"] = _digest(store, settings, settings.pii)
    return fixed


def _asking(settings: JobSettings, inputs: Inputs) -> dict[str, Any]:
    return {
        "task.question": inputs.task.question,
        "task.labels": sorted(inputs.task.labels),
        "task.multiple": inputs.task.multiple,
        **settings.crowd.fixed_by_publishing(),
    }


def _inputs(store: Store, settings: JobSettings, inputs: Inputs, pii: str) -> str:
    """What may change freely, though texts that are free to draw again should follow it."""
    parts = [pii, inputs.public]
    privacy = settings.privacy
    if (
        isinstance(privacy, PoolRewriter)
        and not privacy.spends_epsilon
        and (writing := privacy.writing())
    ):
        parts.append(repr(writing))
    if settings.crowd.simulated and not settings.crowd.leaves_machine:
        parts += [_digest(store, settings, table) for table in (settings.crowd, settings.privacy)]
        parts += [settings.labels.encoder or DEFAULT_ENCODER, repr(inputs.task)]
        parts += filter(None, [inputs.task.rest])
    return store.hash(*parts)


def _digest(store: Store, settings: JobSettings, table: SettingsTable) -> str:
    """The same for as long as the user leaves the table alone, wherever the project is moved."""
    folder = json.dumps(str(settings.folder))[1:-1]
    values = json.dumps(table.model_dump(mode="json", exclude_defaults=True), sort_keys=True)
    return store.hash(values.replace(folder, ""))


def _changed(before: dict[str, Any], now: dict[str, Any]) -> dict[str, Any]:
    """The earlier values that differ now. A key that only one side has is another kind's own."""
    return {key: value for key, value in before.items() if now.get(key, value) != value}


def _refuse(settings: JobSettings, changed: dict[str, Any], done: str, remedy: str) -> None:
    for key, value in changed.items():
        shown = key not in (*_NOT_KEYS, "[pii]", "data.public")
        was = f" (it was {json.dumps(value, ensure_ascii=False)})" if shown else ""
        raise InputError(
            f"{settings.origin}: {_NOT_KEYS.get(key, key)} has changed{was} since this run's "
            f"texts were {done}. Change it back, or {remedy}."
        )


def _discard_unsent(store: Store) -> None:
    store.remove_files(*run_files.SHOWN_LOCALLY)
    started = {batch.release for batch in store.batches.all()}
    for release in store.releases.all():
        if release.id not in started:
            store.releases.discard(release)
