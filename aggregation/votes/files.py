"""Votes and labels in files."""

import logging
import re
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

import corpus
from aggregation.votes.exports import Cast, Names, casts
from aggregation.votes.spelling import respell
from corpus.errors import InputError
from corpus.records import find_files
from corpus.tables.streams import is_gzip


def vote_files(path: Path) -> list[Path]:
    """The file itself, those that a glob matches, or those in a folder."""
    return find_files(path / "*" if path.is_dir() else path)


def read_votes(
    path: Path | str,
    *,
    labels: Sequence[str] | None = None,
    item: str | None = None,
    worker: str | None = None,
    label: str | None = None,
    version: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read item (or task), worker, label and an optional version, all as text.

    The options of those names give the columns other names. `path` may be a folder or a glob, and
    a file there that has no column of workers holds the votes of the worker that it is named for.

    Labels that differ only in case or outer spaces are one label, spelled as in `labels` or
    else as most votes spell it. An empty label or "?" becomes a missing value: an abstention.
    """
    names, found = Names(item, worker, label, version), list[Cast]()
    sources: list[Path] = []
    for file in vote_files(Path(path)):
        table = corpus.open_table(file, expect=names.expected(), encoding=encoding)
        owner = (
            None if file == Path(path) else (file.with_suffix("") if is_gzip(file) else file).stem
        )
        found += casts(table, names, owner=owner)
        sources += [file] * (len(found) - len(sources))
    if not found:
        raise InputError(f"{path} holds no votes. Add a row for each, below the header.")

    def where(index: int) -> str:
        return f"{sources[index]}, row {found[index][0]}"

    cells: dict[str, list] = {
        "item": [cast[1].strip() for cast in found],
        "worker": [unicodedata.normalize("NFC", cast[2].strip()) for cast in found],
        "label": respell([cast[3] for cast in found], labels, where),
    }
    if any(versions := [cast[4].strip() for cast in found]):
        cells["version"] = versions
    for name, values in cells.items():
        if "" in values:
            raise InputError(
                f"{where(values.index(''))}: the {name} is empty. Fill it in, or remove the row."
            )
    votes = pd.DataFrame(cells)
    for name in votes.columns.drop("item"):
        _warn_of_look_alikes(votes[name], where)
    return votes


def _warn_of_look_alikes(column: pd.Series, where: Callable[[int], str]) -> None:
    """`ann` and `ANN`, or `1` and `1.0`, stay apart, but are more often one value mistyped."""
    first_row: dict[str, int] = {}
    for row, value in column.dropna().drop_duplicates().items():
        key = re.sub(r"\.0*$", "", unicodedata.normalize("NFKC", value).casefold())
        if (earlier := first_row.setdefault(key, row)) != row:
            logging.getLogger(__name__).warning(
                "%s: the %s is nearly the same as in %s, but they count as two. "
                "If it is one, spell it one way.",
                *(where(row), column.name, where(earlier)),
            )
            return


def read_labels(
    path: Path | str,
    *,
    labels: Sequence[str] | None = None,
    like: Sequence[str] = (),
    item: str | None = None,
    label: str | None = None,
    encoding: str | None = None,
) -> dict[str, str]:
    """Read item (or task, or id) and label. Only `labels` are allowed; `like` gives spellings.

    `item` and `label` are other names for those columns, used if the file lacks the usual ones.
    """
    items, names = [*filter(None, ("item", item, "task", "id"))], [*filter(None, ("label", label))]
    table = corpus.open_table(Path(path), expect=[*items, *names], encoding=encoding)
    item = next(filter(None, map(table.find, items)), None) or table.column("item")
    label = next(filter(None, map(table.find, names)), None) or table.column("label")
    rows = [(row.number, row.text(item).strip(), row.text(label).strip()) for row in table]
    values = [corpus.match_label(value, like) or value for _, _, value in rows]
    values_spelled = respell(values, labels, lambda index: f"{path}, row {rows[index][0]}")
    found: dict[str, str] = {}
    for (number, name, _), spelled in zip(rows, values_spelled, strict=True):
        if spelled is None:
            continue
        spelled = corpus.match_label(spelled, like) or spelled
        if not name:
            raise InputError(f"{path}, row {number}: the item is empty. Fill it in.")
        if found.setdefault(name, spelled) != spelled:
            raise InputError(
                f"{path}, row {number}: an earlier row gives this item another label. Keep one."
            )
    if not found:
        raise InputError(f"{path} holds no labels. Add a row for each, below the header.")
    return found
