"""Plain tables: `item,text` out and `item,worker,label` in."""

from collections.abc import Collection, Iterator
from pathlib import Path

from corpus import open_table, write_rows
from crowd.formats.answer import Answer, parse_seconds, whole_rows
from crowd.model import Batch, Task

SUFFIX = ".csv"
COLUMNS = ("item", "worker", "label")


def write(task: Task, batch: Batch, path: Path) -> None:
    rows = ({"item": item.id, "text": item.text} for item in batch.items)
    write_rows(path, ["item", "text"], rows)


def erase(path: Path, items: Collection[str]) -> None:
    table = open_table(path, expect=("item", "text"))
    item = table.column("item")
    write_rows(path, table.columns, [row.cells for row in table if row.text(item) not in items])


def read(path: Path, encoding: str | None = None) -> Iterator[Answer]:
    table = open_table(path, expect=COLUMNS, encoding=encoding)
    item, worker, label = map(table.column, COLUMNS)
    seconds = table.find("seconds")
    for row in whole_rows(table):
        yield Answer(
            f"{path}, row {row.number}",
            row.text(item),
            row.text(worker),
            row.text(label),
            parse_seconds(row.text(seconds)) if seconds else None,
        )
