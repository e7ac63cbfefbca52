"""`crowdveil status`."""

from pathlib import Path

import click

from flows.commands._shared import project_argument


@click.command("status")
@project_argument
def command(project_file: Path) -> None:
    """Show how far the job had got when it last ran."""
    from flows.job import view_job
    from flows.report.terminal import status_lines
    from flows.settings.load import load_project
    from flows.store import STORE_NAME

    project = load_project(project_file)
    if not (project.run_dir / STORE_NAME).is_file():
        click.echo("Not started. `crowdveil preview` shows what a run would publish.")
        return
    with view_job(project) as job:
        click.echo("\n".join(status_lines(job)))
