"""A batch as a plain table: `item,text`, with instructions for whoever labels it."""

from collections.abc import Collection
from pathlib import Path

from corpus import write_rows
from corpus.label_syntax import ABSTENTION, NONE, SEPARATOR
from corpus.safe_writing import write_text
from corpus.tables.table import open_table
from crowd.interface import Batch, Task

SUFFIX = ".csv"
INSTRUCTIONS = "instructions.txt"


def write(task: Task, batch: Batch, path: Path) -> None:
    rows = ({"item": item.id, "text": item.text} for item in batch.items)
    write_rows(path, ["item", "text"], rows)
    write_text(path.with_name(INSTRUCTIONS), _instructions(task))


def _instructions(task: Task) -> str:
    answer = "the one label that fits the text best."
    if task.multiple:
        answer = (
            f'every label that applies to the text, joined by "{SEPARATOR}", as in\n'
            f'{task.choices.join(task.labels[:2])}\nWrite "{NONE}" if no label applies.'
        )
    examples = "\n".join(f'- "{text}": {label}' for text, label in task.examples.items())
    parts = (
        task.question,
        task.instructions,
        f"The labels are:\n{task.listed_labels}",
        examples and f"Examples:\n{examples}",
        'Add two columns to the table of texts. Under "worker", put your name in every row.\n'
        f'Under "label", write {answer}\n'
        f'Write "{ABSTENTION}" if you cannot tell. An empty cell means that too.',
    )
    return "\n\n".join(filter(None, parts)) + "\n"


def erase(path: Path, items: Collection[str]) -> None:
    table = open_table(path, expect=("item", "text"))
    item = table.column("item")
    write_rows(path, table.columns, [row.cells for row in table if row.text(item) not in items])
