"""JSON Lines, and JSON that is a list of objects, as rows."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from corpus.columns.names import fold
from corpus.errors import InputError
from corpus.tables.cells import as_json
from corpus.tables.encodings import detect_encoding, numbered_lines, open_text
from corpus.tables.formats import Hints, NumberedCells, RowSource
from corpus.tables.formats.json_stream import JsonStream, as_object
from corpus.tables.globs_and_gzip import extension
from corpus.tables.join_columns import join_columns
from corpus.tables.size_limits import measure

_TASK_KEYS = {"annotations", "predictions", "inner_id"}  # Label Studio's, beside `data`


def _outline(stream: JsonStream) -> Any:
    """The next value with its lists cut down: [{}] for one of objects alone, [0] for another."""
    if stream.peek() == "[":
        kinds = {type(stream.value()) for _ in stream.members()}
        return [{} if kinds == {dict} else 0][: len(kinds)]
    return stream.value()


def _key_of_rows(path: Path, stream: JsonStream, expect: Sequence[str]) -> str | None:
    """Where the rows are, if the file is one object such as {"data": [...]}."""
    if stream.peek() != "{":
        return None
    whole = as_object([(key, _outline(stream)) for key in stream.members()])
    nested = {key for key, value in whole.items() if isinstance(value, dict | list)}
    plain = set(map(fold, whole.keys() - nested))
    if stream.peek() or _is_task(whole) or not plain.isdisjoint(map(fold, expect or ["text"])):
        return None
    tables = [key for key in nested if whole[key] == [{}]]
    if len(tables) != 1 and nested and not plain:
        raise InputError(
            f"{path} is one object, and it is not clear what its rows are. Save a list with "
            'an object for each row; in pandas, that is to_json(orient="records").'
        )
    return tables[0] if len(tables) == 1 else None


def _listed(path: Path, stream: JsonStream, key: str | None) -> Iterator[Any]:
    """The rows of a file that is one list, has them under this key, or has one after another."""
    if key is not None:
        for own in stream.members():
            if own == key:
                yield from (stream.value() for _ in stream.members())
                return
            _outline(stream)
    elif stream.peek() == "[":
        yield from (stream.value() for _ in stream.members())
        if stream.peek():
            raise InputError(f"{path}: more follows its list. Save one list of all the rows.")
    else:
        yield from stream.values()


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
    """JSON Lines are read a line at a time, so that no row can reach into the next."""
    encoding = detect_encoding(path, hints.encoding)
    with open_text(path, encoding) as file, JsonStream(path, more=file.read) as stream:
        is_lines = extension(path) != ".json" and stream.peek() != "["
        key = None if is_lines else _key_of_rows(path, stream, hints.expect)

    def values() -> Iterator[tuple[int, Any]]:
        if is_lines:
            for number, line in numbered_lines(path, encoding):
                with JsonStream(path, line.rstrip(), number) as stream:
                    yield from ((number, value) for value in stream.values())
        else:
            with open_text(path, encoding) as file, JsonStream(path, more=file.read) as stream:
                yield from enumerate(_listed(path, stream, key), 1)

    def objects() -> NumberedCells:
        for number, value in values():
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
