"""`crowdveil run`."""

import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from flows.commands._shared import WAITING, confirm_option, project_argument

if TYPE_CHECKING:
    from flows.settings.project import Project


@click.command("run")
@project_argument
@click.option("--finish", is_flag=True, help="Close the job with the votes so far.")
@click.option(
    "--resume", is_flag=True, help="Go on without this round's missing votes, or after a close."
)
@click.option(
    "--ask-again", is_flag=True, help="Set the votes aside; publish the same draw afresh."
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
@click.option("--dry-run", is_flag=True, help="Check the requests and write the pages; send none.")
@confirm_option
def command(
    project_file: Path,
    finish: bool,
    resume: bool,
    ask_again: bool,
    wait: bool,
    poll: float,
    dry_run: bool,
    confirm_production: bool,
) -> None:
    """Advance the job as far as it can go. Safe to repeat, and to kill."""
    from flows import api
    from flows.job import open_job, view_job
    from flows.report.terminal import status_lines
    from flows.settings.load import load_project
    from flows.stages import exchange

    if finish + resume + ask_again + dry_run > 1 or (wait and (finish or dry_run)):
        raise click.UsageError("These options do not go together. Choose one.")
    project = load_project(project_file)
    if dry_run:
        _dry_run(project)
        return
    if resume or ask_again:
        with open_job(project) as job:
            (exchange.resume if resume else exchange.ask_again)(job)
    done = api.run(project.file, finish=finish, confirm_production=confirm_production)
    while wait and not done:
        _wait_for_votes(project, poll, confirm_production)
        done = api.run(project.file, confirm_production=confirm_production)
    with view_job(project) as job:
        click.echo("\n".join(status_lines(job)))
    if not done:
        sys.exit(WAITING)


def _dry_run(project: "Project") -> None:
    from flows.backends import dry_run
    from flows.job import open_job
    from flows.pipeline import prepare
    from flows.stages.plan import plan

    with open_job(project) as job:
        prepare(job)
        batches = job.store.unsent_batches() + [batch for _, batch in plan(job)]
        folder = dry_run(project.crowd, job.task, batches, run_dir=job.run_dir)
    texts = sum(len(batch.items) for batch in batches)
    click.echo(f"Nothing was sent. The {texts:,} texts that would be are in {folder}.")


def _wait_for_votes(project: "Project", poll: float, confirmed: bool) -> None:
    """Return once some release has all its votes. The run's lock is free between looks."""
    from tqdm import tqdm

    from crowd import Unreachable
    from flows.job import open_job
    from flows.stages.exchange import collect

    waiting: set[str] = set()
    with tqdm(desc="Waiting for votes", unit="vote", disable=None) as progress:
        while True:
            with open_job(project, confirmed=confirmed) as job:
                with suppress(Unreachable):  # busy or restarting: the next look will do
                    collect(job)
                missing = {r.id: job.store.missing_answers(r) for r in job.store.releases()}
            progress.total = max(progress.total or 0, sum(missing.values()))
            progress.update(progress.total - sum(missing.values()) - progress.n)
            waiting = waiting or {release for release, count in missing.items() if count}
            if not waiting or not all(missing.get(release) for release in waiting):
                return
            time.sleep(poll)
