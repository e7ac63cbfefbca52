"""The batch CSV and HTML template of MTurk's requester website, which Turkle takes too."""

import re
from collections.abc import Collection
from pathlib import Path

from corpus.safe_writing import write_text
from corpus.tables.table import open_table
from crowd.escaping import escape
from crowd.interface import Batch, Task
from crowd.render_templates import render

SUFFIX = ".csv"
TEMPLATE = "template.html"
# Beyond HTML's own: all but ASCII, and whatever would start a formula in a spreadsheet.
_FRAGILE = re.compile(r"[^\x20-\x7e]|^[=+\-@ ]")


def _cell(text: str) -> str:
    """Values reach the page unescaped, so the CSV holds HTML: one line of ASCII for each text."""
    return _FRAGILE.sub(lambda match: f"&#{ord(match[0])};", escape(text))


def write(task: Task, batch: Batch, path: Path) -> None:
    write_text(path.with_name(TEMPLATE), render("mturk/batch_template.html", task=task))
    # No byte order mark, which would become part of the first column's name.
    rows = "".join(f'{item.id},"{_cell(item.text)}"\n' for item in batch.items)
    write_text(path, f"item,text\n{rows}")


def erase(path: Path, items: Collection[str]) -> None:
    table = open_table(path, expect=("item", "text"))
    item, text = table.column("item"), table.column("text")
    kept = [row for row in table if row.text(item) not in items]
    write_text(path, "item,text\n" + "".join(f'{r.text(item)},"{r.text(text)}"\n' for r in kept))
