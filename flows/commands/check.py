"""`crowdveil check`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from flows.commands._shared import WAITING, project_argument

if TYPE_CHECKING:
    from flows.job import Job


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
    from corpus import InputError
    from flows import checking
    from flows.job import open_job, require_begun
    from flows.report.page import write_report
    from flows.settings.load import load_project
    from flows.stages.label import label
    from flows.stages.reconcile import reconcile

    project = load_project(project_file)
    require_begun(project)
    with open_job(project) as job:
        reconcile(job)
        if not job.store.get("results"):
            raise InputError("There are no labels to check yet. Finish `crowdveil run` first.")
        checking.extend_sample(job, size)
        checking.read_sheet(job)
        if sys.stdin.isatty() if ask is None else ask:
            _ask(job)
        sheet = checking.write_sheet(job)
        sample = checking.sample(job)
        left = sum(row["label"] is None for row in sample)
        if left < len(sample):
            label(job)
            write_report(job)
            _print_estimates(job)
    if left:
        click.echo(f"{left} records of the sample have no label. Fill in {sheet} and check again.")
        sys.exit(WAITING)


def _ask(job: "Job") -> None:
    from corpus import match_label
    from flows import checking
    from flows.report.terminal import printable

    labels, sample = job.task.labels, checking.sample(job)
    keys = {str(number): label for number, label in enumerate(labels, start=1)}
    if any(match_label(key, labels) for key in keys):
        keys = {label: label for label in labels}  # a number would mean two things
    menu = "  ".join(f"[{k}]" if k == label else f"[{k}] {label}" for k, label in keys.items())
    for number, row in enumerate(sample, start=1):
        while row["label"] is None:
            click.echo(f"\n({number} of {len(sample)}) {printable(row['text'])}")
            given = click.prompt(f"{job.task.question}  {menu}  [q] stop").strip()
            if label := match_label(given, labels) or keys.get(given):
                checking.answer(job, row["handle"], label)
                break
            if given.lower() == "q":
                return


def _print_estimates(job: "Job") -> None:
    if (check := job.store.get("results")["check"]) is None:
        return
    simulated = " (simulated workers)" if job.project.simulated else ""
    for name, estimate in (("F1", check["before"]), ("F1, corrected", check["after"])):
        if estimate:
            click.echo(
                f"{name}{simulated}: {estimate['f1']:.3f}, 95% interval {estimate['low']:.3f} to "
                f"{estimate['high']:.3f}, on {check['size']} records"
            )
