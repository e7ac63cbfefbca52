"""What an answer to a task can be: one of its labels, or any number of them.

An answer is a string with one spelling, so it is stored, compared and counted alike for both kinds
of task. Several labels are joined by ";" in alphabetical order, and "none" says that none applies.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from corpus.errors import InputError
from corpus.tables.cells import as_text, match_label
from corpus.tables.lists_in_cells import as_list

if TYPE_CHECKING:
    import numpy as np

ABSTENTION = "?"
NONE = "none"
SEPARATOR = ";"
# Tried in turn, since a label may hold any but the first. Forms and people join with commas, and
# MTurk and doccano with the last two.
_SEPARATORS = ("[;；\n]", "[,，]", r"\|", "#")
_WHOLE = re.compile(r"^([-+]?\d+)\.0+$")  # pandas writes 1 as 1.0 in a column that has a gap


@lru_cache(maxsize=4096)
def label_key(text: str) -> str:
    """What the ways of typing one label share: any case, width or spacing, and a last full stop."""
    plain = " ".join(unicodedata.normalize("NFKC", text).split())
    return _WHOLE.sub(r"\1", plain).removesuffix(".").casefold()


def typed_label(text: str, labels: Sequence[str]) -> str | None:
    """The label that was meant. None if there is none, or if it could be either of two."""
    for spelling in (text, *(unicodedata.normalize(form, text) for form in ("NFC", "NFD"))):
        if label := match_label(spelling, labels):
            return label
    key = label_key(text)
    found = [label for label in labels if key and label_key(label) == key]
    return found[0] if len(found) == 1 else None


@dataclass(frozen=True)
class Choices:
    """A task's labels, and whether an answer may have any number of them."""

    labels: tuple[str, ...]
    multiple: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "labels", tuple(self.labels))
        for label in self.labels if self.multiple else ():
            if SEPARATOR in label or label.strip().casefold() == NONE:
                raise InputError(
                    f'With several labels for a record, "{SEPARATOR}" joins them and "{NONE}" says '
                    f'that none applies. Rename or remove the label "{label}".'
                )

    def __contains__(self, answer: object) -> bool:
        """Whether this is an answer, in its one spelling."""
        if not self.multiple or not isinstance(answer, str):
            return answer in self.labels
        labels = self.split(answer)
        return set(labels) <= set(self.labels) and self.join(labels) == answer

    @property
    def expected(self) -> str:
        """What an answer must be, for a message."""
        listed = ", ".join(self.labels)
        if self.multiple:
            return f'any of {listed}, joined by "{SEPARATOR}", or else "{NONE}"'
        return f"one of {listed}"

    def read(self, cell: Any) -> str | None:
        """The answer in a cell or a list, however it is typed. None if it holds no answer.

        That is so of an empty cell, of "?", and of any label that the task lacks.
        """
        if not self.multiple:
            return typed_label(as_text(cell), self.labels)
        named = self._named(cell)
        if named is None or (NONE in named and len(named) > 1):
            return None
        return self.join(named - {NONE})

    def split(self, answer: str) -> list[str]:
        """The labels in an answer. An empty string, which stands for no answer, has none."""
        if not answer or (self.multiple and answer == NONE):
            return []
        return answer.split(SEPARATOR) if self.multiple else [answer]

    def join(self, labels: Iterable[str]) -> str:
        """The answer that has exactly these labels."""
        ordered = sorted(set(labels), key=lambda label: (label.casefold(), label))
        if self.multiple:
            return SEPARATOR.join(ordered) or NONE
        (only,) = ordered
        return only

    def ticks(self, answers: Iterable[str]) -> "np.ndarray":
        """A row of booleans for each answer, with a column for each label."""
        import numpy as np

        rows = [[label in has for label in self.labels] for has in map(self.split, answers)]
        return np.array(rows, dtype=bool).reshape(len(rows), len(self.labels))

    def from_ticks(self, ticks: "np.ndarray") -> list[str]:
        """The answer for each row of booleans."""
        return [self.join(self.labels[k] for k in row.nonzero()[0]) for row in ticks]

    def _named(self, cell: Any, separators: tuple[str, ...] = _SEPARATORS) -> set[str] | None:
        """The labels that a cell names, with "none" as one. None if it names anything else."""
        cell = list(cell) if isinstance(cell, set | frozenset) else cell
        text = as_text(cell).strip()
        if label := typed_label(text, (*self.labels, NONE)):
            return {label}
        if (listed := as_list(cell)) is not None:
            found = [self._named(inner) for inner in listed]
        elif separators and (parts := list(filter(str.strip, re.split(separators[0], text)))):
            found = [self._named(part, separators[1:]) for part in parts]
        else:
            return None
        return None if None in found else {label for some in found for label in some or ()}
