"""Text that stays text inside HTML, inside XML's CDATA, and inside a batch template."""

import re
from functools import cache
from typing import Any

_PLANE_ENDS = "".join(chr(plane << 16 | low) for plane in range(17) for low in (0xFFFE, 0xFFFF))
_ILLEGAL = re.compile(
    f"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef{_PLANE_ENDS}]"
)
# MTurk refuses four-byte characters, and a batch template would expand ${...}.
_SPECIAL = re.compile("[&<>\"'$\n\r\U00010000-\U0010ffff]")


def legal(text: str) -> str:
    """The text with a space for each character that XML or HTML forbids."""
    return _ILLEGAL.sub(" ", text)


def escape(text: str) -> str:
    return _SPECIAL.sub(lambda match: f"&#{ord(match[0])};", legal(text))


@cache
def _templates() -> Any:
    from jinja2 import Environment, PackageLoader, StrictUndefined
    from markupsafe import Markup

    return Environment(
        loader=PackageLoader("crowd"),
        autoescape=True,
        finalize=lambda value: value if isinstance(value, Markup) else Markup(escape(str(value))),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def render(template: str, **values: object) -> str:
    """Fill a template of `crowd/templates/`; every value goes through `escape`."""
    return _templates().get_template(template).render(values)
