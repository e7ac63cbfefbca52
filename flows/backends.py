"""From the `[crowd]` table to a backend."""

from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path

from corpus import InputError, Record, match_label
from crowd import (
    Backend,
    Batch,
    FilesBackend,
    LearntReader,
    MTurkBackend,
    Service,
    SimulatedBackend,
    Task,
    Terms,
    ZeroShotReader,
)
from crowd.readers import Reader
from flows import layout
from flows.settings.crowd import CrowdSettings


def open_backend(
    settings: CrowdSettings,
    task: Task,
    *,
    run_dir: Path,
    journal: Path,
    reader_rows: Sequence[Record] = (),
    seed: int | None = None,
    confirmed: bool = False,
) -> Backend:
    """Open the backend, which takes no credentials and no network until it is used."""
    if settings.backend == "simulated":
        reader = open_reader(settings, task, reader_rows)
        return SimulatedBackend(task, reader, seed=seed or 0, journal=journal)
    if settings.backend == "files":
        return FilesBackend(task, run_dir, format=settings.format, journal=journal)
    return _hit_backend(settings, task, run_dir, journal, confirmed=confirmed)


def dry_run(
    settings: CrowdSettings, task: Task, batches: Sequence[Batch], *, run_dir: Path
) -> Path:
    """Check the HITs that these batches make and write their pages; returns the page listing them.

    A backend without HITs is shown as MTurk would show it.
    """
    folder = run_dir / layout.DRY_RUN
    backend = _hit_backend(settings, task, run_dir, folder / "unused.sqlite", confirmed=False)
    return backend.dry_run(batches, folder)


def _hit_backend(
    settings: CrowdSettings, task: Task, run_dir: Path, journal: Path, *, confirmed: bool
) -> MTurkBackend:
    if settings.backend == "market":
        key_file = settings.key_file or run_dir.parent / "market" / "key"
        service = Service.market(settings.endpoint, key_file=key_file)
    else:
        service = Service.mturk(settings.endpoint or "sandbox")
    shared = {field.name: getattr(settings, field.name) for field in fields(Terms)}
    terms = replace(Terms(**shared), countries=tuple(settings.countries))
    return MTurkBackend(task, service, journal=journal, terms=terms, confirmed=confirmed)


def open_reader(settings: CrowdSettings, task: Task, rows: Sequence[Record]) -> Reader:
    """How simulated workers read: as learnt from labelled `rows`, or zero-shot without any."""
    if not rows:
        return ZeroShotReader(task)
    texts, labels = [], []
    for number, row in enumerate(rows, start=1):
        if not (row.gold or "").strip():
            continue
        label = match_label(row.gold or "", task.labels)
        if label is None:
            raise InputError(
                f"{settings.reader or 'The pretraining split'}, record {number}: unknown label. "
                f"Use one of {', '.join(task.labels)}."
            )
        texts.append(row.text)
        labels.append(label)
    return LearntReader(texts, labels)
