"""The batch CSV and HTML template of MTurk's requester website, which Turkle takes too."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from corpus import open_table
from corpus.files import write_text
from crowd.formats.answer import Answer, parse_seconds, whole_rows
from crowd.markup import escape, render
from crowd.model import Batch, Task

SUFFIX = ".csv"
TEMPLATE = "template.html"
COLUMNS = ("Input.item", "WorkerId", "Answer.label")
# Beyond HTML's own: all but ASCII, and whatever would start a formula in a spreadsheet.
_FRAGILE = re.compile(r"[^\x20-\x7e]|^[=+\-@ ]")


def _cell(text: str) -> str:
    """Values reach the page unescaped, so the CSV holds HTML: one line of ASCII for each text."""
    return _FRAGILE.sub(lambda match: f"&#{ord(match[0])};", escape(text))


def write(task: Task, batch: Batch, path: Path) -> None:
    write_text(path.with_name(TEMPLATE), render("batch_template.html", task=task))
    # No byte order mark, which would become part of the first column's name.
    rows = "".join(f'{item.id},"{_cell(item.text)}"\n' for item in batch.items)
    write_text(path, f"item,text\n{rows}")


def erase(path: Path, items: Collection[str]) -> None:
    table = open_table(path, expect=("item", "text"))
    item, text = table.column("item"), table.column("text")
    kept = [row for row in table if row.text(item) not in items]
    write_text(path, "item,text\n" + "".join(f'{r.text(item)},"{r.text(text)}"\n' for r in kept))


def holds_results(path: Path, encoding: str | None = None) -> bool:
    table = open_table(path, expect=("item", "worker", "label", *COLUMNS), encoding=encoding)
    return table.find(COLUMNS[0]) is not None


def read(path: Path, encoding: str | None = None) -> Iterator[Answer]:
    table = open_table(path, expect=COLUMNS, encoding=encoding)
    names = (*COLUMNS, "AssignmentId", "AssignmentStatus", "WorkTimeInSeconds")
    columns = [table.find(name) for name in names]
    for row in whole_rows(table):
        # Results with no rows have no Answer columns, so these are required only here.
        item, worker, label = (row.text(table.column(name)) for name in COLUMNS)
        assignment, status, seconds = (row.text(name) if name else "" for name in columns[3:])
        if status.casefold() != "rejected":
            # Turkle names no worker where it lets people work without signing in.
            worker = worker or (assignment and f"anonymous-{assignment}")
            yield Answer(f"{path}, row {row.number}", item, worker, label, parse_seconds(seconds))
