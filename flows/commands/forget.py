"""`crowdveil forget`."""

from pathlib import Path

import click

from flows.commands._shared import project_argument


@click.command("forget")
@project_argument
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--person", "persons", multiple=True, help="Every record of this person. Repeatable.")
def command(project_file: Path, ids: tuple[str, ...], persons: tuple[str, ...]) -> None:
    """Erase records from the run, and keep their privacy charges."""
    from flows.forgetting import forget
    from flows.job import open_job
    from flows.settings.load import load_project
    from flows.stages.ingest import ingest
    from flows.stages.reconcile import reconcile

    if not ids and not persons:
        raise click.UsageError("Name the records to forget, by id or with --person.")
    project = load_project(project_file)
    with open_job(project) as job:
        if job.store.get("settings") is None:  # not yet run, though a sweep may hold its texts
            reconcile(job)
            ingest(job)
        count = forget(job, ids, persons)
    click.echo(
        f"Erased {count} record{'' if count == 1 else 's'} from {project.run_dir}; later runs skip "
        "them. Your data file is as it was, and what workers have seen cannot be recalled."
    )
