"""From the cells of a file to labels, with one spelling each."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from aggregation.votes.from_frame import ABSTENTIONS, list_labels
from corpus import InputError
from corpus.tables.cells import as_text, match_label
from corpus.tables.label_cells import chosen

# What programs write for a missing value. The second kind could also be the name of a class.
_MISSING = ("nan", "<na>", "#n/a")
MAYBE_MISSING = ("na", "n/a", "null")
_NUMBER = re.compile(r"[-+]?\d+(\.\d*)?")
_ONE_LABEL = "crowdveil takes one label a vote: keep one, or ask a yes/no question for each label."


def respell(
    cells: Sequence[Any], labels: Sequence[str] | None, where: Callable[[int], str]
) -> list[str | None]:
    """Each cell's label, or None for an abstention. `where` gives a cell's file and row."""
    values = [cell if isinstance(cell, str) else as_text(cell) for cell in cells]

    def refusal(value: str, cause: str) -> InputError:
        return InputError(f"{where(values.index(value))}: {cause}")

    single, counts = {}, Counter[str]()
    for value, count in Counter(values).items():
        found = [value.strip()] if match_label(value, labels or ()) else chosen(value)
        if len(found) > 1:
            raise refusal(value, f"this holds {len(found)} labels. {_ONE_LABEL}")
        single[value] = found[0] if found else ""
        counts[single[value]] += count
    spelling = _spellings(counts, labels or ())
    known = set(labels or filter(None, spelling.values()))
    for value, given in single.items():
        if (label := spelling[given]) is None or label in (labels or ()):
            continue
        if _is_joined(label, known):
            raise refusal(
                value,
                f"this looks like several labels. {_ONE_LABEL} "
                "If it is one label, list them all with --label.",
            )
        if labels:
            cause = f"the label is not one of: {list_labels(labels)}."
            raise refusal(value, f"{cause} Correct it, or leave it empty.")
    return [spelling[single[value]] for value in values]


def _is_joined(label: str, known: set[str]) -> bool:
    """doccano's CSV joins labels with #, and forms join them with commas or semicolons."""
    parts = [part.strip() for part in re.split(r"[#,;|]", label)]
    if len(parts) < 2 or not all(parts) or re.fullmatch(r"\d+,\d+", label):
        return False
    return (any if "#" in label else all)(part in known for part in parts)


def _spellings(counts: Counter[str], preferred: Sequence[str]) -> dict[str, str | None]:
    """Map each value to the one spelling of its label, or to None for an abstention."""
    blank = {*ABSTENTIONS, *_MISSING}
    others = [value for value in counts if value.casefold() not in (*blank, *MAYBE_MISSING)]
    if preferred or (others and all(map(_NUMBER.fullmatch, others))):
        blank.update(MAYBE_MISSING)
    commonest: dict[str, str] = {}
    spelling: dict[str, str | None] = {}
    for value in sorted(counts, key=lambda value: (-counts[value], value)):
        composed = unicodedata.normalize("NFC", value)
        spelling[value] = match_label(value, preferred) or match_label(composed, preferred)
        if spelling[value] is None and value.casefold() not in blank:
            spelling[value] = commonest.setdefault(composed.casefold(), composed)
    return spelling
