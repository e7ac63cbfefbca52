"""Run a project file as a Prefect flow, from Python."""

from pathlib import Path


def run(project: Path | str, *, finish: bool = False, confirm_production: bool = False) -> bool:
    """Do what `crowdveil run` does. Returns whether the job is done, or else waits for votes."""
    from flows.flow_project import FlowProject

    return FlowProject.open(project).run(finish=finish, confirm_production=confirm_production).done
