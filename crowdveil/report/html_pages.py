"""Self-contained HTML pages: nothing is loaded from elsewhere."""

from datetime import UTC, datetime
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from corpus.safe_writing import write_text
from crowd.text_direction import TEXT_FILTERS
from crowdveil import run_files
from crowdveil.report import attacker_odds, job_statistics, label_quality, next_steps
from crowdveil.report.disclosure_statement import Statement, draw_up
from crowdveil.report.terminal_summary import blocked_in_words, limit_in_words, owners_state
from crowdveil.settings.all_tables import JobSettings
from crowdveil.stages.rounds.cost_forecast import dollars
from crowdveil.store.database import Store
from crowdveil.store.job_spending import Account
from dprewrite import explain

QUOTED = 10


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("crowdveil.report"),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
    )
    environment.filters |= TEXT_FILTERS | {
        "count": "{:,}".format,
        "number": "{:,.6g}".format,
        "score": lambda value: "–" if value is None else f"{value:.3f}",
        "share": _share,
        "percent": lambda value: f"{100 * min(max(value, 0), 1):.1f}%",
        "moment": lambda value: value[:16].replace("T", " "),
        "dollars": dollars,
        "chance": attacker_odds.chance_in_words,
        "one_in": attacker_odds.one_in,
        "in_words": limit_in_words,
        "blocked": blocked_in_words,
    }
    environment.globals["several"] = attacker_odds.SEVERAL
    return environment


def _share(value: float | None) -> str:
    """A few are never shown as none, nor most as all."""
    if value is None:
        return "–"
    if 0 < value < 0.001 or 0.999 < value < 1:
        return "under 0.1%" if value < 0.5 else "over 99.9%"
    return f"{value:.1%}" if 0 < value < 0.01 or 0.99 < value < 1 else f"{value:.0%}"


def owner_page(
    store: Store,
    settings: JobSettings,
    account: Account,
    *,
    quote: bool = False,
    comparison: list[Any] | None = None,
) -> str:
    """`comparison` holds the rows of a table of other pipelines on the same records."""
    public = job_statistics.published(store, settings)
    private = job_statistics.private(store, account)
    rows = label_quality.rows(store, settings, private)
    return render(
        "report.html",
        written=datetime.now(UTC).isoformat(),
        state=owners_state(public, private.unchecked),
        public=public,
        private=private,
        measured=label_quality.measured(private),
        classes=rows,
        confusions=label_quality.confusions(private),
        steps=next_steps.steps(store, settings, public, private, rows),
        explained=public.guarantee
        and explain(
            public.guarantee,
            records=private.units,
            word_limit=job_statistics.word_limit(store, settings),
        ),
        assurance=attacker_odds.of_job(store),
        quotations=store.items.quotations(QUOTED) if quote else [],
        comparison=comparison,
    )


def shared_page(statement: Statement) -> str:
    """The template is given nothing private, so it cannot show any."""
    return render("statement.html", statement=statement, public=statement.public)


def write_report(store: Store, settings: JobSettings, account: Account) -> None:
    """A disclosure statement in the run folder is written again too, so it never goes stale."""
    write_text(store.folder / run_files.REPORT, owner_page(store, settings, account))
    if (shared := store.folder / run_files.SHARED_REPORT).exists():
        shared.unlink()
        if job_statistics.may_share(store):
            write_text(shared, shared_page(draw_up(store, settings, account)))
