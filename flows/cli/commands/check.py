"""`crowdveil check`."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from flows.cli.commands._shared import WAITING, open_project, project_argument

if TYPE_CHECKING:
    from crowd import Task


@click.command("check")
@project_argument
@click.option(
    "--size", default=100, type=click.IntRange(min=1), show_default=True, help="Records to label."
)
@click.option(
    "--ask/--sheet",
    default=None,
    help="Label at the prompt, or in run/check.csv. The default is to ask if there is a terminal.",
)
def command(project_file: Path, size: int, ask: bool | None) -> None:
    """Label a small sample yourself, to measure the labels and correct their balance."""
    project = open_project(project_file)
    at_prompt = sys.stdin.isatty() if ask is None else ask
    check = project.check(size, ask=partial(_prompt, project.task) if at_prompt else None)
    click.echo(check)
    if check.left:
        sys.exit(WAITING)


def _prompt(task: "Task", text: str) -> str | None:
    from corpus import match_label
    from crowdveil.report.terminal import printable

    keys = {str(number): label for number, label in enumerate(task.labels, start=1)}
    if any(match_label(key, task.labels) for key in keys):
        keys = {label: label for label in task.labels}  # a number would mean two things
    menu = "  ".join(f"[{k}]" if k == label else f"[{k}] {label}" for k, label in keys.items())
    while True:
        click.echo(f"\n{printable(text)}")
        given = click.prompt(f"{task.question}  {menu}  [q] stop").strip()
        if label := match_label(given, task.labels) or keys.get(given):
            return label
        if given.lower() == "q":
            return None
