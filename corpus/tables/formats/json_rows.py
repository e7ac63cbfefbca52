"""JSON Lines, and JSON that is a list of objects, through the json module.

`_Reader` only walks from one value to the next, so that a long list is never in memory whole.
ijson would do that, but it respells numbers and lets a repeated key pass. json5 would allow a last
comma, but took over a thousand times as long.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn, Self

from corpus.columns.names import fold
from corpus.errors import InputError
from corpus.tables.cells import SpeltNumber, as_json
from corpus.tables.encodings import detect_encoding, numbered_lines, open_text
from corpus.tables.formats import Hints, NumberedCells, RowSource
from corpus.tables.globs_and_gzip import extension
from corpus.tables.join_columns import join_columns
from corpus.tables.size_limits import MAX_DEPTH, MAX_ROW, measure, too_deep

# What may stand between values: spaces, a joined file's byte-order mark, a comment, a code fence.
_GAP = re.compile(r"(?:[\s\ufeff]|(?://|```)[^\r\n]*)*+")
_AHEAD = 2**16  # characters
_TASK_KEYS = {"annotations", "predictions", "inner_id"}  # Label Studio's, beside `data`


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise KeyError
    return found


def _float(spelling: str) -> float:
    number = float(spelling)
    return number if repr(number) == spelling else SpeltNumber(spelling)


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_float=_float, strict=False)


class _Reader:
    """A place in a JSON text that starts on `line`. `more` reads the rest of the text."""

    def __init__(
        self, path: Path, text: str = "", line: int = 1, more: Callable[[int], str] | None = None
    ) -> None:
        self._path, self._text, self._at, self._line, self._more = path, text, 0, line, more

    def peek(self) -> str:
        """The next value's first character, or the next mark. It is empty at the end."""
        while gap := _GAP.match(self._text, self._at):
            if gap.end() + _AHEAD < len(self._text) or not self._extend():
                self._at = gap.end()
                break
        return self._text[self._at : self._at + 1]

    def value(self, depth: int = 0) -> Any:
        """What the json module refuses or finds cut short is read again member by member."""
        while True:
            opening = self.peek()
            try:
                value, self._at = _DECODER.raw_decode(self._text, self._at)
                return value
            except json.JSONDecodeError as error:
                if depth > MAX_DEPTH:
                    raise RecursionError from None
                if opening == "[":
                    return [self.value(depth + 1) for _ in self.members()]
                if opening == "{":
                    return _object([(key, self.value(depth + 1)) for key in self.members()])
                if not self._extend():
                    self._refuse(error.msg)

    def members(self) -> Iterator[str]:
        """Stop at each value of the next list or object, with its key. A last comma is allowed."""
        closing = "]" if self.peek() == "[" else "}"
        self._at += 1
        while not self.take(closing):
            key = self.value() if closing == "}" and self.peek() == '"' else None
            if closing == "}" and (key is None or not self.take(":")):
                self._refuse("Expecting a key in double quotes, and a colon")
            yield key or ""
            if not self.take(",") and self.peek() != closing:
                self._refuse(f"Expecting ',' or '{closing}'")

    def values(self) -> Iterator[Any]:
        """All that follow each other up to the end, with commas between them or not."""
        while self.peek():
            yield self.value()
            self.take(",")

    def take(self, mark: str) -> bool:
        if is_next := self.peek() == mark:
            self._at += 1
        return is_next

    def _extend(self) -> bool:
        """Drop what has been read, and double the rest."""
        rest = len(self._text) - self._at
        if not (self._more and rest <= MAX_ROW and (text := self._more(rest + 2 * _AHEAD))):
            return False
        self._line += self._text.count("\n", 0, self._at)
        self._text, self._at = self._text[self._at :] + text, 0
        return True

    def _refuse(self, cause: str) -> NoReturn:
        line = self._line + self._text.count("\n", 0, self._at)
        raise InputError(
            f"{self._path}, line {line}: not valid JSON ({cause}). "
            "Look there for a stray comma or quote, or export the file again if it was cut short."
        ) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, RecursionError):
            raise too_deep(self._path, self._line) from None
        if isinstance(error, KeyError):
            line = self._line + self._text.count("\n", 0, self._at)
            raise InputError(
                f"{self._path}, line {line}: an object has the same key twice. Remove one."
            ) from None
        if type(error) is ValueError:
            self._refuse("Number too long")


def _outline(reader: _Reader) -> Any:
    """The next value with its lists cut down: [{}] for one of objects alone, [0] for another."""
    if reader.peek() == "[":
        kinds = {type(reader.value()) for _ in reader.members()}
        return [{} if kinds == {dict} else 0][: len(kinds)]
    return reader.value()


def _key_of_rows(path: Path, reader: _Reader, expect: Sequence[str]) -> str | None:
    """Where the rows are, if the file is one object such as {"data": [...]}."""
    if reader.peek() != "{":
        return None
    whole = _object([(key, _outline(reader)) for key in reader.members()])
    nested = {key for key, value in whole.items() if isinstance(value, dict | list)}
    plain = set(map(fold, whole.keys() - nested))
    if reader.peek() or _is_task(whole) or not plain.isdisjoint(map(fold, expect or ["text"])):
        return None
    tables = [key for key in nested if whole[key] == [{}]]
    if len(tables) != 1 and nested and not plain:
        raise InputError(
            f"{path} is one object, and it is not clear what its rows are. Save a list with "
            'an object for each row; in pandas, that is to_json(orient="records").'
        )
    return tables[0] if len(tables) == 1 else None


def _listed(path: Path, reader: _Reader, key: str | None) -> Iterator[Any]:
    """The rows of a file that is one list, has them under this key, or has one after another."""
    if key is not None:
        for own in reader.members():
            if own == key:
                yield from (reader.value() for _ in reader.members())
                return
            _outline(reader)
    elif reader.peek() == "[":
        yield from (reader.value() for _ in reader.members())
        if reader.peek():
            raise InputError(f"{path}: more follows its list. Save one list of all the rows.")
    else:
        yield from reader.values()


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
    with open_text(path, encoding) as file, _Reader(path, more=file.read) as reader:
        is_lines = extension(path) != ".json" and reader.peek() != "["
        key = None if is_lines else _key_of_rows(path, reader, hints.expect)

    def values() -> Iterator[tuple[int, Any]]:
        if is_lines:
            for number, line in numbered_lines(path, encoding):
                with _Reader(path, line.rstrip(), number) as reader:
                    yield from ((number, value) for value in reader.values())
        else:
            with open_text(path, encoding) as file, _Reader(path, more=file.read) as reader:
                yield from enumerate(_listed(path, reader, key), 1)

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
