"""Serve a project as a Prefect deployment that runs on a schedule.

The flow takes no parameters: the project, and consent to spend money, come from this process
through the environment. But Prefect's runner executes what its server hands it, so unlike a plain
run, a schedule has to trust its server.
"""

import hashlib
import json
import os

import click

from corpus import InputError
from flows.job import view_job
from flows.orchestration import guarded, run_job
from flows.report.terminal import status_lines
from flows.settings.load import load_project
from flows.settings.project import Project

from prefect import flow  # isort: skip  (after flows.orchestration, which sets Prefect up)

_SCHEDULED = "CROWDVEIL_SCHEDULED"


@flow(name="crowdveil-schedule", persist_result=False, retries=0, log_prints=False)
def scheduled_flow() -> bool:
    """Take the project's new records and late votes, and bring its labels up to date."""

    def work() -> bool:
        path, confirmed = json.loads(os.environ[_SCHEDULED])
        done = run_job(path, finish=False, confirmed=confirmed)
        with view_job(load_project(path)) as job:
            click.echo("\n".join(status_lines(job)))
        return done

    return guarded("the run", work)


def serve(project: Project, cron: str, timezone: str, *, confirmed: bool) -> None:
    """Run until interrupted."""
    from prefect.schedules import Cron

    try:
        schedule = Cron(cron, timezone=timezone)
    except ValueError:
        raise InputError(f"{cron!r} is not a cron expression, such as '0 6 * * *'.") from None
    os.environ[_SCHEDULED] = json.dumps([str(project.file), confirmed])
    name = hashlib.sha256(os.fsencode(project.file.resolve())).hexdigest()[:12]
    click.echo(f"Running {project.file} at '{cron}' ({timezone}). Stop with Ctrl-C.")
    scheduled_flow.serve(
        f"project-{name}", schedule=schedule, limit=1, print_starting_message=False
    )
