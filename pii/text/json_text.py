"""Keep a text that is JSON valid, whatever is replaced in it."""

import json
import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from corpus.tables.cells import SpeltNumber
from pii.spans import Span, unite

_SCALAR = re.compile(r'"((?:[^"\\]|\\.)*+)"|-?\d[\d.eE+-]*')
_ESCAPE = re.compile(r"\\(?:u....|.)")


class Scalar(NamedTuple):
    """A number, or what stands between a string's quotes."""

    start: int
    end: int
    is_string: bool


def scalars(text: str) -> list[Scalar] | None:
    """None unless the text is a JSON object or list."""
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        json.loads(text, parse_int=str, strict=False)
    except (ValueError, RecursionError):
        return None
    return [
        Scalar(*found.span(), False) if found[1] is None else Scalar(*found.span(1), True)
        for found in _SCALAR.finditer(text)
    ]


def confine(text: str, spans: Sequence[Span], within: Sequence[Scalar]) -> list[Span]:
    """Cut the spans at the structure, and widen them to whole escapes and whole numbers."""
    escapes = {i: e.span() for e in _ESCAPE.finditer(text) for i in range(e.start() + 1, e.end())}
    pieces = []
    for span in spans:
        index = _first_after(span.start, within)
        while index < len(within) and within[index].start < span.end:
            start, end, is_string = within[index]
            if is_string:
                start, end = max(start, span.start), min(end, span.end)
                start, end = escapes.get(start, (start, 0))[0], escapes.get(end, (0, end))[1]
            pieces.append(replace(span, start=start, end=end))
            index += 1
    return unite(pieces)


def _first_after(position: int, within: Sequence[Scalar]) -> int:
    return bisect_right(within, position, key=lambda scalar: scalar.end)


def escaped(spans: Sequence[Span], stand_ins: Sequence[str], within: Sequence[Scalar]) -> list[str]:
    """Each stand-in as JSON writes it. One that takes a number's place becomes a string."""
    quoted = (json.dumps(stand_in, ensure_ascii=False) for stand_in in stand_ins)
    return [
        string[1:-1] if within[_first_after(span.start, within)].is_string else string
        for span, string in zip(spans, quoted, strict=True)
    ]


def parse(text: str) -> Any:
    """Two keys that were both replaced by <EMAIL> stay two: the second becomes "<EMAIL> 2"."""

    def members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            found[f"{key} {len(found) + 1}" if key in found else key] = value
        return found

    return json.loads(text, object_pairs_hook=members, parse_float=SpeltNumber)
