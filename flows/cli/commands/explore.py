"""`crowdveil explore`."""

import shlex
from collections.abc import Sequence
from pathlib import Path

import click

from corpus.errors import InputError
from crowdveil.topics.sample import SAMPLE
from flows.cli.commands._shared import PATH, open_project


@click.command("explore")
@click.argument("source", metavar="FILE_OR_PROJECT", type=PATH)
@click.option("--sample", default=SAMPLE, show_default=True, help="The most records to map.")
@click.option("--text", multiple=True, help="A file's column to read. Repeat it to join several.")
@click.option("--encoding", help="A file's encoding, such as cp1250, if it is guessed wrongly.")
@click.option("--encoder", help="The sentence encoder for a file.  [default: by its language]")
@click.option(
    "--run-dir",
    type=PATH,
    help="The run folder that a file's project will have.  [default: run]",
)
def command(
    source: Path,
    sample: int,
    text: Sequence[str],
    encoding: str | None,
    encoder: str | None,
    run_dir: Path | None,
) -> None:
    """Write a page of the records' topics, for your eyes only. It spends no ε.

    Give it the data (a file, a folder or a quoted glob), or a project file to see also how the
    topics stand to its labels.
    """
    from crowdveil import explore

    is_project = source.suffix.lower() == ".toml"
    if not is_project:
        found = explore(
            source, run_dir or "run", text=text, sample=sample, encoder=encoder, encoding=encoding
        )
    elif text or encoding or encoder or run_dir:
        raise InputError(
            f"--text, --encoding, --encoder and --run-dir are for a bare file. Set data.text, "
            f"data.encoding, labels.encoder or run_dir in {source}."
        )
    else:
        found = open_project(source).explore(sample=sample)
    click.echo(
        f"{found}\nOpen {found.path} in a browser. It quotes the records: show it to nobody."
    )
    click.echo("Whatever you copy from it into a label or a description becomes public.")
    if not is_project:
        click.echo(f"Next: crowdveil init {shlex.quote(str(source))}")
