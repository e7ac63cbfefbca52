"""`crowdveil cancel`."""

from pathlib import Path

import click

from flows.cli.commands._shared import open_project, project_argument


@click.command("cancel")
@project_argument
def command(project_file: Path) -> None:
    """Withdraw the open work, and close the job. Votes already cast are kept and paid for."""
    project = open_project(project_file)
    if not project.cancel():
        click.echo("Nothing has been published.")
        return
    if caveat := project.settings.crowd.after_cancel:
        click.echo(caveat)
    click.echo("Nothing more will be published. `crowdveil run` labels with the votes so far.")
