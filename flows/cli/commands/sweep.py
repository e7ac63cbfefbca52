"""`crowdveil sweep`."""

import math
from pathlib import Path

import click

from flows.cli.commands._shared import project_argument


@click.command("sweep")
@project_argument
@click.option(
    "--f1",
    "goal",
    type=click.FloatRange(0, 1, min_open=True),
    metavar="F1",
    help="Name the smallest ε that reaches this F1.  [default: sweep.f1, or 0.9]",
)
def command(project_file: Path, goal: float | None) -> None:
    """Plot F1 against ε over the [sweep] grid, with simulated workers.

    Nothing is published or charged. Safe to kill: a rerun does only what is new or has changed.
    """
    from crowdveil import run_files
    from crowdveil.settings.load import load_settings
    from crowdveil.sweep.grid import sweep_dir
    from crowdveil.sweep.report import TABLE_NAME
    from crowdveil.sweep.run_sweep import plan
    from crowdveil.sweep.smallest_epsilon import read_points, verdict

    if goal is not None and math.isnan(goal):  # which passes click's range
        raise click.BadParameter("it must be a number above 0, up to 1.", param_hint="--f1")
    project = load_settings(project_file)
    cells, _ = plan(project)
    click.echo(f"Sweeping {len(cells):,} cells with simulated workers.", err=True)
    goal = goal or project.sweep.f1
    _run_flow(project_file.absolute(), goal)
    folder = sweep_dir(project)
    click.echo("\n".join(verdict(read_points(folder / TABLE_NAME), goal)))
    click.echo(f"Table:  {folder / TABLE_NAME}\nReport: {folder / run_files.REPORT}")


def _run_flow(project_file: Path, goal: float) -> None:
    from flows.prefect_session import connected

    with connected():
        from flows.sweep_flow import sweep_flow

        sweep_flow(str(project_file), goal)
