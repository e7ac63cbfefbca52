"""Work out one set of columns for rows with keys of their own: JSON objects, or a glob's files."""

from collections.abc import Iterable
from pathlib import Path

from corpus.columns.names import fold
from corpus.tables.size_limits import check_columns


def join_columns(
    path: Path, keys_of_rows: Iterable[Iterable[str]]
) -> tuple[dict[str, str], frozenset[str]]:
    """Every key with its column, and the columns that are in doubt.

    `Text` in one row and `text` in another are one column, or a text could pass by unredacted.
    They stay apart if a row has both, and are in doubt if another row then has only one.
    """
    folded: dict[str, str] = {}
    uses: dict[str, set[frozenset[str]]] = {}
    for keys in dict.fromkeys(map(tuple, keys_of_rows)):
        folded |= {key: fold(key) for key in keys}
        check_columns(path, len(folded))
        alike: dict[str, set[str]] = {}
        for key in keys:
            alike.setdefault(folded[key], set()).add(key)
        for name, spellings in alike.items():
            uses.setdefault(name, set()).add(frozenset(spellings))
    clashes = {name for name, seen in uses.items() if max(map(len, seen)) > 1}
    first = {name: key for key, name in reversed(folded.items())}
    return (
        {key: key if name in clashes else first[name] for key, name in folded.items()},
        frozenset(key for key, name in folded.items() if name in clashes and len(uses[name]) > 1),
    )
