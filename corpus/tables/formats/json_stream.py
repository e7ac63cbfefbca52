"""Walk from one value of a JSON text to the next, which the json module then decodes.

`json.load` would hold a whole list in memory: 3.5 times the file's size, for 20,000 short tickets.
ijson would not, but it respells numbers and lets a repeated key pass. json5 would allow a last
comma, but took over a thousand times as long.
"""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NoReturn, Self

from corpus.errors import InputError
from corpus.tables.cells import SpeltNumber
from corpus.tables.size_limits import MAX_DEPTH, MAX_ROW, too_deep

# What may stand between values: spaces, a joined file's byte-order mark, a comment, a code fence.
_GAP = re.compile(r"(?:[\s\ufeff]|(?://|```)[^\r\n]*)*+")
_AHEAD = 2**16  # characters


class _RepeatedKeyError(Exception):
    pass


def as_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise _RepeatedKeyError
    return found


def _float(spelling: str) -> float:
    number = float(spelling)
    return number if repr(number) == spelling else SpeltNumber(spelling)


_DECODER = json.JSONDecoder(object_pairs_hook=as_object, parse_float=_float, strict=False)


class JsonStream:
    """A place in a JSON text that starts on `line`. `more` reads the rest of the text.

    Use it in a `with` block, which turns the json module's errors into ones that quote no text.
    """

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
                    return as_object([(key, self.value(depth + 1)) for key in self.members()])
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

    @property
    def _place(self) -> str:
        line = self._line + self._text.count("\n", 0, self._at)
        return f"{self._path}, line {line}"

    def _refuse(self, cause: str) -> NoReturn:
        raise InputError(
            f"{self._place}: not valid JSON ({cause}). "
            "Look there for a stray comma or quote, or export the file again if it was cut short."
        ) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, RecursionError):
            raise too_deep(self._path, self._line) from None
        if isinstance(error, _RepeatedKeyError):
            raise InputError(
                f"{self._place}: an object has the same key twice. Remove one."
            ) from None
        if type(error) is ValueError:  # Python limits the digits of an integer
            self._refuse("Number too long")
