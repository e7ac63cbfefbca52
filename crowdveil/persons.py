"""One person under two spellings is protected as two, and so half as well."""

import logging
import re
import unicodedata
from collections.abc import Iterable

from corpus import InputError, Records

logger = logging.getLogger(__name__)

_WHOLE = re.compile(r"(-?\d+)\.0+")


def warn_of_lookalikes(records: Records) -> None:
    first: dict[str, tuple[str, int]] = {}
    pairs = {}
    for row, record in enumerate(records):
        if record.person is not None:
            spelling, earlier = first.setdefault(_folded(record.person), (record.person, row))
            if spelling != record.person:
                pairs[record.person] = (earlier, row)
    if pairs:
        logger.warning(
            "%d spellings in data.person differ from another only in case, spacing or zeros, such "
            "as those of %s and %s. Each counts as a separate person, which weakens that person's "
            "guarantee. Give each person one spelling before any text is drawn.",
            len(pairs),
            *map(records.where, min(pairs.values())),
        )


def refuse_split_numbers(persons: Iterable[str]) -> None:
    """Ana and ana may be two people, but 17 and 17.0 are surely one."""
    spellings = set(persons)
    if split := len(spellings) - len(set(map(_without_point, spellings))):
        raise InputError(
            f"Nothing was drawn: data.person spells {split:,} of its numbers in two ways, such as "
            "with and without .0. One empty cell makes pandas save a column with .0. Save "
            "it as whole numbers in every file, and run again."
        )


def _folded(person: str) -> str:
    name = _without_point(" ".join(unicodedata.normalize("NFKC", person).casefold().split()))
    return name.lstrip("0") if name.isdigit() else name


def _without_point(person: str) -> str:
    return found[1] if (found := _WHOLE.fullmatch(person)) else person
