"""A label as annotation tools write it: bare, in a list, or as a list spelt out in a cell."""

import ast
import json
import re
from typing import Any

from corpus.tables.cells import as_text, native

_LONGEST_LIST = 100_000  # characters
_STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""


def as_list(cell: Any) -> list[Any] | None:
    """The list that a cell holds, or spells as JSON or as pandas does; else None."""
    cell = native(cell)
    if isinstance(cell, str) and cell.lstrip()[:1] in ("[", "{") and len(cell) < _LONGEST_LIST:
        for parse in (json.loads, _as_python):
            try:
                cell = parse(cell.strip())
                break
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
    if isinstance(cell, dict):
        cell = cell.get("choices")  # Label Studio's
    return list(cell) if isinstance(cell, list | tuple) else None


def _as_python(text: str) -> Any:
    """NumPy prints no commas, and Python would then join the strings. A UUID is its string."""
    text = re.sub(rf"UUID\(({_STRING})\)", r"\1", text)
    return ast.literal_eval(re.sub(rf"({_STRING})(\s+(?=['\"]))?", _with_comma, text))


def _with_comma(string: re.Match[str]) -> str:
    return string[1] + ("," if string[2] else "")


def chosen(cell: Any) -> list[str]:
    """The labels in a cell: none, one, or several."""
    listed = as_list(cell)
    if listed is None:
        return [text] if (text := as_text(cell).strip()) else []
    return list(dict.fromkeys(label for inner in listed for label in chosen(inner)))
