"""Group records into the units that a guarantee protects: each record, or each person."""

from collections import defaultdict
from collections.abc import Sequence

from corpus.errors import InputError
from dprewrite.guarantees import Unit


def group_units(texts: Sequence[str], persons: Sequence[str] | None, unit: Unit) -> list[list[str]]:
    """Each unit's texts, sorted, so that the order of the records leaves no trace."""
    if isinstance(texts, str):
        raise TypeError("Expected several texts, and got one string. Put it in a list.")
    if (persons is not None) != (unit == "person"):
        raise InputError('Give both `persons` and unit="person", or neither.')
    if persons is None:
        return [[text] for text in texts]
    if len(persons) != len(texts):
        raise InputError(f"There are {len(texts)} texts but {len(persons)} persons.")
    by_person: dict[str, list[str]] = defaultdict(list)
    for number, (person, text) in enumerate(zip(persons, texts, strict=True), start=1):
        # Each NaN is a key of its own, so a person without a name would escape the cap.
        if person is None or person != person or not str(person).strip():
            raise InputError(f"Record {number} has no person. Give every record one.")
        by_person[str(person)].append(text)
    return [sorted(own) for own in by_person.values()]
