"""Whether a text runs from right to left, and HTML that shows it so."""

import re
import unicodedata

from markupsafe import Markup

from crowd.escaping import escape

_NOT_PROSE = re.compile(r"(?<!\S)\S*(?:://|@|www\.)\S*|[<\[][A-Z_0-9 -]+[>\]]")
_WORD = re.compile(r"[^\W\d_][^\s/]*")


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


def directed(text: str) -> Markup:
    """HTML for an element of the text's `direction`, with a span for each line that differs."""
    whole, lines = direction(text), []
    for line in text.split("\n"):
        own = direction(line) or whole
        lines.append(escape(line) if own == whole else f'<span dir="{own}">{escape(line)}</span>')
    return Markup(escape("\n").join(lines))


TEXT_FILTERS = {"dir": lambda text: direction(str(text)) or "auto", "directed": directed}
