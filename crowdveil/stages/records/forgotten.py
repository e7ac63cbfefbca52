"""The marks that `forget` leaves in the ledger, and the records that they keep out of later runs.

Whether a record is kept out must not depend on the other records, or one record could move a
release by more than its own share. So a record is judged by its own id, person and text. Only
records that are alike in all three are counted together, and no release can tell those apart.
"""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from corpus import Record
from crowdveil.persons import plain, spellings
from crowdveil.store import StoredRecord
from crowdveil.store.ledger import Mark

logger = logging.getLogger(__name__)

TELLING_TEXT = 20
"""With fewer letters and digits, as in "thanks", a text does not show whose record it is."""

Find = Callable[..., list[Mark]]


def make_marks(
    gone: Sequence[StoredRecord], staying: Sequence[StoredRecord], id_column: str | None
) -> Iterator[Mark]:
    """The marks on the texts of these records, for when ids or persons have been renamed."""
    texts = {record.text for record in gone}
    twins = [record for record in staying if record.text in texts]
    others = Counter(record.text for record in twins)
    others_of_person = Counter((record.text, person_of(record)) for record in twins)
    for record in gone:
        text, person = record.text, person_of(record)
        yield Mark(("text", text), record.position, others[text])
        if id_column:
            yield Mark(("had id", text, id_column))
        if person:
            yield Mark(("had person", text))
            yield Mark(("own text", text, person), record.position, others_of_person[text, person])
    for twin in twins:
        if _is_telling(twin.text) and (name := _spared(twin, id_column)):
            yield Mark(name if id_column else (*name[:-1], person_of(twin)))


def unmarked(records: Sequence[Record], id_column: str | None, find: Find) -> list[bool]:
    """For each record, whether it may be read."""
    find = under_any_spelling(find)
    keep = [not (find("id", id_column, r.id) or find("person", r.person)) for r in records]
    alike: dict[tuple[str | None, ...], list[int]] = defaultdict(list)
    marks: dict[tuple[str | None, ...], list[Mark]] = {}
    doubtful = 0
    for row, record in enumerate(records):
        if not keep[row] or not (on_text := find("text", record.text)):
            continue
        if not id_column and not record.person:
            alike[record.text, None].append(row)
            marks[record.text, None] = on_text
        elif not id_column and (own := find("own text", record.text, record.person)):
            alike[record.text, person_of(record)].append(row)
            marks[record.text, person_of(record)] = own
        elif not find(*_spared(record, id_column)):
            keep[row] = not _is_renamed(record, id_column, on_text, find)
            doubtful += keep[row] and not any(mark.others for mark in on_text)
    for name, rows in alike.items():
        for row in _surplus(rows, marks[name]):
            keep[row] = False
    if not all(keep):
        logger.warning(
            "Skipping %d forgotten records that are still in the data.", keep.count(False)
        )
    if doubtful:
        logger.warning(
            "%d records have the short text of a forgotten record, under another id or person, "
            "and are kept. If that record was renamed, forget it again.",
            doubtful,
        )
    return keep


def under_any_spelling(find: Find) -> Find:
    """As `find`, but a mark that names a person is found however their number was spelt."""

    def found(*name: str | None) -> list[Mark]:
        if name and name[0] in ("person", "own text", "spared person") and name[-1]:
            return [mark for one in sorted(spellings(name[-1])) for mark in find(*name[:-1], one)]
        return find(*name)

    return found


def person_of(record: Record | StoredRecord) -> str | None:
    return record.person and plain(record.person)


def _spared(record: Record | StoredRecord, id_column: str | None) -> tuple[str | None, ...]:
    """The mark of a record that shared a forgotten text, and was not forgotten itself."""
    if id_column:
        return ("spared id", record.text, id_column, record.id)
    return ("spared person", record.text, record.person) if record.person else ()


def _is_renamed(record: Record, id_column: str | None, on_text: list[Mark], find: Find) -> bool:
    """Whether a record with a forgotten text, and no forgotten name, is the forgotten record."""
    text = record.text
    if find("had id", text, id_column) or (record.person and find("had person", text)):
        return _is_telling(text)
    # It was known by another column, or by none, so only a text that was its own can tell.
    return not all(mark.others for mark in on_text)


def _surplus(rows: list[int], marks: list[Mark]) -> list[int]:
    """Of records that are all alike, those beyond the number that stayed: one for each mark."""
    left, dropped = set(rows), []
    for mark in marks[: max(len(rows) - min(mark.others for mark in marks), 0)]:
        row = mark.position - 1
        if row not in left:
            row = min(left, key=lambda other: (abs(other + 1 - mark.position), other))
        left.remove(row)
        dropped.append(row)
    return dropped


def _is_telling(text: str) -> bool:
    return sum(map(str.isalnum, text)) >= TELLING_TEXT
