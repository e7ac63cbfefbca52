"""Find the votes in a table: our own columns, or an export of doccano, Argilla or Label Studio."""

from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass
from itertools import compress
from typing import Any

from corpus import InputError, Table
from corpus.tables.cells import as_text, as_texts
from corpus.tables.label_cells import as_list

EXPECTED = ("item", "task", "worker", "annotator", "label", "version")
# The columns that Label Studio adds, and the usual ones of its tasks.
_NOT_CHOICES = {
    *("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement"),
    *("history", "item", "task", "text", "version"),
}
_RESPONSES = ".responses"


@dataclass(frozen=True)
class Names:
    """The columns that the user has named."""

    item: str | None = None
    worker: str | None = None
    label: str | None = None
    version: str | None = None

    def expected(self) -> list[str]:
        return [*filter(None, astuple(self)), *EXPECTED]


Cast = tuple[int, str, str, Any, str]
"""A vote's row, item, worker, label and version. The label is the cell, which may be a list."""


def casts(table: Table, names: Names, *, owner: str | None) -> Iterator[Cast]:
    """`owner` is the worker if the file names none, as in doccano's file for each worker."""
    questions = [c.removesuffix(_RESPONSES) for c in table.columns if c.endswith(_RESPONSES)]
    is_studio = "annotation_id" in table.columns
    is_argilla = not (names.worker or table.find("worker")) and (
        bool(questions) or "responses" in table.columns
    )
    ids = ["id"] if is_studio or is_argilla or owner else []
    item = _column(table, "item", names.item, ["item", "task", *ids])
    if is_argilla:
        return _argilla(table, item, names.label, questions)
    worker = names.worker or table.find("worker") or table.find("annotator")
    if worker or not owner:
        worker = _column(table, "worker", worker, ["worker"])
    choices = [column for column in table.columns if column not in (*_NOT_CHOICES, item)]
    guesses = ["label", *(choices if is_studio and len(choices) == 1 else [])]
    label = _column(table, "label", names.label, guesses)
    version = table.column(names.version) if names.version else table.find("version")
    marks = ["annotation_id"] if is_studio else []
    wanted = [name for name in (item, worker, label, version, *marks) if name]
    rows, columns = table.cells(wanted)
    cells = dict(zip(wanted, columns, strict=True))

    def texts(column: str | None, default: str = "") -> Iterable[str]:
        return as_texts(cells[column]) if column else [default] * len(rows)

    found = zip(
        rows, texts(item), texts(worker, str(owner)), cells[label], texts(version), strict=True
    )
    if not is_studio:
        return found
    # Label Studio gives a row to a task that nobody has labelled.
    return compress(found, map(any, zip(texts(*marks), texts(label), strict=True)))


def _column(table: Table, role: str, named: str | None, usual: list[str]) -> str:
    if named:
        return table.column(named)
    if found := next(filter(None, map(table.find, usual)), None):
        return found
    remedy = f"Name the {role}'s column with --{role}-column, or add a header row if it has none."
    if role == "worker":
        remedy += " If each worker has a file, name the folder that holds them."
    return table.column(role, remedy=remedy)


def _argilla(table: Table, item: str, named: str | None, questions: list[str]) -> Iterator[Cast]:
    """A row has every response to a record: in three lists if it was flattened, or else nested."""
    is_flat = bool(questions)
    if not is_flat:
        nested = (row.cells["responses"] for row in table)
        questions = list({name: 0 for cell in nested if isinstance(cell, dict) for name in cell})
    question = named.removesuffix(_RESPONSES) if named else questions[0] if questions else None
    if question not in questions or (len(questions) > 1 and not named):
        raise InputError(
            f"{table.path} has responses to these questions: {', '.join(questions) or 'none'}. "
            "Name one with --label-column."
        )
    for row in table:
        try:
            responses = (_flat if is_flat else _nested)(row.cells, question)
        except (ValueError, AttributeError, TypeError):
            raise InputError(
                f"{table.path}, row {row.number}: the responses and their users do not match. "
                "Export the data set again, as JSON."
            ) from None
        for value, user, status in responses:
            if status != "draft":
                label = None if status == "discarded" else value
                yield row.number, row.text(item), as_text(user), label, ""


def _flat(cells: dict[str, Any], question: str) -> list[tuple[Any, Any, Any]]:
    given = cells[question + _RESPONSES]
    if not as_text(given):
        return []
    values, users, statuses = (
        as_list(cells[question + _RESPONSES + part]) for part in ("", ".users", ".status")
    )
    if values is None or users is None:
        raise ValueError
    return list(zip(values, users, statuses or [None] * len(values), strict=True))


def _nested(cells: dict[str, Any], question: str) -> list[tuple[Any, Any, Any]]:
    responses = (cells["responses"] or {}).get(question) or []
    return [(one.get("value"), one.get("user_id"), one.get("status")) for one in responses]
