"""What the commands that take a project file have in common."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from crowdveil import Project

WAITING = 3

confirm_option = click.option(
    "--confirm-production", is_flag=True, help="Agree to spend real money on MTurk."
)
project_argument = click.argument(
    "project_file", metavar="PROJECT.toml", type=click.Path(path_type=Path)
)


def open_project(path: Path) -> "Project":
    from flows.flow_project import FlowProject

    return FlowProject.open(path)
