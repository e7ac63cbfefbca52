"""A file with one label for each item: gold labels, control questions or another run's result."""

from collections.abc import Sequence
from pathlib import Path

from aggregation.votes.label_spellings import respell
from corpus.errors import InputError
from corpus.label_syntax import Choices, typed_label
from corpus.tables.table import open_table


def read_labels(
    path: Path | str,
    *,
    labels: Sequence[str] | None = None,
    like: Sequence[str] = (),
    item: str | None = None,
    label: str | None = None,
    encoding: str | None = None,
    multiple: bool = False,
) -> dict[str, str]:
    """Read item (or task, or id) and label. Only `labels` are allowed; `like` gives spellings.

    `item` and `label` are other names for those columns, used if the file lacks the usual ones.
    """
    items, names = [*filter(None, ("item", item, "task", "id"))], [*filter(None, ("label", label))]
    table = open_table(Path(path), expect=[*items, *names], encoding=encoding)
    item = next(filter(None, map(table.find, items)), None) or table.column("item")
    label = next(filter(None, map(table.find, names)), None) or table.column("label")
    rows = [(row.number, row.text(item).strip(), row.text(label).strip()) for row in table]
    values = [typed_label(value, like) or value for _, _, value in rows]
    answers = respell(values, labels, lambda n: f"{path}, row {rows[n][0]}", multiple=multiple)
    choices, found = Choices((), multiple), dict[str, str]()
    for (number, name, _), answer in zip(rows, answers, strict=True):
        if answer is None:
            continue
        spelled = choices.join(typed_label(part, like) or part for part in choices.split(answer))
        if not name:
            raise InputError(f"{path}, row {number}: the item is empty. Fill it in.")
        if found.setdefault(name, spelled) != spelled:
            remedy = 'Join its labels with ";" in one row.' if multiple else "Keep one."
            raise InputError(
                f"{path}, row {number}: an earlier row gives this item another label. {remedy}"
            )
    if not found:
        raise InputError(f"{path} holds no labels. Add a row for each, below the header.")
    return found
