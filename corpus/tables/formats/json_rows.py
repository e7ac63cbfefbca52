"""JSON Lines, and JSON that is a list of objects, through the json module."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from corpus.columns.names import fold
from corpus.errors import InputError
from corpus.tables.cells import SpeltNumber, as_json
from corpus.tables.decoding import detect_encoding, numbered_lines, open_text
from corpus.tables.formats import Hints, NumberedCells, RowSource
from corpus.tables.keys import join_columns
from corpus.tables.limits import measure, too_deep
from corpus.tables.streams import extension

# What may stand between values: spaces, a joined file's byte-order mark, a comment, a code fence.
_GAP = re.compile(r"(?:[\s\ufeff]|(?://|```)[^\r\n]*)*+")
_TASK_KEYS = {"annotations", "predictions", "inner_id"}  # Label Studio's, beside `data`


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise KeyError
    return found


def _float(spelling: str) -> float:
    number = float(spelling)
    return number if repr(number) == spelling else SpeltNumber(spelling)


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_float=_float, strict=False)


def _parse(path: Path, text: str, line: int = 1) -> Iterator[Any]:
    """The values that follow each other in a text that starts on this line."""
    position = 0
    try:
        while (gap := _GAP.match(text, position)) and gap.end() < len(text):
            value, position = _DECODER.raw_decode(text, gap.end())
            yield value
    except RecursionError:
        raise too_deep(path, line) from None
    except KeyError:
        place = path if "\n" in text.strip() else f"{path}, line {line}"
        raise InputError(f"{place}: an object has the same key twice. Remove one.") from None
    except ValueError as error:
        line += getattr(error, "lineno", 1) - 1
        raise InputError(
            f"{path}, line {line}: not valid JSON ({getattr(error, 'msg', 'Number too long')}). "
            "Look there for a stray comma or quote, or export the file again if it was cut short."
        ) from None


def _unwrap(path: Path, values: list[Any], expect: Sequence[str]) -> list[Any]:
    """The rows of a file that is one list, or one object such as {"data": [...]}."""
    if len(values) != 1 or not isinstance(whole := values[0], dict | list):
        return values
    if isinstance(whole, list):
        return whole
    nested = {key: value for key, value in whole.items() if isinstance(value, dict | list)}
    plain = set(map(fold, whole.keys() - nested.keys()))
    if _is_task(whole) or not plain.isdisjoint(map(fold, expect or ["text"])):
        return values
    lists = [value for value in nested.values() if isinstance(value, list) and value]
    tables = [rows for rows in lists if all(isinstance(row, dict) for row in rows)]
    if len(tables) != 1 and nested and not plain:
        raise InputError(
            f"{path} is one object, and it is not clear what its rows are. Save a list with "
            'an object for each row; in pandas, that is to_json(orient="records").'
        )
    return tables[0] if len(tables) == 1 else values


def _is_task(row: dict[str, Any]) -> bool:
    """Label Studio keeps a record's own fields under `data`."""
    is_alone = row.keys() <= {"data", "id", "meta"}
    return isinstance(row.get("data"), dict) and (is_alone or not _TASK_KEYS.isdisjoint(row))


def _as_row(path: Path, number: int, value: Any, expect: Sequence[str]) -> dict[str, Any]:
    row = {"text": value} if isinstance(value, str) else value
    if not isinstance(row, dict):
        raise InputError(
            f'{path}, row {number}: expected an object such as {{"text": "..."}}, or a string.'
        )
    measure(path, number, row.values())
    if _is_task(row) and "data" not in expect:
        return {key: row[key] for key in row if key != "data"} | row["data"]
    return row


def read(path: Path, hints: Hints) -> RowSource:
    """JSON Lines are read a line at a time, and any other JSON whole."""
    encoding, whole = detect_encoding(path, hints.encoding), None
    with open_text(path, encoding) as file:
        start = file.read(2**16)
        if extension(path) == ".json" or re.match(_GAP.pattern + r"\[", start):
            whole = _unwrap(path, list(_parse(path, start + file.read())), hints.expect)

    def objects() -> NumberedCells:
        lines = numbered_lines(path, encoding)
        by_line = ((n, value) for n, line in lines for value in _parse(path, line.rstrip(), n))
        for number, value in by_line if whole is None else enumerate(whole, 1):
            if row := _as_row(path, number, value, hints.expect):
                yield number, row

    column_of, doubtful = join_columns(path, (cells for _, cells in objects()))

    def rows() -> NumberedCells:
        for number, cells in objects():
            yield number, {column_of.get(key, key): value for key, value in cells.items()}

    return RowSource(list(dict.fromkeys(column_of.values())), rows, doubtful, encoding=encoding)


def write(
    path: Path, scratch: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]
) -> None:
    lines = (as_json({name: row[name] for name in columns if name in row}) for row in rows)
    with scratch.open("w", encoding="utf-8", newline="") as file:
        if extension(path) == ".json":
            file.write("[")
            file.writelines(f"{',' if i else ''}\n{line}" for i, line in enumerate(lines))
            file.write("\n]\n")
        else:
            file.writelines(_one_line(line) + "\n" for line in lines)


def _one_line(line: str) -> str:
    """Escape the separators that JSON allows in a string but that `str.splitlines` cuts at."""
    return re.sub("[\x85\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", line)
