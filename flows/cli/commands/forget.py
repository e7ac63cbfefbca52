"""`crowdveil forget`."""

from pathlib import Path

import click

from flows.cli.commands._shared import open_project, project_argument


@click.command("forget")
@project_argument
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--person", "persons", multiple=True, help="Every record of this person. Repeatable.")
def command(project_file: Path, ids: tuple[str, ...], persons: tuple[str, ...]) -> None:
    """Erase records from the job. Their privacy charges stay, and later runs skip them."""
    if not ids and not persons:
        raise click.UsageError("Name the records to forget, by id or with --person.")
    project = open_project(project_file)
    count = project.forget(ids, persons=persons)
    click.echo(
        f"Erased {count} record{'' if count == 1 else 's'} from {project.folder}; later runs skip "
        "them. Your data file is as it was, and what workers have seen cannot be recalled."
    )
