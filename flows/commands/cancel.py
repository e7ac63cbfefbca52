"""`crowdveil cancel`."""

from pathlib import Path

import click

from flows.commands._shared import project_argument


@click.command("cancel")
@project_argument
def command(project_file: Path) -> None:
    """Withdraw the open work. Votes already cast are kept and paid for."""
    from flows.job import open_job, require_begun
    from flows.settings.load import load_project
    from flows.stages.exchange import close, collect
    from flows.stages.reconcile import reconcile

    project = load_project(project_file)
    require_begun(project)
    with open_job(project, confirmed=True) as job:
        if not job.store.has_batches():
            click.echo("Nothing has been published.")
            return
        reconcile(job)
        close(job)
        collect(job)
    if project.crowd.backend == "files":
        click.echo("Files that you have handed out cannot be recalled from here.")
    click.echo("No more votes will be asked for. `crowdveil run` labels with those so far.")
