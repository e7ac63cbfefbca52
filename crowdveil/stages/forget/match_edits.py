"""Tell which records of one reading of the data are edits of those of the reading before.

Only `forget` goes by this, to find the texts that a record had earlier. A missed edit keeps such a
text. A wrong one erases another record's that has left the data, and keeps it out if it returns.
"""

import heapq
import zlib
from collections import ChainMap, Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence

from crowdveil.store.earlier_texts import Changes
from crowdveil.store.ledger.text_fingerprints import wording
from crowdveil.store.row_types import StoredRecord

Records = Sequence[StoredRecord]
Edit = tuple[StoredRecord, StoredRecord]
"""A record as it was, and as it is."""
Places = Mapping[str, Hashable]
"""By handle."""

_RUN, _PROBES = 5, 8


def compare(old: Records, new: Records, *, has_ids: bool) -> Changes:
    """An edit keeps its id or, where ids are renumbered or missing, its words or its place."""
    gone, fresh = _without(old, new), _without(new, old)
    before, after = (Counter(record.digest for record in side) for side in (gone, fresh))
    left = [record for record in gone if before[record.digest] > after[record.digest]]
    came = [record for record in fresh if after[record.digest] > before[record.digest]]
    ids_have_moved = not has_ids or _is_renumbered(old, new)
    edits = list(_alike(left, came)) if ids_have_moved or len(left) == len(old) else []
    if not ids_have_moved:
        edits += _paired(left, came, _ids(left), _ids(came))
    elif left and came and 2 * len(left) <= len(old):  # in other data, a place says nothing
        were, are = [was for was, _ in edits], [now for _, now in edits]
        rest = _without(left, were), _without(came, are)
        edits += _paired(*rest, _places(old, left), _places(new, came))
        edits += _paired(*rest, _ids(left), _ids(came))
    return Changes(left, came, edits, before.keys() & after.keys())


def _paired(left: Records, came: Records, was_at: Places, now_at: Places) -> list[Edit]:
    earlier = {was_at[record.handle]: record for record in left}
    return [(was, now) for now in came if (was := earlier.get(now_at[now.handle]))]


def _ids(records: Records) -> Places:
    return {record.handle: record.id for record in records}


def _without(records: Records, others: Records) -> list[StoredRecord]:
    taken = {(record.handle, record.digest) for record in others}
    return [record for record in records if (record.handle, record.digest) not in taken]


def _is_renumbered(old: Records, new: Records) -> bool:
    """It is no sign that one "thanks" has left, and another has come under a new id."""
    was, now = ({(record.digest, record.id) for record in side} for side in (old, new))
    moved = {digest for digest, _ in was - now} & {digest for digest, _ in now - was}
    lasting_ids = {id for _, id in was} & {id for _, id in now}
    has_passed_on = any(digest in moved and id in lasting_ids for digest, id in was ^ now)
    return has_passed_on or len(moved) > len(was & now)


def _alike(left: Records, came: Records) -> Iterator[Edit]:
    """The pairs in which half of the shorter text is in the other too."""
    holders: dict[int, dict[str, StoredRecord]] = defaultdict(dict)
    for record in left:
        for probe in _probes(record.text):
            holders[probe][record.digest] = record
    for record in came if holders else ():
        # What several texts have, such as a signature, points to none of them.
        found = [holders[probe] for probe in _probes(record.text) if len(holders[probe]) == 1]
        for earlier in ChainMap(*found).values():
            was, now = _runs(earlier.text), _runs(record.text)
            if 2 * len(was & now) >= min(len(was), len(now)):
                yield earlier, record


def _runs(text: str) -> set[int]:
    """Hashes of its runs of letters, which unlike words serve for every script."""
    letters = wording(text)
    runs = (letters[start : start + _RUN] for start in range(len(letters) - _RUN + 1))
    return {zlib.crc32(run.encode(errors="replace")) for run in runs}


def _probes(text: str) -> list[int]:
    """A few of its runs, chosen so that texts which are much alike share some."""
    return heapq.nsmallest(_PROBES, _runs(text))


def _places(records: Records, changed: Collection[StoredRecord]) -> Places:
    """For each changed record's handle: the unchanged text above it, and how far above."""
    handles, places, above, distance = {record.handle for record in changed}, {}, "", 0
    for record in records:
        if record.handle in handles:
            places[record.handle] = (above, distance := distance + 1)
        else:
            above, distance = record.digest, 0
    return places
