"""A label as annotation tools write it: bare, in a list, or as a list spelt out in a cell."""

import ast
import json
from typing import Any

from corpus.values import as_text, native

_LONGEST_LIST = 100_000  # characters


def as_list(cell: Any) -> list[Any] | None:
    """The list that a cell holds, or spells as JSON or as pandas does; else None."""
    cell = native(cell)
    if isinstance(cell, str) and cell.lstrip()[:1] in ("[", "{") and len(cell) < _LONGEST_LIST:
        for parse in (json.loads, ast.literal_eval):
            try:
                cell = parse(cell.strip())
                break
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
    if isinstance(cell, dict):
        cell = cell.get("choices")  # Label Studio's
    return list(cell) if isinstance(cell, list | tuple) else None


def chosen(cell: Any) -> list[str]:
    """The labels in a cell: none, one, or several."""
    listed = as_list(cell)
    if listed is None:
        return [text] if (text := as_text(cell).strip()) else []
    return list(dict.fromkeys(label for inner in listed for label in chosen(inner)))
