"""Bounds on input, far above real use, so that a damaged file is refused before it fills memory."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from corpus.errors import InputError

MAX_TEXT = 1_000_000  # characters in a cell, or in a record's joined text
MAX_ROW = 16_000_000  # characters in a row as it is written, or in a settings file
MAX_COLUMNS = 16_384
MAX_DEPTH = 64  # lists and objects within each other
# A compressed file may unpack to this many bytes, or to this many times its size if that is more.
MAX_UNPACKED = 128 * 2**20
MAX_UNPACKED_RATIO = 100


def too_long(path: Path, row: int, limit: int) -> InputError:
    return InputError(
        f"{path}, row {row}: longer than the limit of {limit:,} characters. "
        "Look there for a quote that is never closed, or split the text."
    )


def too_deep(path: Path, row: int) -> InputError:
    return InputError(
        f"{path}, row {row}: nested deeper than the limit of {MAX_DEPTH} levels. Flatten it."
    )


def check_columns(path: Path, count: int) -> None:
    if count > MAX_COLUMNS:
        raise InputError(
            f"{path} has more than the limit of {MAX_COLUMNS:,} columns. Remove those not needed."
        )


def unpacked_limit(path: Path) -> int:
    return max(MAX_UNPACKED, MAX_UNPACKED_RATIO * path.stat().st_size)


def too_packed(path: Path) -> InputError:
    return InputError(
        f"{path} unpacks to more than its limit of {unpacked_limit(path) // 2**20:,} MiB. "
        "If it really is that large, save it as plain CSV or JSON Lines."
    )


def measure(path: Path, row: int, values: Iterable[Any], depth: int = 1) -> int:
    """About how many bytes a row's values take; refuses one that is too long or too deep."""
    if depth > MAX_DEPTH:
        raise too_deep(path, row)
    size = 0
    for value in values:
        size += 8
        if isinstance(value, str | bytes):
            if len(value) > MAX_TEXT:
                raise too_long(path, row, MAX_TEXT)
            size += len(value)
        elif isinstance(value, dict):
            size += measure(path, row, value.values(), depth + 1)
        elif isinstance(value, list | tuple):
            size += measure(path, row, value, depth + 1)
    return size
