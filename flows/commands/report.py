"""`crowdveil report`."""

from pathlib import Path

import click

from flows.commands._shared import project_argument


@click.command("report")
@project_argument
@click.option("--share", is_flag=True, help="Only settings, and statistics of what was published.")
@click.option("--quote", is_flag=True, help="Show some private records beside what was published.")
@click.option("-o", "--out", type=click.Path(dir_okay=False, path_type=Path), help="The page.")
def command(project_file: Path, share: bool, quote: bool, out: Path | None) -> None:
    """Write the report, as one self-contained HTML page."""
    from corpus.files import write_text
    from flows import layout
    from flows.job import view_job
    from flows.report.page import owner_page, shared_page
    from flows.settings.load import load_project

    if share and quote:
        raise click.UsageError("A shared report cannot quote private records. Choose one.")
    if out is not None and out.suffix.lower() not in (".html", ".htm"):
        raise click.UsageError("The report is a web page, so --out must end in .html.")
    with view_job(load_project(project_file)) as job:
        out = out or job.run_dir / (layout.SHARED_REPORT if share else layout.REPORT)
        write_text(out, shared_page(job) if share else owner_page(job, quote=quote))
    click.echo(out)
