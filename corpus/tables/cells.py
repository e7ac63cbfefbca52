"""A cell's value as text, as JSON, or as a label."""

import datetime
import json
import math
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

_SURROGATE = re.compile("[\ud800-\udfff]")


class SpeltNumber(float):
    """A JSON number that remembers its spelling, which a float loses for 1.10 or 1e5."""

    def __init__(self, spelling: str) -> None:
        self.spelling = spelling


def clean(text: str) -> str:
    """Replace what tokenizers and databases choke on, one for one, so that offsets hold."""
    text = text.replace("\0", " ")
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def as_text(value: Any) -> str:
    """The text of a cell. A missing value is empty, and a nested one is JSON."""
    if type(value) is str:  # most cells, by far
        return clean(value)
    if type(value) is float and math.isfinite(value):
        return repr(value)
    value = _plain(value)
    if isinstance(value, str):
        return clean(value)
    return "" if value is None else as_json(value)


def as_texts(values: list[Any]) -> list[str]:
    """`as_text` of each. A long column of plain strings is checked at one go."""
    if set(map(type, values)) == {str} and clean(joined := "".join(values)) == joined:
        return values
    return list(map(as_text, values))


def as_json(value: Any) -> str:
    """Like `json.dumps`, but numbers keep their spelling and the result is always valid UTF-8."""
    value = _plain(value)
    if isinstance(value, str):
        quoted = json.dumps(value, ensure_ascii=False)
        return _SURROGATE.sub(lambda found: f"\\u{ord(found[0]):x}", quoted)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, SpeltNumber):
        return value.spelling
    if isinstance(value, Decimal):
        return str(value)
    if isinstance(value, Mapping):
        pairs = (f"{as_json(str(key))}: {as_json(inner)}" for key, inner in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(as_json, value)) + "]"
    return json.dumps(value).replace("Infinity", "1e999")


def native(value: Any) -> Any:
    """A NumPy value as Python's own, and NaN as the missing value that it stands for."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    return None if isinstance(value, float) and math.isnan(value) else value


def _plain(value: Any) -> Any:
    """The value in one of the types that JSON has."""
    if type(value) in (str, int, bool):
        return value
    value = native(value)
    if value is None or isinstance(value, int | float | Decimal | Mapping | list | tuple):
        return value
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    if isinstance(value, bytes):
        return value.decode("utf-8", "backslashreplace")
    return str(value)


def match_label(value: str, labels: Sequence[str]) -> str | None:
    """The label that `value` spells, ignoring case and outer spaces; None unless exactly one."""
    if value.strip() in labels:
        return value.strip()
    wanted = value.strip().casefold()
    found = [label for label in labels if label.strip().casefold() == wanted]
    return found[0] if len(found) == 1 else None
