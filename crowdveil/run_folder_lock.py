"""Keep other processes, and other projects, out of a run folder."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from corpus.errors import InputError
from crowdveil.settings.all_tables import JobSettings
from crowdveil.store.database import STORE_NAME, Store

logger = logging.getLogger(__name__)


@contextmanager
def locked(settings: JobSettings) -> Iterator[None]:
    """Make the run folder if need be, and keep other processes out of it."""
    folder, home = settings.run_dir, settings.folder.resolve()
    if folder.resolve() in (home, *home.parents) or folder.is_file():
        raise InputError(f"{settings.origin}: run_dir must be a folder that is the run's alone.")
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)
    lock = FileLock(folder / ".lock", mode=0o600)
    try:
        held = lock.acquire(timeout=0)
    except Timeout:
        logger.warning("Another crowdveil is working in %s; waiting for it.", folder)
        held = lock.acquire()
    with held:
        yield


@contextmanager
def open_store(settings: JobSettings) -> Iterator[Store]:
    """Refuse another project's store. One whose project file is gone has only been renamed."""
    with Store(settings.run_dir / STORE_NAME) as store:
        owner = store.owner
        if (
            owner not in (None, owner_of(settings))
            and (other := store.folder / str(owner)).exists()
        ):
            remedy = f'Put run_dir = "another-folder" on the first line of {settings.file}.'
            raise InputError(
                f"{store.folder} belongs to {other.resolve()}. "
                + (remedy if settings.file else "Open that with Project.open, or name another.")
            )
        yield store


def has_begun(settings: JobSettings) -> bool:
    return (settings.run_dir / STORE_NAME).is_file()


def require_begun(settings: JobSettings) -> None:
    if not has_begun(settings):
        raise InputError(f"{settings.origin} has not been run. Start with `crowdveil preview`.")


def owner_of(settings: JobSettings) -> str | None:
    if settings.file is None:
        return None
    return Path(os.path.relpath(settings.file.resolve(), settings.run_dir.resolve())).as_posix()
