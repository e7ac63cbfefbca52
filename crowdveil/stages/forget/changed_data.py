"""What the data says of the records that `forget` is given, if it has changed since it was read."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from crowdveil.count_each_person_once import plain
from crowdveil.stages.forget.match_edits import compare
from crowdveil.stages.forget.skip_in_later_runs import person_of
from crowdveil.store.database import Store
from crowdveil.store.row_types import StoredRecord

TWO_MEANINGS = (
    "Nothing was erased: the ids in the data have changed since the job last read it, so an id "
    "that you gave could mean either of two records. The job has read the data again. Give the "
    "ids that the data has today."
)


class News(NamedTuple):
    needs_reading: bool
    """Whether one of the records is new, or has been edited."""
    is_ambiguous: bool


def news_of(
    store: Store, unread: Sequence[StoredRecord], ids: Collection[str], persons: Collection[str]
) -> News:
    """The id of a record that has just been deleted still means it, even if another has the id.

    If that other's text is new too, the id could mean either.
    """
    stored, named = store.records.all(), set(ids)
    changes = compare(stored, unread, has_ids=store.id_column is not None)
    was, now = ({r.id: r.digest for r in side if r.id in named} for side in (stored, unread))
    edits = {(old.id, new.id) for old, new in changes.edits}
    changed = {id for id in was if now.get(id) != was[id]}
    displaced = {id for id in changed if (id, id) not in edits}
    edited = {old for old, _ in edits}
    deleted = {record.id for record in changes.left} - {record.id for record in changes.came}
    newcomers = set(map(person_of, unread)) - set(map(person_of, stored))
    needs_reading = bool(
        now.keys() - was.keys()
        or changed & edited
        or (displaced - deleted) & now.keys()
        or newcomers.intersection(map(plain, persons))
    )
    return News(needs_reading, needs_reading and bool(displaced))
