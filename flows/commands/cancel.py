"""`crowdveil cancel`."""

from pathlib import Path

import click

from flows.commands._shared import project_argument


@click.command("cancel")
@project_argument
def command(project_file: Path) -> None:
    """Withdraw the open work. Votes already cast are kept and paid for."""
    from corpus import InputError
    from flows.job import open_job, require_begun
    from flows.settings.load import load_project
    from flows.stages.exchange import close

    project = load_project(project_file)
    require_begun(project)
    with open_job(project, confirmed=True) as job:
        if not job.store.has_batches():
            click.echo("Nothing has been published.")
            return
        # No other change of settings may stand between the user and stopping paid work.
        if (
            backend := job.store.get("settings")["asking"]["crowd.backend"]
        ) != project.crowd.backend:
            raise InputError(f'The open work is with backend = "{backend}". Set that, and cancel.')
        close(job)
    if backend == "files":
        click.echo("Files that you have handed out cannot be recalled from here.")
    click.echo("Nothing more will be published. `crowdveil run` labels with the votes so far.")
