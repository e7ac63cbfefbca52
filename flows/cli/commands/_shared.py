"""The options and arguments that several commands share, and how they open a project."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from flows.cli.terminal_project import TerminalProject

PATH = click.Path(path_type=Path)

confirm_option = click.option(
    "--confirm-production", is_flag=True, help="Agree to spend real money on MTurk."
)
encoding_option = click.option(
    "--encoding", help="Such as windows-1250, for files that are not Unicode."
)
yes_option = click.option("-y", "--yes", is_flag=True, help="Spend ε without asking first.")
project_argument = click.argument("project_file", metavar="PROJECT.toml", type=PATH)


def open_project(path: Path, *, yes: bool = False) -> "TerminalProject":
    from flows.cli.terminal_project import TerminalProject

    project = TerminalProject.open(path)
    project.agreed = yes
    return project
