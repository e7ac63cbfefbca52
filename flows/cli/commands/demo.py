"""`crowdveil demo`."""

from pathlib import Path

import click


@click.command("demo")
@click.option(
    "--out",
    default="crowdveil-demo",
    type=click.Path(file_okay=False, path_type=Path),
    show_default=True,
    help="The folder for labels.csv, report.html, the model and the project files.",
)
@click.option(
    "--dataset",
    type=click.Choice(["atis", "snips", "tripadvisor"]),
    help="Run the paper's three pipelines on this public data set instead.",
)
@click.option(
    "--source",
    type=click.Path(exists=True, path_type=Path),
    help="A local copy of the data set: a folder, or for tripadvisor a file.",
)
def command(out: Path, dataset: str | None, source: Path | None) -> None:
    """Run the whole job on invented tickets, with simulated workers."""
    from crowdveil.demo.comparison import OWNERS_JOB, outcome, run_pipelines
    from crowdveil.demo.review_check_export import MODEL, hand_over, review_check_and_export
    from flows import run

    if source and not dataset:
        raise click.UsageError("--source is where --dataset is read from; name the data set too.")
    projects = run_pipelines(
        out,
        dataset=dataset,
        source=source,
        run=run,
        announce=lambda name: click.echo(f"Running {name}...", err=True),
    )
    if not dataset:
        review, check = review_check_and_export(projects[OWNERS_JOB], out)
        click.echo(f"\nIn {projects[OWNERS_JOB]}, the sample's own labels stand in for an owner.")
        click.echo(f"\n$ crowdveil review\n{review}\n\n$ crowdveil check\n{check}")
    outcomes = [outcome(name, project) for name, project in projects.items()]
    click.echo(f"\n{dataset or 'Synthetic support messages'}, labelled by simulated workers\n")
    measure = f"{'F1' if dataset else 'Macro-F1'} (95% interval)"
    click.echo(f"{'Pipeline':13}{'Guarantee':32}{'Shown':>6}{'Unchanged':>11}  {measure}")
    for row in outcomes:
        click.echo(
            f"{row.name:13}{row.guarantee:32}{row.texts:6,}{row.unchanged:11,}  "
            f"{row.f1.value:.3f} ({row.f1.low:.3f} to {row.f1.high:.3f})"
        )
    last = outcomes[-1]
    if not dataset:
        click.echo("\nThe last has no gold labels, so its score is that of its check.")
    hand_over(outcomes, out)
    click.echo(f"\nLabels ({last.name}): {out / 'labels.csv'}\nReport: {out / 'report.html'}")
    if not dataset:
        click.echo(
            f"Model: {out / MODEL}\n"
            f"Try it: crowdveil predict {out / MODEL} {out / 'public.csv'} -o predicted.csv"
        )
