"""The commands that train the two models."""

import math
import sys
from pathlib import Path

import click

from pii.distil.multilingual import SOURCES, train_layers
from pii.distil.sources import public_samples, split
from pii.distil.training import export, train

_FOLDER = click.Path(file_okay=False, path_type=Path)
_DATA = click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
_UNFINISHED = 3


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
def main() -> None:
    """Train a model on the public texts in DATA."""


@main.command()
@_DATA
@click.option("-o", "--out", required=True, type=_FOLDER, help="The folder for the model.")
@click.option("--work", required=True, type=_FOLDER, help="Keeps the labels and the checkpoint.")
@click.option("--passes", type=click.IntRange(1), default=3, show_default=True)
@click.option("--minutes", type=float, default=math.inf, help="Stop after this long, with exit 3.")
def small(data: Path, out: Path, work: Path, passes: int, minutes: float) -> None:
    """Train the small model. Run it again to go on after a stop."""
    public, _ = split(public_samples(data, work))
    trained = train(public, work / f"checkpoint-{passes}.pt", passes=passes, seconds=60 * minutes)
    if trained is None:
        sys.exit(_UNFINISHED)
    export(*trained, out)
    click.echo(f"Wrote {out}.")


@main.command()
@_DATA
@click.option("-o", "--out", required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--work", required=True, type=_FOLDER, help="Keeps each source's vectors.")
@click.option("--without", multiple=True, type=click.Choice(SOURCES), help="Leave this source out.")
def multilingual(data: Path, out: Path, work: Path, without: tuple[str, ...]) -> None:
    """Train the multilingual model's tagging layers."""
    train_layers(data, work, out, without)
    click.echo(f"Wrote {out}.")


if __name__ == "__main__":
    main()
