"""Text that stays text inside HTML, inside XML's CDATA, and inside a batch template."""

import re
import unicodedata
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from markupsafe import Markup

_PLANE_ENDS = "".join(chr(plane << 16 | low) for plane in range(17) for low in (0xFFFE, 0xFFFF))
_ILLEGAL = re.compile(
    f"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef{_PLANE_ENDS}]"
)
# MTurk refuses four-byte characters, and a batch template would expand ${...}.
_SPECIAL = re.compile("[&<>\"'$\n\r\U00010000-\U0010ffff]")
_NOT_PROSE = re.compile(r"(?<!\S)\S*(?:://|@|www\.)\S*|[<\[][A-Z_0-9 -]+[>\]]")
_WORD = re.compile(r"[^\W\d_][^\s/]*")


def legal(text: str) -> str:
    """The text with a space for each character that XML or HTML forbids."""
    return _ILLEGAL.sub(" ", text)


def escape(text: str) -> str:
    return _SPECIAL.sub(lambda match: f"&#{ord(match[0])};", legal(text))


def direction(text: str) -> str:
    """Either "rtl" or "ltr", by the words; empty if there are none.

    A browser goes by the first letter, which in Arabic or Hebrew is often a brand's or a name's. So
    links and placeholders do not count, and a Latin word counts for less, most of all with a
    capital.
    """
    words = _WORD.findall(_NOT_PROSE.sub(" ", text))
    leftward = [unicodedata.bidirectional(word[0]) in ("R", "AL") for word in words]
    balance = sum(
        3 if is_leftward else -2 if word == word.lower() else -1
        for word, is_leftward in zip(words, leftward, strict=True)
    )
    return "" if not words else "rtl" if balance >= 0 else "ltr"


def directed(text: str) -> "Markup":
    """HTML for an element of the text's `direction`, with a span for each line that differs."""
    from markupsafe import Markup

    whole, lines = direction(text), []
    for line in text.split("\n"):
        own = direction(line) or whole
        lines.append(escape(line) if own == whole else f'<span dir="{own}">{escape(line)}</span>')
    return Markup(escape("\n").join(lines))


TEXT_FILTERS = {"dir": lambda text: direction(str(text)) or "auto", "directed": directed}


@cache
def _templates() -> Any:
    from jinja2 import Environment, PackageLoader, StrictUndefined
    from markupsafe import Markup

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
