"""Guess which columns of a table hold its text and its ids."""

from dataclasses import dataclass
from itertools import islice
from statistics import mean

from corpus.errors import InputError
from corpus.names import ID_WORDS, RECORD_WORDS, TEXT_WORDS, fold, words
from corpus.tables import Table

_SAMPLE_ROWS = 1000
_HEADINGS = ("subject", "title")
# Fewer words than this in the average cell make a code, a name or a date rather than prose.
_PROSE_WORDS = 3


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


def guess_columns(table: Table) -> Columns:
    """Guess from names and contents. An id column is filled, and different, in every row."""
    rows = list(islice(table, _SAMPLE_ROWS))
    if not rows:
        raise InputError(f"{table.path} is empty: it has no rows. Add some.")
    lengths = {
        name: _length(
            [cell[:2000] if isinstance(cell := row.cells[name], str) else "" for row in rows]
        )
        for name in table.columns
    }
    main = max(lengths, key=lambda name: _text_score(name, lengths[name]))
    headings = [
        name
        for name in lengths
        if name != main and fold(name) in _HEADINGS and lengths[name] >= _PROSE_WORDS / 2
    ]
    text = (*headings[:1], main)
    candidates = [name for name in table.columns if name not in text and _names_a_record(name)]
    candidates.sort(key=lambda name: fold(name) != "id")
    return Columns(text, next((name for name in candidates if _is_key(table, name)), None))
