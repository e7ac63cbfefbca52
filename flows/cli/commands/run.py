"""`crowdveil run`."""

import sys
from pathlib import Path
from typing import Literal

import click

from crowdveil import run_files
from flows.cli.commands._shared import (
    confirm_option,
    open_project,
    project_argument,
    yes_option,
)
from flows.cli.exit_status import WAITING


@click.command("run")
@project_argument
@click.option("--finish", is_flag=True, help="Close the job with the votes so far.")
@click.option(
    "--resume", is_flag=True, help="Go on without the missing votes, or open a closed job again."
)
@click.option(
    "--ask-again", is_flag=True, help="After cancel, publish the same texts again at no further ε."
)
@click.option(
    "--answers",
    type=click.Choice(["keep", "set-aside"]),
    help="After a change of question: whether your own answers hold for the new one.",
)
@click.option("--wait", is_flag=True, help="Keep collecting votes until the job is done.")
@click.option(
    "--poll",
    default=30.0,
    type=click.FloatRange(min=0.1),
    metavar="SECONDS",
    show_default=True,
    help="How often --wait looks for votes.",
)
@click.option("--dry-run", is_flag=True, help="Write the workers' pages; send none. Spends ε.")
@confirm_option
@yes_option
def command(
    project_file: Path,
    finish: bool,
    resume: bool,
    ask_again: bool,
    answers: Literal["keep", "set-aside"] | None,
    wait: bool,
    poll: float,
    dry_run: bool,
    confirm_production: bool,
    yes: bool,
) -> None:
    """Advance the job as far as it can go. Safe to repeat, and to kill."""
    if (
        finish + resume + ask_again + dry_run > 1
        or (wait and finish)
        or (dry_run and (wait or answers))
    ):
        raise click.UsageError("These options do not go together. Choose one.")
    project = open_project(project_file, yes=yes)
    if dry_run:
        page = project.dry_run()
        click.echo(page.with_name(run_files.DRY_RUN_COST).read_text(encoding="utf-8"))
        click.echo(f"Nothing was published. The texts that would be are in {page}.")
        return
    result = project.run(
        finish=finish,
        resume=resume,
        ask_again=ask_again,
        answers=answers,
        wait=wait,
        poll=poll,
        confirm_production=confirm_production,
    )
    click.echo(result)
    if not result.done:
        sys.exit(WAITING)
