"""Spans as one tag a unit, and back."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

from pii.spans import Span
from pii.taggers.units import Offsets

OUTSIDE = "O"


def tag_set(types: Iterable[str], scheme: str) -> list[str]:
    """Every tag of a scheme, "BIO" or "BIOE", with O first."""
    prefixes = scheme.replace(OUTSIDE, "")
    return [OUTSIDE, *(f"{prefix}-{kind}" for kind in sorted(set(types)) for prefix in prefixes)]


def encode(units: Offsets, spans: Iterable[Span], scheme: str) -> list[str]:
    """Tag each unit that a span touches. Spans are in order and apart. A lone unit gets B."""
    starts, ends = [start for start, _ in units], [end for _, end in units]
    tags = [OUTSIDE] * len(units)
    stop = 0
    for span in spans:
        first, stop = max(stop, bisect_right(ends, span.start)), bisect_left(starts, span.end)
        if first < stop:
            tags[first:stop] = [f"I-{span.type}"] * (stop - first)
            if "E" in scheme:
                tags[stop - 1] = f"E-{span.type}"
            tags[first] = f"B-{span.type}"
    return tags


def runs(tags: Sequence[str]) -> list[tuple[int, int, str]]:
    """The first unit, the unit after the last, and the type of each span in BIO, BIOES or BILOU.

    A tag that continues nothing starts a span, so that no tagged unit is ever dropped.
    """
    found: list[tuple[int, int, str]] = []
    open_type = None
    for index, tag in enumerate(tags):
        prefix, _, kind = tag.partition("-")
        if kind == open_type and prefix in "IEL":
            found[-1] = (found[-1][0], index + 1, kind)
        elif tag != OUTSIDE:
            found.append((index, index + 1, kind))
        open_type = kind if prefix in "BI" else None
    return found
