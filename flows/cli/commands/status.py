"""`crowdveil status`."""

from pathlib import Path

import click

from flows.cli.commands._shared import open_project, project_argument


@click.command("status")
@project_argument
def command(project_file: Path) -> None:
    """Show how far the job had got when it last ran."""
    click.echo(open_project(project_file).status())
