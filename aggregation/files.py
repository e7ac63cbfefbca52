"""Votes and labels in files."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

import corpus
from aggregation.coding import ABSTENTIONS, list_labels
from corpus.errors import InputError


def read_votes(path: Path | str, *, labels: Sequence[str] | None = None) -> pd.DataFrame:
    """Read item (or task), worker, label and an optional version, all as text.

    Labels that differ only in case or outer spaces are one label, spelled as in `labels` or
    else as most votes spell it. An empty label or "?" becomes a missing value: an abstention.
    """
    table = corpus.open_table(Path(path), expect=("item", "task", "worker", "label", "version"))
    columns = {"item": table.find("item") or table.find("task") or table.column("item")}
    columns |= {name: table.column(name) for name in ("worker", "label")}
    if version := table.find("version"):
        columns["version"] = version
    cells: dict[str, list[str]] = {name: [] for name in columns}
    numbers = []
    for row in table:
        numbers.append(row.number)
        for name, column in columns.items():
            cells[name].append(row.text(column).strip())
    if not numbers:
        raise InputError(f"{path} holds no votes. Add a row for each, below the header.")
    if not any(cells.get("version", [""])):
        cells.pop("version", None)
    for name, values in cells.items():
        if name != "label" and "" in values:
            raise InputError(
                f"{path}, row {numbers[values.index('')]}: the {name} is empty. "
                "Fill it in, or remove the row."
            )
    cells["worker"] = [unicodedata.normalize("NFC", worker) for worker in cells["worker"]]
    columns_read = {**cells, "label": respell(cells["label"], labels, path, rows=numbers)}
    votes = pd.DataFrame(columns_read, index=numbers)
    for name in votes.columns.drop("item"):
        _warn_of_look_alikes(path, votes[name])
    return votes.reset_index(drop=True)


def _warn_of_look_alikes(path: Path | str, column: pd.Series) -> None:
    """`ann` and `ANN`, or `1` and `1.0`, stay apart, but are more often one value mistyped."""
    first_row: dict[str, int] = {}
    for row, value in column.dropna().drop_duplicates().items():
        key = re.sub(r"\.0*$", "", unicodedata.normalize("NFKC", value).casefold())
        if (earlier := first_row.setdefault(key, row)) != row:
            logging.getLogger(__name__).warning(
                "%s, rows %d and %d: the %s is nearly the same, but counts as two. "
                "If it is one, spell it one way.",
                *(path, earlier, row, column.name),
            )
            return


def respell(
    values: Sequence[str], labels: Sequence[str] | None, path: Path | str, *, rows: Sequence[object]
) -> list[str | None]:
    """Give each label one spelling, and refuse any that is not among `labels`."""
    spelling = _spellings(values, labels or ())
    unknown = {value for value, label in spelling.items() if label and label not in (labels or ())}
    if labels and unknown:
        row = next(row for row, value in zip(rows, values, strict=True) if value in unknown)
        raise InputError(
            f"{path}, row {row}: the label is not one of: {list_labels(labels)}. "
            "Correct it, or leave it empty."
        )
    return [spelling[value] for value in values]


def read_labels(
    path: Path | str, *, labels: Sequence[str] | None = None, like: Sequence[str] = ()
) -> dict[str, str]:
    """Read item (or task, or id) and label. Only `labels` are allowed; `like` gives spellings."""
    table = corpus.open_table(Path(path), expect=("item", "task", "id", "label"))
    item = table.find("item") or table.find("task") or table.find("id") or table.column("item")
    label = table.column("label")
    rows = [(row.number, row.text(item).strip(), row.text(label).strip()) for row in table]
    values = [corpus.match_label(value, like) or value for _, _, value in rows]
    values_spelled = respell(values, labels, path, rows=[number for number, _, _ in rows])
    found: dict[str, str] = {}
    for (number, name, _), spelled in zip(rows, values_spelled, strict=True):
        if spelled is None:
            continue
        if not name:
            raise InputError(f"{path}, row {number}: the item is empty. Fill it in.")
        if found.setdefault(name, spelled) != spelled:
            raise InputError(
                f"{path}, row {number}: an earlier row gives this item another label. Keep one."
            )
    if not found:
        raise InputError(f"{path} holds no labels. Add a row for each, below the header.")
    return found


def _spellings(values: Iterable[str], preferred: Sequence[str]) -> dict[str, str | None]:
    """Map each value to the one spelling of its label, or to None for an abstention."""
    counts = Counter(values)
    commonest: dict[str, str] = {}
    spelling: dict[str, str | None] = {}
    for value in sorted(counts, key=lambda value: (-counts[value], value)):
        composed = unicodedata.normalize("NFC", value)
        spelling[value] = corpus.match_label(value, preferred) or corpus.match_label(
            composed, preferred
        )
        if spelling[value] is None and value not in ABSTENTIONS:
            spelling[value] = commonest.setdefault(composed.casefold(), composed)
    return spelling
