"""Overlapping windows, for models that read a limited length."""

from collections.abc import Iterator
from typing import NamedTuple


class Window(NamedTuple):
    """A model reads `start:end` and is believed on `keep_start:keep_end`, away from the cuts."""

    start: int
    end: int
    keep_start: int
    keep_end: int

    def keeps(self, start: int, end: int) -> bool:
        return start < self.keep_end and end > self.keep_start


def windows(length: int, *, size: int, margin: int) -> Iterator[Window]:
    """Cover `range(length)`: each position is kept once, with `margin` of context either side."""
    if size <= 2 * margin:
        raise ValueError(f"size must be over twice the margin, {margin}; got {size}")
    kept = 0
    while kept < length:
        start = max(0, kept - margin)
        end = min(length, start + size)
        keep_end = end if end == length else end - margin
        yield Window(start, end, kept, keep_end)
        kept = keep_end
