"""Options that take one value. Click would keep the last of several, and drop the rest unsaid."""

from collections.abc import Callable
from typing import Any

import click


def option_once(*names: str, **settings: Any) -> Callable[[Any], Any]:
    """As `click.option`, but a second, different value is refused."""
    default = settings.pop("default", None)

    def only(context: click.Context, option: click.Parameter, values: tuple[Any, ...]) -> Any:
        if len(set(values)) > 1:
            raise click.BadParameter("it takes one value, and was given several. Drop the others.")
        return values[0] if values else default

    return click.option(*names, multiple=True, callback=only, **settings)
