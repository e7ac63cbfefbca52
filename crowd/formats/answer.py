"""An answer as found in a file, before it is checked against the task."""

import math
from typing import Any, NamedTuple


class Answer(NamedTuple):
    place: str  # the file and row, for messages
    item: str
    worker: str
    label: str
    seconds: float | None = None


def parse_seconds(value: Any) -> float | None:
    """A working time, which is only advice, so one that makes no sense is left out."""
    try:
        seconds = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return seconds if math.isfinite(seconds) and seconds >= 0 else None
