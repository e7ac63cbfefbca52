"""Serve a project as a Prefect deployment that runs on a schedule.

The flow takes no parameters: the project, and consent to spend money, come from this process
through the environment. But Prefect's runner executes what its server hands it, so unlike a plain
run, a schedule has to trust its server.
"""

import hashlib
import json
import logging
import os
from typing import Any

import click

from corpus.errors import InputError
from crowdveil.api.project import Project
from crowdveil.settings.all_tables import JobSettings
from flows.environment_and_telemetry import variables
from flows.orchestration import run_job
from flows.prefect_session import connected
from flows.private_tasks import private_flow

_SCHEDULED = "CROWDVEIL_SCHEDULED"


@private_flow("crowdveil-schedule")
def scheduled_flow() -> Any:
    """Take the project's new records and late votes, and bring its labels up to date."""
    path, confirmed = json.loads(os.environ[_SCHEDULED])
    state = run_job(path, finish=False, confirmed=confirmed)
    click.echo(Project.open(path).status())
    return state


def serve(project: JobSettings, cron: str, timezone: str, *, confirmed: bool) -> None:
    """Run until interrupted."""
    from prefect.schedules import Cron

    try:
        schedule = Cron(cron, timezone=timezone)
    except ValueError:
        raise InputError(f"{cron!r} is not a cron expression, such as '0 6 * * *'.") from None
    assert project.file is not None
    name = hashlib.sha256(os.fsencode(project.file.resolve())).hexdigest()[:12]
    job = json.dumps([str(project.file), confirmed])
    with variables(**{_SCHEDULED: job}), connected(scheduler=True):
        click.echo(f"Running {project.file} at '{cron}' ({timezone}). Stop with Ctrl-C.")
        logging.getLogger("prefect.runner").setLevel(logging.ERROR)  # says if a run cannot start
        scheduled_flow.serve(
            f"project-{name}", schedule=schedule, limit=1, print_starting_message=False
        )
