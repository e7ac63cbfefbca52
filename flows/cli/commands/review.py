"""`crowdveil review`."""

import sys
from pathlib import Path

import click

from flows.cli.commands._ask_owner import ask_option, asker, xlsx_option
from flows.cli.commands._shared import open_project, project_argument
from flows.cli.exit_status import WAITING


@click.command("review")
@project_argument
@click.option("--size", type=click.IntRange(min=1), help="Records to label.  [default: 50]")
@click.option("--label", help="Ask about records near this class.")
@ask_option
@xlsx_option
def command(
    project_file: Path, size: int | None, label: str | None, ask: bool | None, xlsx: bool
) -> None:
    """Label the records that the model learns most from. Your answers stay on this machine."""
    project = open_project(project_file)
    review = project.review(size, label=label, ask=asker(project, ask, xlsx), xlsx=xlsx)
    click.echo(review)
    if review.left:
        sys.exit(WAITING)
