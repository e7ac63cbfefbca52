"""The original MACE tool's CSV: no header, a row for each item and a column for each worker."""

import csv
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from aggregation.coding import encode
from aggregation.files import respell
from corpus.decoding import detect_encoding, numbered_lines
from corpus.errors import InputError
from corpus.files import atomic_path
from corpus.formats.delimited import Layout
from corpus.values import as_text, guard_formula

_FEW_ROWS = 10


def read_wide(
    path: Path | str, *, labels: Sequence[str] | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """Return the votes and all the items, with rows and columns named "1", "2", ...

    A blank row is an item without votes, so that results line up with the file.
    """
    path = Path(path)
    votes, items, width = [], [], 0
    for number, cells in _layout(path).rows():
        items.append(str(number))
        answers = [(column, cell.strip()) for column, cell in enumerate(cells, 1) if cell.strip()]
        if answers and len(cells) != (width := width or len(cells)):
            raise InputError(
                f"{path}, row {number}: {len(cells)} columns, but earlier rows have {width}. "
                "Give every worker a cell in each row, empty where they did not vote."
            )
        votes += [(str(number), str(column), as_text(label)) for column, label in answers]
    if not votes:
        raise InputError(f"{path} holds no votes. Add a row for each item.")
    voted, workers, given = map(list, zip(*votes, strict=True))
    spelled = respell(given, labels, path, rows=voted)
    frame = pd.DataFrame({"item": voted, "worker": workers, "label": spelled})
    if not labels:
        _refuse_names(path, frame, width)
    return frame, items


def write_wide(
    votes: pd.DataFrame, path: Path | str, *, items: Iterable[Hashable] | None = None
) -> tuple[pd.Index, pd.Index]:
    """Write votes, and return the items and workers that the rows and columns stand for."""
    coded = encode(votes, items=items)
    ballots = coded.votes
    if ballots.has_versions or (ballots.weight < 1).any():
        raise InputError(
            "The wide format holds one answer from each worker on each item. "
            "Write each version to a file of its own, and keep one of any conflicting answers."
        )
    names = np.array([guard_formula(as_text(label)) for label in coded.labels], dtype=object)
    starts = np.searchsorted(ballots.item, np.arange(ballots.n_items + 1))
    with atomic_path(Path(path)) as scratch, scratch.open("w", encoding="utf-8", newline="") as out:
        writer = csv.writer(out, lineterminator="\n")
        for item in coded.shown:
            row = np.full(ballots.n_workers, "", dtype=object)
            own = slice(starts[item], starts[item + 1])
            row[ballots.worker[own]] = names[ballots.label[own]]
            # The csv module would write a lone empty cell as "", which MACE takes for a label.
            writer.writerow(row if len(row) > 1 or row.any() else [])
    return coded.items[coded.shown].infer_objects(), coded.workers.infer_objects()


def _layout(path: Path) -> Layout:
    encoding = detect_encoding(path)
    if next(numbered_lines(path, encoding), (0, ""))[1].lower().lstrip('"').startswith("sep="):
        raise InputError(f"{path}: the sep= line would shift every item's number. Remove it.")
    layouts = [Layout(path, encoding, delimiter) for delimiter in ",;\t"]
    return max(layouts, key=lambda layout: sum(len(cells) for _, cells in layout.glance()))


def _refuse_names(path: Path, votes: pd.DataFrame, width: int) -> None:
    """A title, a header or a column of ids would pass for votes, though none is ever repeated."""
    once = ~votes["label"].duplicated(keep=False)
    if once.all():
        return
    row = votes["item"] == votes["item"][0]
    column = votes["worker"] == "1"
    if once[row].all() and (row.sum() == width or column[row].all()):
        place = f"row {votes['item'][0]} looks like a header"
    elif once[column].all() and column.sum() == votes["item"].nunique() >= _FEW_ROWS:
        place = "column 1 looks like item ids"
    else:
        return
    raise InputError(
        f"{path}: {place}, and the wide format has none. "
        "Remove it or, if it does hold votes, list the permitted labels."
    )
