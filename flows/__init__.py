"""What starts a job: the Prefect flows and schedules, and the command line."""

import sys
from pathlib import Path

__all__ = ["run"]

# Prefect users keep their own flows in a folder of this name, usually with no __init__.py. Python
# would let this package hide it, so its modules are offered here, after ours.
__path__ += [
    str(folder)
    for folder in (Path(entry or ".", __name__).absolute() for entry in sys.path)
    if folder.is_dir() and not (folder / "__init__.py").exists()
]


def run(project: Path | str, *, finish: bool = False, confirm_production: bool = False) -> bool:
    """Do what `crowdveil run` does. Returns whether the job is done, or else waits for votes."""
    from flows.flow_project import FlowProject

    return FlowProject.open(project).run(finish=finish, confirm_production=confirm_production).done
