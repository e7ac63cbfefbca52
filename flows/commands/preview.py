"""`crowdveil preview`."""

from pathlib import Path

import click

from flows.commands._shared import project_argument


@click.command("preview")
@project_argument
@click.option(
    "-n",
    "--show",
    default=10,
    type=click.IntRange(min=0),
    show_default=True,
    help="Texts to print.",
)
def command(project_file: Path, show: int) -> None:
    """Show what the next run will publish, and its cost.

    Nothing is sent, but the noise is drawn and charged now, since what you see is what will go.
    """
    from flows.job import open_job
    from flows.pipeline import prepare
    from flows.report.preview import preview_lines
    from flows.settings.load import load_project

    with open_job(load_project(project_file)) as job:
        prepare(job)
        click.echo("\n".join(preview_lines(job, show)))
