"""`crowdveil schedule`."""

import logging
import os
from pathlib import Path
from zoneinfo import available_timezones

import click

from flows.cli.commands._shared import confirm_option, open_project, project_argument


@click.command("schedule")
@project_argument
@click.option("--cron", required=True, help='When to run, such as "0 6 * * *" for 06:00 daily.')
@click.option("--timezone", default="UTC", show_default=True, help="Such as Europe/Berlin.")
@confirm_option
def command(project_file: Path, cron: str, timezone: str, confirm_production: bool) -> None:
    """Run the job on a schedule, until interrupted.

    Each run takes the new and changed records, collects late votes and updates the labels.
    """
    from corpus.errors import InputError
    from crowdveil.inputs import Inputs
    from crowdveil.settings.load import load_settings

    project = load_settings(project_file)
    if timezone != "UTC" and timezone not in available_timezones():
        raise InputError(f"{timezone!r} is not a time zone. Give a name such as Europe/Berlin.")
    if project.data.dataset or Inputs(project).read_records()[1] is None:
        raise InputError(
            f"{project.file}: a schedule tells new records from old by their ids. "
            "Give the data file an id column, and name it in data.id."
        )
    open_project(project_file, yes=True).announce_first_draw()
    if os.environ.get("PREFECT_API_URL"):
        logging.getLogger(__name__).warning(
            "The server in PREFECT_API_URL can run code on this machine while the schedule is "
            "served. Unless you control it, unset that variable to use a local one."
        )
    from flows.scheduling import serve

    serve(project, cron, timezone, confirmed=confirm_production)
