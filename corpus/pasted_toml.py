"""Parse TOML that may have been pasted from a web page."""

import re
import tomllib
from contextlib import suppress
from typing import Any

_STRING_OR_SPACE = re.compile(
    r"""(#[^\n]*|"{3}.*?"{3}|'{3}.*?'{3}|"(?:\\.|[^"\\\n])*"|'[^'\n]*')|\xa0""", re.DOTALL
)


def parse_toml(text: str) -> dict[str, Any]:
    """A code fence is allowed, and so are no-break spaces outside strings."""
    with suppress(ValueError):
        return tomllib.loads(text)
    text = re.sub(r"\A(\s*)```\w*|```\s*\Z", r"\1", text)
    return tomllib.loads(_STRING_OR_SPACE.sub(lambda found: found[1] or " ", text))
