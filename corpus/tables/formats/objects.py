"""JSON Lines, and JSON that is a list of objects. Both are read a row at a time."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import count, islice
from pathlib import Path
from typing import Any, TextIO

from corpus.columns.names import fold
from corpus.errors import InputError
from corpus.tables.cells import SpeltNumber, as_json
from corpus.tables.decoding import detect_encoding, numbered_lines, open_text
from corpus.tables.formats import NumberedCells, RowSource
from corpus.tables.limits import MAX_ROW, check_columns, too_deep, too_long
from corpus.tables.streams import extension

NumberedValues = Iterator[tuple[int, Any]]
_BLOCK = 2**16
_FILLED = re.compile(r"\S")


class _RepeatedKeyError(ValueError):
    pass


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        raise _RepeatedKeyError
    return found


def _float(spelling: str) -> float:
    number = float(spelling)
    return number if repr(number) == spelling else SpeltNumber(spelling)


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_float=_float, strict=False)


def _refusal(path: Path, row: int, error: Exception) -> InputError:
    if isinstance(error, RecursionError):
        return too_deep(path, row)
    if isinstance(error, _RepeatedKeyError):
        return InputError(f"{path}, row {row}: an object has the same key twice. Remove one.")
    reason = error.msg if isinstance(error, json.JSONDecodeError) else "a number is too long"
    return InputError(
        f"{path}, row {row}: not valid JSON ({reason.removesuffix(' at')}). "
        "Correct that row, or export the file again if it was cut short."
    )


def _line_values(path: Path, encoding: str) -> NumberedValues:
    for number, line in numbered_lines(path, encoding):
        if line := line.lstrip("\ufeff").strip():
            try:
                yield number, _DECODER.decode(line)
            except (ValueError, RecursionError) as error:
                raise _refusal(path, number, error) from None


class _Document:
    """A window onto a JSON file that moves forward one value at a time."""

    def __init__(self, path: Path, file: TextIO) -> None:
        self._path, self._file = path, file
        self._text, self._position = "", 0

    def _extend(self) -> bool:
        rest = self._text[self._position :]
        more = self._file.read(max(_BLOCK, len(rest)))
        self._text, self._position = rest + more, 0
        return bool(more)

    def peek(self) -> str:
        """The next character that is not a space; empty at the end."""
        while not (found := _FILLED.search(self._text, self._position)):
            self._position = len(self._text)
            if not self._extend():
                return ""
        self._position = found.start()
        return found[0]

    def take(self, mark: str) -> bool:
        found = self.peek() == mark
        self._position += found
        return found

    def value(self, row: int) -> Any:
        self.peek()
        while True:
            try:
                value, self._position = _DECODER.raw_decode(self._text, self._position)
            except (ValueError, RecursionError) as error:
                if not _may_be_unfinished(error):
                    raise _refusal(self._path, row, error) from None
                if len(self._text) - self._position > MAX_ROW:
                    raise too_long(self._path, row, MAX_ROW) from None
                if not self._extend():
                    raise _refusal(self._path, row, error) from None
            else:
                return value


def _may_be_unfinished(error: Exception) -> bool:
    """Whether more of the file could mend this: it is in an open string or the last token."""
    return isinstance(error, json.JSONDecodeError) and (
        error.msg.startswith("Unterminated") or len(error.doc) - error.pos < 16
    )


def _document_values(path: Path, encoding: str) -> NumberedValues:
    """The members of one list, or values that follow each other."""
    with open_text(path, encoding) as file:
        document = _Document(path, file)
        is_list = document.take("[")
        for number in count(1):
            if document.take("]") if is_list else not document.peek():
                break
            yield number, document.value(number)
            if is_list and not document.take(",") and document.peek() != "]":
                raise _refusal(path, number, json.JSONDecodeError("no , or ] follows", "", 0))
        if document.peek():
            raise InputError(f"{path} goes on after its list ends. Keep to one list of objects.")


def _unwrap(path: Path, whole: dict[str, Any], expect: Sequence[str]) -> list[Any] | None:
    """The rows of a file that is one object such as {"data": [...]}; None if it is a row itself."""
    wanted = set(map(fold, expect or ["text"]))
    nested = {key: value for key, value in whole.items() if isinstance(value, dict | list)}
    if any(fold(key) in wanted for key in whole.keys() - nested.keys()):
        return None
    lists = [value for value in nested.values() if isinstance(value, list) and value]
    tables = [rows for rows in lists if all(isinstance(row, dict) for row in rows)]
    if len(tables) == 1:
        return tables[0]
    if nested and len(nested) == len(whole):
        raise InputError(
            f"{path} is one object, and it is not clear what its rows are. Save a list with "
            'an object for each row; in pandas, that is to_json(orient="records").'
        )
    return None


def _values(path: Path, expect: Sequence[str], encoding: str) -> Callable[[], NumberedValues]:
    with open_text(path, encoding) as file:
        first = _Document(path, file).peek()
    if first != "[" and extension(path) != ".json":
        return lambda: _line_values(path, encoding)
    start = [value for _, value in islice(_document_values(path, encoding), 2)]
    if first == "{" and len(start) == 1 and (rows := _unwrap(path, start[0], expect)):
        return lambda: enumerate(rows, 1)
    return lambda: _document_values(path, encoding)


def _objects(path: Path, values: NumberedValues) -> NumberedCells:
    for number, value in values:
        if isinstance(value, str):
            value = {"text": value}
        if not isinstance(value, dict):
            raise InputError(
                f'{path}, row {number}: expected an object such as {{"text": "..."}}, or a string.'
            )
        if value:
            yield number, value


def _spellings(path: Path, objects: NumberedCells) -> tuple[dict[str, str], frozenset[str]]:
    """Every key in the file with its column, and the columns that are in doubt.

    `Text` in one row and `text` in another are one column, or a text could pass by unredacted.
    They stay apart if a row has both, and are in doubt if another row then has only one.
    """
    folded: dict[str, str] = {}
    uses: dict[str, set[frozenset[str]]] = defaultdict(set)
    last: list[str] = []
    for _, cells in objects:
        if (keys := list(cells)) == last:
            continue
        last = keys
        folded.update((key, fold(key)) for key in keys if key not in folded)
        check_columns(path, len(folded))
        alike = defaultdict(set)
        for key in keys:
            alike[folded[key]].add(key)
        for name, spellings in alike.items():
            uses[name].add(frozenset(spellings))
    clashes = {name for name, seen in uses.items() if max(map(len, seen)) > 1}
    first = {name: key for key, name in reversed(folded.items())}
    return (
        {key: key if name in clashes else first[name] for key, name in folded.items()},
        frozenset(key for key, name in folded.items() if name in clashes and len(uses[name]) > 1),
    )


def read(path: Path, expect: Sequence[str], encoding: str | None) -> RowSource:
    values = _values(path, expect, detect_encoding(path, encoding))
    column_of, doubtful = _spellings(path, _objects(path, values()))

    def rows() -> NumberedCells:
        for number, cells in _objects(path, values()):
            yield number, {column_of.get(key, key): value for key, value in cells.items()}

    return RowSource(list(dict.fromkeys(column_of.values())), rows, doubtful)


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
