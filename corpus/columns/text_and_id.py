"""Guess which columns of a table hold its text and its ids."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import mean

from corpus.columns.names import ID_WORDS, RECORD_WORDS, TEXT_WORDS, fold, is_common, words
from corpus.errors import InputError
from corpus.tables.cells import as_text
from corpus.tables.table import Table

_SAMPLE_ROWS = 1000
_HEADINGS = ("subject", "title", "summary")
# Fewer words than this in the average cell make a code, a name or a date rather than prose.
_PROSE_WORDS = 3
_CODE = re.compile(r"\S*\d\S*(?: [\d:]+)?")  # a number, an id or a date


@dataclass(frozen=True, repr=False)
class Columns:
    """`text` is the main text, after its subject or title if it has one."""

    text: tuple[str, ...]
    id: str | None


def _length(values: list[str]) -> float:
    """Words in the average cell. Scripts that have no spaces get a word for two characters."""
    return mean(len(value.split()) + sum(c >= "\u0e00" for c in value) / 2 for value in values)


def _text_score(name: str, length: float) -> tuple[bool, float]:
    is_named = any(word in TEXT_WORDS for word in words(name)[-1:])
    return fold(name) == "text", length * (4 if is_named else 1)


def _names_a_record(name: str) -> bool:
    """True of `id` and `Ticket No`, and not of `customer_id`, which names a person."""
    allowed = {*ID_WORDS, *RECORD_WORDS, *TEXT_WORDS}
    parts = words(name)
    return name == "#" or (
        bool(parts) and set(parts) <= allowed and parts[-1] in (*ID_WORDS, *RECORD_WORDS)
    )


def _is_key(table: Table, column: str) -> bool:
    seen = {""}
    for row in table:
        value = row.text(column).strip()
        if value in seen or len(value.split()) > 2:
            return False
        seen.add(value)
    return True


def _is_repeated(table: Table, column: str) -> bool:
    """The second `Comment` is called `Comment 11`, after its position."""
    return any(name and name in table.repeated for name in (column, column.rpartition(" ")[0]))


def has_header(table: Table, text: Sequence[str]) -> bool:
    """Whether the first row surely names the columns, so that those names are no private text.

    It does if the format names them, if the `text` columns have usual names, or if it has a word
    over a column of numbers and nothing that looks like the numbers below it.
    """
    if not table.from_first_row or all(map(is_common, text)):
        return True
    rows = list(islice(table, _SAMPLE_ROWS))
    coded = {
        name: values
        for name in table.columns
        if len(values := [row.text(name).strip() for row in rows]) > 1
        and all(map(_CODE.fullmatch, values))
        and not re.fullmatch(r"column \d+", name)
    }
    numbered = [name for name in coded if re.search(r"\d", name)]
    return len(numbered) < len(coded) and not any(
        _shape(name) in map(_shape, coded[name]) or not name[0].isalpha() for name in numbered
    )


def _shape(value: str) -> str:
    """`Q1` and `AB17` have one shape, and `4` another."""
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", value))


def _prose(cell: object) -> str:
    """A nested value, such as a chat's messages, is text too; a number is not."""
    return as_text(cell)[:2000] if isinstance(cell, str | list | dict) else ""


def guess_columns(table: Table) -> Columns:
    """Guess from names and contents. An id column is filled, and different, in every row."""
    rows = list(islice(table, _SAMPLE_ROWS))
    if not rows:
        raise InputError(f"{table.path} is empty: it has no rows. Add some.")
    # A name that several columns share, as Jira's comments do, cannot be asked for.
    single = [name for name in table.columns if not _is_repeated(table, name)]
    if not single:
        raise InputError(f"{table.path}: every column shares its name. Rename the one with text.")
    lengths = {name: _length([_prose(row.cells[name]) for row in rows]) for name in single}
    main = max(lengths, key=lambda name: _text_score(name, lengths[name]))
    headings = [
        name
        for name in lengths
        if name != main and fold(name) in _HEADINGS and lengths[name] >= _PROSE_WORDS / 2
    ]
    text = (*headings[:1], main)
    candidates = [name for name in single if name not in text and _names_a_record(name)]
    candidates.sort(key=lambda name: fold(name) != "id")
    return Columns(text, next((name for name in candidates if _is_key(table, name)), None))
