"""What the commands that take a project file have in common."""

from pathlib import Path

import click

WAITING = 3

project_argument = click.argument(
    "project_file", metavar="PROJECT.toml", type=click.Path(path_type=Path)
)
