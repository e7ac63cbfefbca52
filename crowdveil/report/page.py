"""Self-contained HTML pages: no script, and nothing loaded from elsewhere."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from corpus import InputError
from corpus.files import write_text
from crowdveil import layout
from crowdveil.report import summary
from crowdveil.report.terminal import limit_in_words
from crowdveil.settings import Settings
from crowdveil.store import Store
from crowdveil.store.account import Account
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
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["count"] = "{:,}".format
    environment.filters["score"] = lambda value: "–" if value is None else f"{value:.3f}"
    environment.filters["share"] = lambda value: "–" if value is None else f"{value:.0%}"
    environment.filters["in_words"] = limit_in_words
    return environment


def owner_page(
    store: Store,
    settings: Settings,
    account: Account,
    *,
    quote: bool = False,
    comparison: list[Any] | None = None,
) -> str:
    """`comparison` holds the rows of a table of other pipelines on the same records."""
    public, private = summary.published(store, settings), summary.private(store, account)
    return render(
        "run.html",
        public=public,
        private=private,
        explained=public.guarantee and explain(public.guarantee, records=private.units),
        quotations=store.items.quotations(QUOTED) if quote else [],
        comparison=comparison,
    )


def shared_page(public: summary.Published) -> str:
    """The template is given nothing private, so it cannot show any."""
    if not public.may_share:
        raise InputError(
            "This run published nothing: its votes were drawn from your records at no charge, so "
            "their statistics cannot be shared."
        )
    explained = public.guarantee and explain(public.guarantee)
    return render(
        "run.html", public=public, private=None, explained=explained, quotations=[], comparison=None
    )


def write_report(store: Store, settings: Settings, account: Account) -> None:
    write_text(store.folder / layout.REPORT, owner_page(store, settings, account))
