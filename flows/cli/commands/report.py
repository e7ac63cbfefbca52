"""`crowdveil report`."""

from pathlib import Path

import click

from flows.cli.commands._shared import open_project, project_argument


@click.command("report")
@project_argument
@click.option("--share", is_flag=True, help="Write the disclosure statement, for others.")
@click.option("--quote", is_flag=True, help="Show some private records beside what was published.")
@click.option(
    "-o", "--out", type=click.Path(dir_okay=False, path_type=Path), help="Where to write."
)
def command(project_file: Path, share: bool, quote: bool, out: Path | None) -> None:
    """Write the report, as one self-contained HTML page."""
    click.echo(open_project(project_file).report(out, share=share, quote=quote))
