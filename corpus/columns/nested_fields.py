"""The fields within a cell that holds an object. Each is named by its path, as `user.id` is."""

from collections.abc import Callable, Iterator, Mapping

from corpus.tables.cells import as_text
from corpus.tables.table import Row, Table


def fields(name: str, cell: object) -> Iterator[tuple[str, str]]:
    """The name and the text of each field of the cell, or of the cell if it holds no object."""
    if isinstance(cell, Mapping):
        for key, inner in cell.items():
            yield from fields(f"{name}.{key}", inner)
    else:
        yield name, as_text(cell)


def field_reader(table: Table, name: str) -> Callable[[Row], str]:
    """Gives a row's text in this column or field, which is empty where the row has none."""
    head, dot, path = name.partition(".")
    if table.find(name) or not (column := table.find(head)):
        column = table.column(name)
        return lambda row: row.text(column)
    return lambda row: dict(fields("", row.cells[column])).get(dot + path, "")
