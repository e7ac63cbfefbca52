"""Compare the project file with the settings under which the run store was filled."""

import json
import logging
from pathlib import Path
from typing import Any

from corpus import InputError
from flows import layout
from flows.job import Job
from flows.settings.base import Table
from flows.settings.tables import SPENDS_EPSILON

logger = logging.getLogger(__name__)

_NEW_JOB = "set run_dir to a new folder for a second job, whose ε adds to the first's"
_ASK_AGAIN = "publish the same texts afresh, at no cost in ε, with `crowdveil run --ask-again`"


def reconcile(job: Job) -> None:
    """Start over if nobody has seen or paid for anything; otherwise refuse a change that matters.

    A drawn rewrite is never redrawn, and votes on one question never count for another.
    """
    store = job.store
    now: dict[str, Any] = {"drawing": _drawing(job), "asking": _asking(job), "inputs": _inputs(job)}
    if store.get("settings") is None:
        store.start_over()  # whatever it holds was not drawn by a run
    before = store.get("settings") or now
    if before != now:
        real = not before["drawing"]["simulated"]
        drawn = before["drawing"]["privacy.rewriter"] in SPENDS_EPSILON and bool(store.releases())
        if real and (drawn or store.has_batches()):
            _refuse_changes(job, before["drawing"], now["drawing"], "drawn", _NEW_JOB)
            if store.has_batches():
                remedy = _ASK_AGAIN if drawn else _NEW_JOB
                _refuse_changes(job, before["asking"], now["asking"], "published", remedy)
            if not drawn:
                _discard_unsent(job)
            if before["inputs"] != now["inputs"]:
                logger.warning(
                    "The public text or the PII removal has changed. Texts that have been "
                    "charged for or published stay as they are."
                )
        else:
            job.start_over()
        if any(
            before["asking"][key] != now["asking"][key] for key in ("task.question", "task.labels")
        ):
            job.remove(layout.CHECK_SHEET)
            store.db.execute("DELETE FROM checks")
    store.put("settings", now)
    store.put("shareable", _shareable(job))


def _shareable(job: Job) -> dict[str, Any]:
    """The settings for the report: none that names a file, a column or a listed word."""
    project, privacy = job.project, job.project.privacy
    settings = {
        "question": job.task.question,
        "labels": ", ".join(job.task.labels),
        "target": job.target,
        "rewriter": privacy.rewriter,
        "noise": privacy.noise if privacy.rewriter == "adept" else None,
        "versions": privacy.versions,
        "backend": project.crowd.backend,
        "votes": project.crowd.votes,
        "max_texts": project.max_texts,
        "method": project.labels.method,
        "encoder": Path(project.labels.encoder).name if project.transfer else None,
    }
    return {key: value for key, value in settings.items() if value is not None}


def _drawing(job: Job) -> dict[str, Any]:
    project, privacy = job.project, job.project.privacy
    settings: dict[str, Any] = {
        "privacy.rewriter": privacy.rewriter,
        "simulated": project.simulated,
        "data.dataset": project.data.dataset,
        "data.text": [name.strip().casefold() for name in project.data.text_columns],
        "data.person": project.data.person and project.data.person.strip().casefold(),
    }
    if privacy.rewriter in SPENDS_EPSILON:
        for key in ("epsilon", "delta", "versions", "noise", "pii"):
            settings[f"privacy.{key}"] = getattr(privacy, key)
        settings["[pii]"] = _digest(job, project.pii)
    if privacy.rewriter == "adept":
        settings["data.public"] = project.has_public
    return settings


def _asking(job: Job) -> dict[str, Any]:
    crowd = job.project.crowd
    return {
        "task.question": job.task.question,
        "task.labels": sorted(job.task.labels),
        "crowd.backend": crowd.backend,
        "crowd.format": crowd.format,
    }


def _inputs(job: Job) -> str:
    """What may change freely, though texts that are free to draw again should follow it."""
    project = job.project
    parts = [job.pii_fingerprint, job.public]
    if project.simulated:
        parts += [_digest(job, project.crowd), _digest(job, project.privacy)]
        parts += [project.labels.encoder, repr(job.task)]
    return job.store.hash(*parts)


def _digest(job: Job, table: Table) -> str:
    """The same for as long as the user leaves the table alone, wherever the project is moved."""
    folder = json.dumps(str(job.project.file.parent))[1:-1]
    values = json.dumps(table.model_dump(mode="json", exclude_defaults=True), sort_keys=True)
    return job.store.hash(values.replace(folder, ""))


def _refuse_changes(
    job: Job, before: dict[str, Any], now: dict[str, Any], done: str, remedy: str
) -> None:
    for key, value in before.items():
        if now.get(key) != value:
            shown = key not in ("simulated", "[pii]", "data.public")
            was = f" (it was {json.dumps(value, ensure_ascii=False)})" if shown else ""
            raise InputError(
                f"{job.project.file}: {'crowd.backend' if key == 'simulated' else key} has "
                f"changed{was} since this run's texts were {done}. Change it back, or {remedy}."
            )


def _discard_unsent(job: Job) -> None:
    job.remove(*layout.SHOWN_LOCALLY)
    started = set(job.store.column("SELECT release FROM batches"))
    for release in job.store.releases():
        if release.id not in started:
            job.store.discard(release)
