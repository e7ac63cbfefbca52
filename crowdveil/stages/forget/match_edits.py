"""Tell which records of one reading of the data are edits of those of the reading before.

Only `forget` goes by this, to find the texts that a record had earlier, so it steers no draw. It
leans towards "edit": a wrong one erases a text that has left the data, and a missed one keeps it.
"""

import heapq
import zlib
from collections import ChainMap, Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from crowdveil.store.earlier_texts import Changes
from crowdveil.store.ledger.recognition import wording
from crowdveil.store.rows import StoredRecord

Records = Sequence[StoredRecord]
Edit = tuple[StoredRecord, StoredRecord]
"""A record as it was, and as it is."""

_RUN, _PROBES = 5, 8


def compare(old: Records, new: Records, *, has_ids: bool) -> Changes:
    """An edit keeps its id or, where ids are renumbered or missing, its words or its place."""
    gone, fresh = _without(old, new), _without(new, old)
    before, after = (Counter(record.digest for record in side) for side in (gone, fresh))
    left = [record for record in gone if before[record.digest] > after[record.digest]]
    came = [record for record in fresh if after[record.digest] > before[record.digest]]
    by_id = {record.id: record for record in left}
    edits = [(by_id[record.id], record) for record in came if record.id in by_id]
    ids_have_moved = not has_ids or _is_renumbered(old, new)
    alike = list(_alike(left, came)) if ids_have_moved or len(left) == len(old) else []
    if left and came and ids_have_moved:
        were, are = [was for was, _ in alike], [now for _, now in alike]
        was_at, now_at = _places(old, left), _places(new, came)
        by_place = {was_at[record.handle]: record for record in _without(left, were)}
        rest = ((by_place.get(now_at[record.handle]), record) for record in _without(came, are))
        edits += [(was, now) for was, now in rest if was]
    return Changes(left, came, edits + alike, before.keys() & after.keys())


def _without(records: Records, others: Records) -> list[StoredRecord]:
    taken = {(record.handle, record.digest) for record in others}
    return [record for record in records if (record.handle, record.digest) not in taken]


def _is_renumbered(old: Records, new: Records) -> bool:
    was, now = ({(record.digest, record.id) for record in side} for side in (old, new))
    return bool({digest for digest, _ in was - now} & {digest for digest, _ in now - was})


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


def _places(records: Records, changed: Collection[StoredRecord]) -> dict[str, tuple[str, int]]:
    """For each changed record's handle: the unchanged text above it, and how far above."""
    handles, places, above, distance = {record.handle for record in changed}, {}, "", 0
    for record in records:
        if record.handle in handles:
            places[record.handle] = (above, distance := distance + 1)
        else:
            above, distance = record.digest, 0
    return places
