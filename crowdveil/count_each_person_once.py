"""Make sure that each person counts as one.

A person would be protected less than was promised if the data spelt their name in two ways, or if
the settings left out the column that names them.
"""

import re
import unicodedata
from collections.abc import Iterable

from corpus.columns.guess_person import PersonColumn
from corpus.errors import InputError

_WHOLE = re.compile(r"(-?\d+)(?:\.0+)?")


def plain(person: str) -> str:
    """The one spelling of those that are surely this person's.

    Ana and ana may be two people. But pandas, a spreadsheet or a database may save 17 as 17.0
    or 17.00.
    """
    return found[1] if (found := _WHOLE.fullmatch(person)) else person


def spellings(person: str) -> set[str]:
    """The spellings to look for in a ledger, since format 1 holds each as the data had it."""
    if found := _WHOLE.fullmatch(person):
        return {person, found[1], f"{found[1]}.0", f"{found[1]}.00"}
    return {person}


def folded(person: str) -> str:
    """The name without what an export may change: case, spacing and leading zeros."""
    name = plain(" ".join(unicodedata.normalize("NFKC", person).casefold().split()))
    return name.lstrip("0") or "0" if name.isdigit() else name


def refuse_unclear_persons(persons: Iterable[tuple[str, str | None]]) -> None:
    """Takes each record's place, as a message names it, and its person.

    Two spellings would give one person twice the weight, and taking them for one would give two
    people a single guarantee. Only the owner knows which they are.
    """
    first: dict[str, tuple[str, str]] = {}
    for place, person in persons:
        if person is None:
            continue
        if person.startswith('{"'):
            raise InputError(
                "Nothing was drawn: data.person holds objects, which may differ between the "
                'records of one person. Name a field of them, such as "user.id".'
            )
        earlier, spelling = first.setdefault(folded(person), (place, person))
        if spelling != person:
            raise InputError(
                f"Nothing was drawn: the persons of {earlier} and {place} differ "
                "only in case, spacing or zeros, such as a '.0' that pandas has added. One person "
                "would count twice. Give each person one spelling in data.person, and different "
                "people names that differ by more."
            )


def refuse_unnamed_persons(column: PersonColumn | None, *, can_protect: bool) -> None:
    """`can_protect` says whether the job's rewriter can protect a person's records as one."""
    if column is not None:
        rewriter = "" if can_protect else ' and privacy.rewriter = "synthetic"'
        raise InputError(
            f"Nothing was drawn: column {column.name!r} may say whose each record is, and up to "
            f"{column.most_records:,} records share a value in it. What one person wrote many "
            f'times could be published. Under [data], set person = "{column.name}"{rewriter} to '
            'protect each person as a whole, or person = "" to protect each record alone.'
        )
