"""Guess which columns of a table hold its text and its ids."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import mean

from corpus.columns.names import STAFF_WORDS, fold, is_common, names_a_record, names_text, words
from corpus.errors import InputError
from corpus.tables.cells import as_text
from corpus.tables.table import Table

_SAMPLE_ROWS = 1000
_HEADINGS = ("subject", "title", "summary")
_REPLIES = {
    *("response", "reply", "answer", "resolution", "solution", "output", "completion"),
    *("outbound", "outgoing", "antwort", "respuesta", "réponse"),
}
_REQUESTS = {
    *("request", "instruction", "prompt", "input", "inquiry", "enquiry", "issue", "problem"),
    *("inbound", "incoming", "nachricht", "anfrage", "mensaje", "consulta", "demande"),
}
_AUTHORS = {"customer", "user", "client", "patient", "consumer", "student"}
# Fewer words than this in the average cell make a code, a name or a date rather than prose.
_PROSE_WORDS = 3
_SENTENCE_WORDS = 5
_CODE = re.compile(r"\S*\d\S*(?: [\d:]+)?")  # a number, an id or a date


@dataclass(frozen=True, repr=False)
class Columns:
    """`text` is the main text, after its subject or title if it has one."""

    text: tuple[str, ...]
    id: str | None
    rivals: tuple[str, ...] = ()
    """Other columns of sentences, if only its length speaks for the main text."""


def _length(values: list[str]) -> float:
    """Words in the average cell. Scripts that have no spaces get a word for two characters."""
    return mean(len(value.split()) + sum(c >= "\u0e00" for c in value) / 2 for value in values)


def _is_named_as_text(name: str) -> bool:
    return names_text(name) or not (_AUTHORS | _REQUESTS).isdisjoint(words(name))


def _main_text(lengths: dict[str, float]) -> str:
    """What a record's own author wrote comes before any reply to it, however long that is."""
    prose = {name: set(words(name)) for name in lengths if lengths[name] >= _PROSE_WORDS}
    staffs = {name for name in prose if prose[name] & STAFF_WORDS}
    replies = staffs | {n for n in prose if prose[n] & _REPLIES and not prose[n] & _AUTHORS}
    others = [name for name in prose if name not in replies and fold(name) not in _HEADINGS]
    # In a survey the response is the text, so it gives way only to a column that is named as one.
    is_asked = any(map(_is_named_as_text, others))
    passed_over = replies if is_asked else staffs if others else set()
    return max(
        (name for name in lengths if name not in passed_over),
        key=lambda name: (fold(name) == "text", lengths[name] * (4 if names_text(name) else 1)),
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
    if not table.header_row or all(map(is_common, text)):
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


def require_header(table: Table, text: Sequence[str]) -> None:
    """A guessed name is shown and stored, so it must not be the first record's text."""
    if not has_header(table, text):
        raise InputError(
            f"{table.path}: the first row may be a record, and not the names of the columns. "
            "If it is, add a header row above it. If not, name the text's column with --text."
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
    # A survey's few questions are repeated in every row.
    for name in single:
        if len(rows) > 10 * len({row.text(name) for row in rows}):
            lengths[name] = min(lengths[name], _PROSE_WORDS - 1)
    main = _main_text(lengths)
    headings = [
        name
        for name in lengths
        if name != main and fold(name) in _HEADINGS and lengths[name] >= _PROSE_WORDS / 2
    ]
    text = (*headings[:1], main)
    candidates = [name for name in single if name not in text and names_a_record(name)]
    candidates.sort(key=lambda name: fold(name) != "id")
    key = next((name for name in candidates if _is_key(table, name)), None)
    rivals = (
        name
        for name in (() if _is_named_as_text(main) else lengths)
        if name not in text
        and lengths[name] >= _SENTENCE_WORDS
        and STAFF_WORDS.isdisjoint(words(name))
    )
    return Columns(text, key, tuple(rivals))
