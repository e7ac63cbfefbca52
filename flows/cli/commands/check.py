"""`crowdveil check`."""

import sys
from pathlib import Path

import click

from flows.cli.commands._ask_owner import ask_option, asker, xlsx_option
from flows.cli.commands._shared import open_project, project_argument
from flows.cli.exit_status import WAITING


@click.command("check")
@project_argument
@click.option(
    "--size",
    type=click.IntRange(min=1),
    help="Records to label. A smaller size shortens an unfinished check.  [default: as before, or "
    "100]",
)
@click.option(
    "--accuracy",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    help="Name the confidence from which labels reach this accuracy.  [default: 0.9]",
)
@ask_option
@xlsx_option
def command(
    project_file: Path, size: int | None, accuracy: float | None, ask: bool | None, xlsx: bool
) -> None:
    """Label a random sample yourself, to measure the labels of each class."""
    project = open_project(project_file)
    check = project.check(size, ask=asker(project, ask, xlsx), accuracy=accuracy, xlsx=xlsx)
    click.echo(check)
    if check.left:
        sys.exit(WAITING)
