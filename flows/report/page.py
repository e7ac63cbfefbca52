"""Self-contained HTML pages: no script, and nothing loaded from elsewhere."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from corpus import InputError
from corpus.files import write_text
from dprewrite import explain
from flows import layout
from flows.job import Job
from flows.report import summary
from flows.report.terminal import limit_in_words


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("flows.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["count"] = "{:,}".format
    environment.filters["score"] = lambda value: "–" if value is None else f"{value:.3f}"
    environment.filters["share"] = lambda value: "–" if value is None else f"{value:.0%}"
    environment.filters["in_words"] = limit_in_words
    return environment


def owner_page(job: Job, *, quote: bool = False, comparison: list[Any] | None = None) -> str:
    """`comparison` holds the rows of a table of other pipelines on the same records."""
    public, private = summary.published(job), summary.private(job)
    return render(
        "run.html",
        public=public,
        private=private,
        explained=public.guarantee and explain(public.guarantee, records=private.units),
        quotations=summary.quotations(job) if quote else [],
        comparison=comparison,
    )


def shared_page(job: Job) -> str:
    """The template is given nothing private, so it cannot show any."""
    public = summary.published(job)
    if public.simulated and not job.store.get("settings")["drawing"]["data.dataset"]:
        raise InputError(
            "A simulated run published nothing: its votes were drawn from your records at no "
            "charge, so their statistics cannot be shared."
        )
    explained = public.guarantee and explain(public.guarantee)
    return render(
        "run.html", public=public, private=None, explained=explained, quotations=[], comparison=None
    )


def write_report(job: Job) -> Path:
    write_text(job.run_dir / layout.REPORT, owner_page(job))
    return job.run_dir / layout.REPORT
