"""Where a job's ledger is."""

from pathlib import Path

from platformdirs import user_data_path

LEDGER_NAME = "crowdveil-ledger.sqlite"


def ledger_location(named: Path | None, data: Path | None) -> Path:
    """Unless one is named, beside the data; for a glob, in the deepest folder with no wildcard."""
    if named is not None:
        return named / LEDGER_NAME if named.is_dir() else named
    if data is None:
        return frames_ledger()
    return next(folder for folder in data.resolve().parents if folder.is_dir()) / LEDGER_NAME


def frames_ledger() -> Path:
    """A DataFrame has no folder, and a run folder is too easily changed, so all share this one."""
    return user_data_path("crowdveil") / LEDGER_NAME
