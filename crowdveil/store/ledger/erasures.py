"""What `forget` leaves in the ledger. `stages.forget.skip_in_later_runs` writes and reads it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from crowdveil.count_each_person_once import folded, spellings
from crowdveil.store.ledger.base import LedgerPart
from crowdveil.store.ledger.text_fingerprints import is_serial

Name = tuple[str | None, ...]
"""Such as ("id", column, id), ("person", name) or ("text", text)."""


class Erasure(NamedTuple):
    """The note that something with this name was forgotten.

    If the name is a text, it stands for one record near `position`, and `others` is the number of
    records with that text that stayed.
    """

    name: Name
    position: int = 0
    others: int = 0
    serial: int = 0
    """Which of the ledger's calls of `forget` it came from. They count from 2; see `UNDATED`."""


UNDATED = 1
"""The serial of every erasure from before format 3, which did not note the records that stayed."""

Find = Callable[..., list[Erasure]]
"""From a name, such as ("person", "ana"), to its erasures."""


def is_forgotten(find: Find, person: str) -> bool:
    """Whether the person was forgotten under this name, or one that an export turned into it."""
    spelt = any(find("person", name) for name in spellings(person))
    return spelt or bool(find("folded person", folded(person)))


def has_namesake(find: Find, person: str, kind: str | None) -> bool:
    """Whether someone was forgotten who may be this person, in whichever corpus."""
    name = folded(person)
    return is_forgotten(find, person) and bool(not is_serial(name) or find("person in", kind, name))


class Erasures(LedgerPart):
    def add(self, erasures: Iterable[Erasure], stayed: Iterable[Name], corpus: int) -> None:
        """`stayed` are the names of the corpus's other records."""
        serial = self._value("SELECT coalesce(max(serial), ?) + 1 FROM forgotten", UNDATED)
        self._db.executemany(
            "REPLACE INTO forgotten VALUES (?, ?, ?, ?, ?)",
            ((self._hash(*e.name), corpus, e.position, e.others, serial) for e in erasures),
        )
        keys = sorted({self._hash(*name) for name in stayed})
        rows = ((key, corpus, serial) for key in keys)
        self._db.executemany("REPLACE INTO stayed VALUES (?, ?, ?)", rows)

    def finder(self, corpora: Collection[int] | None = None) -> Find:
        """A function that looks up the erasures of these corpora, or by default of all."""
        found = defaultdict(list)
        query = "SELECT subject, corpus, position, others, serial FROM forgotten ORDER BY position"
        for key, corpus, *values in self._db.execute(query):
            if corpora is None or corpus in corpora:
                found[key].append(values)
        return lambda *name: [
            Erasure(name, *v) for v in (found.get(self._hash(*name), ()) if found else ())
        ]

    def last_stayed(self, corpora: Collection[int], *name: str | None) -> int:
        """The serial of the last `forget` that left a record with this name in place, or 0."""
        query = "SELECT corpus, serial FROM stayed WHERE subject = ?"
        rows = self._db.execute(query, (self._hash(*name),))
        return max((serial for corpus, serial in rows if corpus in corpora), default=0)

    def all(self) -> set[tuple[str, int, int]]:
        return set(map(tuple, self._db.execute("SELECT subject, position, serial FROM forgotten")))
