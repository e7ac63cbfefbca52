"""`crowdveil veto`."""

from pathlib import Path

import click

from flows.cli.commands._shared import open_project, project_argument


@click.command("veto")
@project_argument
@click.argument("items", metavar="[ITEM]...", nargs=-1)
@click.option("--word", "words", multiple=True, help="Every text with this word. Repeatable.")
def command(project_file: Path, items: tuple[str, ...], words: tuple[str, ...]) -> None:
    """Withdraw texts from the pool, and from open work. It costs no ε.

    An ITEM is an id from the item column of a preview or a batch.
    """
    count = open_project(project_file).veto(items, words=words)
    click.echo(
        f"Withdrew {count:,} text{'' if count == 1 else 's'}. What workers have seen cannot be "
        "recalled. Other texts may take their place: `crowdveil preview` shows what goes next."
    )
