"""A batch as a plain table: `item,text`."""

from collections.abc import Collection
from pathlib import Path

from corpus import write_rows
from corpus.tables.table import open_table
from crowd.model import Batch, Task

SUFFIX = ".csv"


def write(task: Task, batch: Batch, path: Path) -> None:
    rows = ({"item": item.id, "text": item.text} for item in batch.items)
    write_rows(path, ["item", "text"], rows)


def erase(path: Path, items: Collection[str]) -> None:
    table = open_table(path, expect=("item", "text"))
    item = table.column("item")
    write_rows(path, table.columns, [row.cells for row in table if row.text(item) not in items])
