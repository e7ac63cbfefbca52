"""Which of an export's votes count, and which were rejected, discarded or never submitted."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any

from corpus.columns.names import fold
from corpus.tables.cells import as_text, as_texts

# The columns that say how a row's vote stands, with their usual values.
_STATUS_COLUMNS = {
    "AssignmentStatus": {"submitted", "approved", "rejected"},  # MTurk
    "ASSIGNMENT:status": {"submitted", "approved", "rejected"},  # Toloka
    "answer": {"accept", "reject", "ignore"},  # Prodigy
    "status": {"submitted", "draft", "discarded", "withdrawn"},  # Argilla, and our own
}
# Exports from several days may hold one vote in several states. The latest in this order holds.
STATES = (
    *("draft", "ignore", "reject"),
    *("", "submitted", "accept"),
    *("discarded", "withdrawn", "rejected"),
    "approved",
)
STANDING = ("", "submitted", "accept", "approved")


def statuses(
    columns: Mapping[str, list[Any]], items: Collection[Hashable], labels: Iterable[Any]
) -> list[str] | None:
    """Each row's status, if one of these columns gives it."""
    for name, cells in columns.items():
        values = [value.strip().lower() for value in as_texts(cells)]
        usual = next(known for key, known in _STATUS_COLUMNS.items() if fold(key) == fold(name))
        is_usual, found = any(values) and set(values) <= {"", *usual}, set(values) - {""}
        if not found.isdisjoint(as_text(label).strip().lower() for label in labels):
            # The words are the task's own labels, as in Prodigy's yes-or-no interface.
            if is_usual and "ignore" in found:
                return [value if value == "ignore" else "" for value in values]
            continue
        # An item's own status, such as a claim's, is the same in all of the item's rows.
        differs = len(set(zip(items, values, strict=True))) > len(set(items))
        if is_usual or (differs and not found.isdisjoint({*STATES} - {*STANDING})):
            return [value if value in STATES else "" for value in values]
    return None


def status_columns(columns: Iterable[Any]) -> list[str]:
    """Those that may say whether a vote was withdrawn."""
    names = set(map(fold, _STATUS_COLUMNS))
    return [column for column in columns if isinstance(column, str) and fold(column) in names]


def standing(votes: Sequence[Hashable], states: Sequence[str]) -> list[bool]:
    """Whether each row counts. Rows with equal `votes` are one vote, exported more than once."""
    latest: dict[Hashable, int] = defaultdict(int)
    for vote, state in zip(votes, states, strict=True):
        latest[vote] = max(latest[vote], STATES.index(state))
    return [
        state in STANDING and STATES[latest[vote]] in STANDING
        for vote, state in zip(votes, states, strict=True)
    ]
