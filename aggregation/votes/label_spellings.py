"""From cells to labels, or to sets of labels, with one spelling each."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from corpus.errors import InputError
from corpus.label_syntax import NONE, SEPARATOR, Choices, label_key, typed_label
from corpus.tables.cells import as_text, match_label
from corpus.tables.lists_in_cells import as_list, chosen

ABSTENTIONS = ("", "?")
# What programs write for a missing value. The second kind could also be the name of a class.
_MISSING = ("nan", "<na>", "#n/a")
MAYBE_MISSING = ("na", "n/a", "null")
_FORMULA_ERROR = re.compile(r"#(DIV/0!|NAME\?|NULL!|NUM!|REF!|SPILL!|VALUE!|ERROR!)")
_NUMBER = re.compile(r"[-+]?\d+(\.\d*)?")
_POINT_ZERO = re.compile(r"[-+]?\d+\.0+")
_ONE_LABEL = "Give one label a vote or, if an item may have several, use --multiple."


def list_labels(labels: Iterable[Any]) -> str:
    names = [str(label) for label in labels]
    return ", ".join(names[:20]) + (", ..." if len(names) > 20 else "")


def respell(
    cells: Sequence[Any],
    labels: Sequence[str] | None,
    where: Callable[[int], str],
    *,
    multiple: bool = False,
) -> list[str | None]:
    """Each cell's answer, or None for an abstention. `where` gives a cell's file and row."""
    if multiple:
        return respell_sets(cells, labels, where)[0]
    values = [cell if isinstance(cell, str) else as_text(cell) for cell in cells]

    def place(value: str) -> str:
        return where(values.index(value))

    def refusal(value: str, cause: str) -> InputError:
        return InputError(f"{place(value)}: {cause}")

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
        _refuse_formula_error(label, value, place)
        if is_joined(label, known):
            raise refusal(
                value,
                f"this looks like several labels. {_ONE_LABEL} "
                "If it is one label, list them all with --label.",
            )
        if labels:
            cause = f"the label is not one of: {list_labels(labels)}."
            raise refusal(value, f"{cause} Correct it, or leave it empty.")
    return [spelling[single[value]] for value in values]


def _refuse_formula_error(label: str, cell: str, where: Callable[[str], str]) -> None:
    if _FORMULA_ERROR.fullmatch(label):
        raise InputError(
            f"{where(cell)}: this is a spreadsheet's error, and no label. "
            "Correct it, or leave it empty."
        )


def is_joined(label: str, known: Collection[Any]) -> bool:
    """Whether this would be a class of its own only because several labels fill one cell."""
    if len(list(filter(str.strip, label.split(SEPARATOR)))) > 1:
        return True
    parts = [] if re.fullmatch(r"\d+,\d+", label) else _parts(label)
    if not any(part in known for part in parts):
        return False
    # "yes, but" is a class beside "yes", unless "but" is found in other company too.
    others = (_parts(str(other)) or [other] for other in known if other != label)
    return "," not in label or set(parts) <= set().union(*others)


def _parts(text: str) -> list[str]:
    """doccano's CSV joins labels with #, MTurk with a bar, and forms with commas."""
    parts = [part.strip() for part in re.split("[#|,，]", text)]
    return parts if len(parts) > 1 and all(parts) else []


def respell_sets(
    cells: Sequence[Any], labels: Sequence[str] | None, where: Callable[[int], str]
) -> tuple[list[str | None], Choices]:
    """As `respell`, where a cell may hold any number of labels. Also gives all the labels."""
    values = list(map(as_text, cells))
    counts = Counter(values)
    labels = labels or _labels_in(counts, lambda value: where(values.index(value)))
    choices = Choices(tuple(labels), multiple=True)
    answers = {value: choices.read(value) for value in counts}
    blank = {*ABSTENTIONS, *_MISSING, *MAYBE_MISSING}
    for value, answer in answers.items():
        if answer is None and not {text.casefold() for text in chosen(value)} <= blank:
            raise InputError(
                f'{where(values.index(value))}: this must be "{NONE}" or "?" alone, or else any '
                f"of: {list_labels(labels)}. Correct it, or leave it empty."
            )
    return [answers[value] for value in values], choices


def _labels_in(values: Counter[str], where: Callable[[str], str]) -> list[str]:
    """The labels that these cells name. Other marks than ";" may join labels, or be in one."""
    counts, listed, source = Counter[str](), set[str](), dict[str, str]()
    for value, count in values.items():
        pieces = [p.strip() for text in chosen(value) for p in re.split("[;；\n]", text)]
        for piece in pieces:
            _refuse_formula_error(piece, value, where)
            counts[piece] += count
            source.setdefault(piece, value)
        if len(pieces) > 1 or as_list(value) is not None:
            listed.update(pieces)
    alone = {piece.casefold() for piece in counts}
    uses = Counter(part for piece in alone for part in {piece, *_parts(piece)})
    for piece in [piece for piece in counts if _parts(piece) and piece not in listed]:
        parts = _parts(piece.casefold())
        if alone.issuperset(parts) or (not listed and any(uses[part] > 1 for part in parts)):
            counts.update(dict.fromkeys(_parts(piece), counts.pop(piece)))
        elif not alone.isdisjoint(parts):
            raise InputError(
                f"{where(source[piece])}: this may be one label, or several. Join labels with "
                f'"{SEPARATOR}", or list them all with --label.'
            )
    found = set(filter(None, _spellings(counts, ()).values()))
    return sorted(label for label in found if label.casefold() != NONE)


def _spellings(counts: Counter[str], preferred: Sequence[str]) -> dict[str, str | None]:
    """Map each value to the one spelling of its label, or to None for an abstention."""
    blank = {*ABSTENTIONS, *_MISSING}
    others = [value for value in counts if value.casefold() not in (*blank, *MAYBE_MISSING)]
    if preferred or (others and all(map(_NUMBER.fullmatch, others))):
        blank.update(MAYBE_MISSING)
    commonest: dict[str, str] = {}
    spelling: dict[str, str | None] = {}
    # "1" is preferred to "1.0", and then the commoner spelling.
    for value in sorted(counts, key=lambda v: (bool(_POINT_ZERO.fullmatch(v)), -counts[v], v)):
        spelling[value] = typed_label(value, preferred)
        if spelling[value] is None and value.casefold() not in blank:
            composed = unicodedata.normalize("NFC", value)
            spelling[value] = commonest.setdefault(label_key(value), composed)
    return spelling
