"""Run a project from Python."""

from pathlib import Path


def run(project: Path | str, *, finish: bool = False, confirm_production: bool = False) -> bool:
    """Do what `crowdveil run` does. Returns whether the job is done, or else waits for votes."""
    from flows.orchestration import run_flow, unguarded

    path = str(Path(project).absolute())
    return unguarded(lambda: run_flow(path, finish, confirm_production))
