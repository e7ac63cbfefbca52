"""`crowdveil restore`: put back what `redact --vault` replaced."""

from pathlib import Path

import click

from flows.cli.commands._option_once import option_once
from flows.cli.commands._shared import PATH, encoding_option


@click.command("restore")
@click.argument("file", type=PATH)
@option_once("--vault", required=True, type=PATH, help="The file from `redact --vault`.")
@click.option("-o", "--out", required=True, type=PATH, help="The file to write, in any format.")
@click.option(
    "--text",
    multiple=True,
    metavar="COLUMN",
    help="A column to restore; repeat for more.  [default: all]",
)
@option_once("--id", metavar="COLUMN", help="The column with the redacted records' ids.")
@encoding_option
def command(
    *,
    file: Path,
    vault: Path,
    out: Path,
    text: tuple[str, ...],
    id: str | None,
    encoding: str | None,
) -> None:
    """Put back what `redact --vault` replaced, in its output or in replies to it.

    A placeholder's tag names its vault and its record. If a row does not match, nothing is written.
    The result is as private as the original texts.
    """
    from pii.files.restore import restore_file

    changed = restore_file(file, vault, out, text=text, id=id, encoding=encoding)
    click.echo(f"Wrote {out}. Rows with values put back: {changed:,}.")
