"""`crowdveil export`."""

import shlex
from pathlib import Path

import click

from flows.cli.commands._shared import PATH, open_project, project_argument


@click.command("export")
@project_argument
@click.option("-o", "--out", required=True, type=PATH, help="The folder to write.")
@click.option(
    "--shareable",
    is_flag=True,
    help="Fit on the published texts and votes alone, so that anyone may be given the model.",
)
def command(project_file: Path, out: Path, shareable: bool) -> None:
    """Write the classifier to a folder, for `crowdveil predict` or `pip install`."""
    from crowdveil.exported_model.folder import CARD, package_name

    folder = open_project(project_file).export(out, shareable=shareable)
    privacy = (
        "It carries the job's guarantee, and may be given to anyone."
        if shareable
        else "It is as private as the records. --shareable writes one that may be shared."
    )
    install = shlex.join(["pip", "install", str(folder.absolute())])
    click.echo(f"Model: {folder}\nCard:  {folder / CARD}")
    click.echo(f"Serve: {install}, then {package_name(folder)}.load().predict(texts)\n{privacy}")
