"""`crowdveil preview`."""

from pathlib import Path

import click

from flows.cli.commands._shared import open_project, project_argument, yes_option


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
@yes_option
def command(project_file: Path, show: int, yes: bool) -> None:
    """Show what the next run will publish, and its cost.

    Workers get nothing, but the noise is drawn and charged now, since what you see is what will
    go. A hosted writer is called only once you have had the learnt words to read. Once a round has
    its votes, this shows the next.
    """
    click.echo(open_project(project_file, yes=yes).preview().describe(show))
