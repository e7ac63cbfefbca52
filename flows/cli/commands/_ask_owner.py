"""How `check` and `review` put their questions to the owner."""

import re
import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from crowd import Task
    from crowdveil import Project

ask_option = click.option(
    "--ask/--sheet",
    default=None,
    help="Label at the prompt, or in a sheet in the run folder. The default is to ask if there is "
    "a terminal.",
)
xlsx_option = click.option("--xlsx", is_flag=True, help="Use a sheet, and make it a workbook.")


def asker(project: "Project", ask: bool | None, xlsx: bool) -> Callable[[str], str | None] | None:
    """The prompt, or None for a sheet."""
    if ask and xlsx:
        raise click.UsageError("--xlsx writes a sheet, so it does not go with --ask.")
    at_prompt = sys.stdin.isatty() and not xlsx if ask is None else ask
    return partial(_prompt, project.task) if at_prompt else None


def _prompt(task: "Task", text: str) -> str | None:
    from corpus.label_syntax import SEPARATOR
    from corpus.tables.cells import match_label
    from crowdveil.report.terminal_summary import printable

    keys = {str(number): label for number, label in enumerate(task.labels, start=1)}
    if any(match_label(key, task.labels) for key in keys):
        keys = {label: label for label in task.labels}  # a number would mean two things
    menu = "  ".join(f"[{k}]" if k == label else f"[{k}] {label}" for k, label in keys.items())
    if task.multiple:
        menu += "  [none]  (give all that apply)"
    stop = "stop!" if match_label("q", task.labels) else "q"
    while True:
        click.echo(f"\n{printable(text)}")
        try:
            given = click.prompt(f"{task.question}  {menu}  [{stop}] stop  [?] can't tell").strip()
        except click.Abort:  # Ctrl-C or the end of the input: learn from the answers so far
            return None
        parts = re.split(r"[\s,;]+", given.strip(",; ")) if task.multiple else [given]
        by_key = SEPARATOR.join(keys.get(part, part) for part in parts)
        if given == "?":
            return given
        if answer := task.choices.read(given) or task.choices.read(by_key):
            return answer
        if given.lower() == stop:
            return None
