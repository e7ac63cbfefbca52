"""Files with a row for each vote."""

import logging
import re
import unicodedata
from collections.abc import Callable, Sequence
from itertools import compress
from pathlib import Path

import pandas as pd

from aggregation.votes.from_frame import warn_of_withdrawn
from aggregation.votes.label_spellings import respell
from corpus.errors import InputError
from corpus.label_syntax import NONE
from corpus.tables.globs_and_gzip import find_files, is_gzip
from corpus.tables.table import open_table
from corpus.vote_exports.rejected_votes import standing
from corpus.vote_exports.tool_exports import VoteColumns, VoteRow, find_votes
from corpus.vote_exports.worker_spellings import refuse_look_alikes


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
    multiple: bool = False,
) -> pd.DataFrame:
    """Read item (or task), worker, label and an optional version, all as text.

    The options of those names give the columns other names. `path` may be a folder or a glob, and
    a file there that has no column of workers holds the votes of the worker that it is named for.

    Labels that differ only in case or outer spaces are one label, spelled as in `labels` or
    else as most votes spell it. An empty label or "?" becomes a missing value: an abstention.
    Votes that the export marks as rejected, ignored, discarded or a draft are left out.
    With `multiple`, a vote has any number of labels, which come back joined by ";", or as "none".
    """
    names, found = VoteColumns(item, worker, label, version), list[VoteRow]()
    sources: list[Path] = []
    for file in vote_files(Path(path)):
        table = open_table(file, expect=names.expected(), encoding=encoding)
        owner = (
            None if file == Path(path) else (file.with_suffix("") if is_gzip(file) else file).stem
        )
        found += find_votes(table, names, owner=owner)
        sources += [file] * (len(found) - len(sources))
    if not found:
        raise InputError(f"{path} holds no votes. Add a row for each, below the header.")
    if any(vote.status for vote in found):
        found, sources = _without_withdrawn(found, sources)

    def where(index: int) -> str:
        return f"{sources[index]}, row {found[index].number}"

    cells: dict[str, list] = {
        "item": [vote.item.strip() for vote in found],
        "worker": [unicodedata.normalize("NFC", vote.worker.strip()) for vote in found],
        "label": respell([vote.label for vote in found], labels, where, multiple=multiple),
    }
    if any(versions := [vote.version.strip() for vote in found]):
        cells["version"] = versions
    for name, values in cells.items():
        if "" in values:
            raise InputError(
                f"{where(values.index(''))}: the {name} is empty. Fill it in, or remove the row."
            )
    texts = zip(cells["item"], versions, strict=True)
    refuse_look_alikes(list(zip(texts, cells["worker"], strict=True)), where)
    votes = pd.DataFrame(cells)
    for name in votes.columns.drop(["item", "label"]):
        _warn_of_look_alikes(votes[name], where)
    if multiple and None in cells["label"] and NONE not in cells["label"]:
        logging.getLogger(__name__).warning(
            '%d votes have no answer, and are abstentions. Write "%s" where no label applies.',
            *(cells["label"].count(None), NONE),
        )
    return votes


def _without_withdrawn(votes: list[VoteRow], files: list[Path]) -> tuple[list[VoteRow], list[Path]]:
    """An item that has no other vote keeps one abstention, and so its row in the result."""
    keys = [(vote.item, vote.worker, vote.version, str(vote.label)) for vote in votes]
    counts = standing(keys, [vote.status for vote in votes])
    warn_of_withdrawn(counts.count(False))
    voted = {vote.item for vote in compress(votes, counts)}
    for index, vote in enumerate(votes):
        if vote.item not in voted:
            voted.add(vote.item)
            votes[index], counts[index] = vote._replace(label=None), True
    return list(compress(votes, counts)), list(compress(files, counts))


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
