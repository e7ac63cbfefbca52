"""Fill the templates of `crowd/templates/`."""

from functools import cache
from typing import Any

from markupsafe import Markup

from crowd.escaping import escape
from crowd.text_direction import TEXT_FILTERS


@cache
def _templates() -> Any:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("crowd"),
        autoescape=True,
        finalize=lambda value: value if isinstance(value, Markup) else Markup(escape(str(value))),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= TEXT_FILTERS
    return environment


def render(template: str, **values: object) -> str:
    """Fill a template of `crowd/templates/`; every value goes through `escape`."""
    return _templates().get_template(template).render(values)
