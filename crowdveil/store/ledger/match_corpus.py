"""Which of a ledger's corpora some data belongs to.

Nearly every table has a record 1, so an id or a position means something only within its corpus.
Data belongs to a corpus that it shares a name with: the same job, or the same file. Under any other
name it is recognised by its records, in any order or format, in part, merged with others or edited.

A wrong "unrelated" could give records a fresh budget, and a wrong "same" only refuses a release, so
the tests lean towards "same". Records that pass none of them are still followed one by one if their
text or id is telling; see `spent_by_record`.

The answer decides which forgotten ids are left out of a draw, so one record must not be able to
turn it silently. It therefore has three values. The data is cut into two halves, in such a way that
all of one person's records fall in the same half. A corpus is *sure* if both halves match it
clearly, and *possible* if the whole or either half matches it at all. Adding or removing a person
leaves one half as it was, and replacing a text can at worst add a record to the other, which the
gap between the two shares absorbs. So what is sure for some data is possible for all its
neighbours. Whoever needs the answer then either stops where the two differ, or takes the safe one.
"""

import hashlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence, Set
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from corpus.progress import tracked
from corpus.records import Record
from crowdveil.count_each_person_once import plain
from crowdveil.store.ledger.base import LedgerPart
from crowdveil.store.ledger.text_fingerprints import (
    is_long_number,
    is_telling,
    passage,
    sketch,
    wording,
)
from crowdveil.store.row_types import StoredRecord

EVERY_CORPUS = 0
"""The corpus of what was entered before format 3. That may be of any data, so it holds for all."""
BY_CHANCE = 2
"""Up to this many shared texts are put down to chance, however few the records are."""
POSSIBLE_SHARE, SURE_SHARE = 1 / 5, 1 / 3
"""How many texts must be shared, as a share of those of the smaller side."""
EDITED_SHARE = 2 / 5
"""The same for passages. By chance, texts from one template share at most 1/e of those."""

Row = Record | StoredRecord


@dataclass(frozen=True, repr=False)
class Corpus:
    """What the ledger is told about a job's data."""

    records: Sequence[Row] = ()
    names: Sequence[str] = ()
    """Data that has had one of these names before is the same corpus, whatever it holds."""
    id_column: str | None = None
    person_column: str | None = None
    """The kind of person that the column names, from `kind_of_person`."""
    other_texts: Callable[[], Iterable[str]] = tuple
    """Gives the cells of the table's other columns, one of which an earlier job may have read."""


class Matches(NamedTuple):
    """The numbers of the corpora that some data belongs to."""

    sure: frozenset[int]
    possible: frozenset[int]
    """This includes the sure ones."""


class _Traces(NamedTuple):
    """The hashes of a record by which the ledger recognises its corpus later."""

    text: str
    telling_text_and_id: str | None
    sketch_and_id: str | None
    sketch: int | str
    """Not kept. Records with one sketch count once, so that a common phrase shows nothing."""


class Corpora(LedgerPart):
    def match(self, corpus: Corpus) -> Matches:
        named = frozenset({EVERY_CORPUS}).union(
            *self._numbers("traces", self._names(corpus)).values()
        )
        sizes = dict(self._db.execute("SELECT id, texts FROM corpora"))
        if sizes.keys() <= named:
            return Matches(named, named)
        whole = self._all_traces(corpus.records)
        holders = self._numbers("traces", (key for traces in whole for key in traces[:3]))

        def matched(part: Sequence[_Traces], share: float, by_chance: int = BY_CHANCE) -> set[int]:
            texts = {traces.text for traces in part}
            sketches = {(c, t.sketch) for t in part for c in holders[t.sketch_and_id]}
            shared = Counter(c for text in texts for c in holders[text])
            shared |= Counter(c for c, _ in sketches)
            by_one = {c for t in part for c in holders[t.telling_text_and_id]}
            return by_one | _with_share(shared, share, len(texts), sizes, by_chance)

        first, second = _halves(corpus, whole)
        sure = named | (matched(first, SURE_SHARE) & matched(second, SURE_SHARE))
        # One or two texts are too few to judge, unless they are all that the data has.
        by_chance = min(BY_CHANCE, len({traces.text for traces in whole}) - 1)
        possible = matched(whole, POSSIBLE_SHARE, by_chance)
        possible |= matched(first, POSSIBLE_SHARE) | matched(second, POSSIBLE_SHARE)
        beside = {self._hash("wording", wording(text)) for text in corpus.other_texts()}
        shared = Counter(chain(*self._numbers("traces", beside).values()))
        possible |= _with_share(shared, POSSIBLE_SHARE, len(whole), sizes)
        return Matches(sure, self._with_kin(sure | possible))

    def numbers(self) -> set[int]:
        return set(self._column("SELECT id FROM corpora"))

    def edited(self, corpus: Corpus) -> set[int]:
        """The corpora whose records are here with new texts and new ids both.

        Their passages show that of the data as a whole, but not which record is which.
        """
        sizes = dict(self._db.execute("SELECT id, texts FROM corpora"))
        if not sizes:
            return set()
        passages = self._passages(corpus)
        by_passage = self._numbers("traces", passages)
        known = {key: row for key, row in passages.items() if key in by_passage}
        met = dict(zip(known, self._all_traces(known.values()), strict=True))
        holders = self._numbers("traces", (key for traces in met.values() for key in traces[:3]))
        shared = Counter(
            number
            for key, traces in met.items()
            for number in by_passage[key] - holders[traces.text]
            if not (corpus.id_column and number in holders[traces.sketch_and_id])
        )
        return set(self._with_kin(_with_share(shared, EDITED_SHARE, len(corpus.records), sizes)))

    def enter(self, corpus: Corpus, matches: Matches) -> int:
        """Keep this data's traces, and give its number. The corpora that it joins become one."""
        known = sorted(matches.sure - {EVERY_CORPUS})
        if not known:
            known = self._column("INSERT INTO corpora (texts) VALUES (0) RETURNING id")
        number, *others = known
        for other in others:
            query = "UPDATE OR REPLACE traces SET subject = ? WHERE subject = ?"
            self._db.execute(query, (_kin_of(number), _kin_of(other)))
            for table in ("releases", "traces", "forgotten", "stayed"):
                query = f"UPDATE OR REPLACE {table} SET corpus = ? WHERE corpus = ?"
                self._db.execute(query, (number, other))
            self._db.execute("DELETE FROM corpora WHERE id = ?", (other,))
        every = self._all_traces(corpus.records)
        copies = Counter(traces.text for traces in every)
        keys = {*self._names(corpus), *copies, *(traces.sketch_and_id for traces in every)}
        keys.update(self._passages(corpus))
        # A formula that many records repeat could have the same id in another corpus by chance.
        keys |= {traces.telling_text_and_id for traces in every if copies[traces.text] == 1}
        rows = [(key, number) for key in sorted(filter(None, keys))]
        # What made a corpus possible may be out of sight later, as the other columns are.
        rows += ((_kin_of(number), other) for other in matches.possible - matches.sure)
        query = "INSERT OR IGNORE INTO traces VALUES (?, ?)"
        self._db.executemany(query, tracked(rows, "Saving the fingerprints", ""))
        query = "UPDATE corpora SET texts = max(texts, ?) WHERE id = ?"
        self._db.execute(query, (len(copies), number))
        return number

    def _names(self, corpus: Corpus) -> list[str]:
        return [self._hash("name", name) for name in corpus.names]

    def _with_kin(self, numbers: Set[int]) -> frozenset[int]:
        """These corpora, and those that were a possible match when one of them was entered."""
        return frozenset(numbers).union(*self._numbers("traces", map(_kin_of, numbers)).values())

    def _passages(self, corpus: Corpus) -> dict[str, Row]:
        """Each record by the hash of its five-word passage, unless another record shares that."""
        records = tracked(corpus.records, "Fingerprinting their passages", "records")
        found = [(passage(record.text, 5), record) for record in records]
        copies = Counter(run for run, _ in found)
        return {
            self._hash("passage", run.decode()): record
            for run, record in found
            if copies[run] == 1 and run.count(b" ") == 4
        }

    def _all_traces(self, records: Collection[Row]) -> list[_Traces]:
        return list(map(self._traces, tracked(records, "Fingerprinting the records", "records")))

    def _traces(self, record: Row) -> _Traces:
        text = wording(record.text)
        # Many long ids in common show the corpus even when another column holds the texts.
        summary = record.id if is_long_number(record.id) else sketch(record.text)
        return _Traces(
            self._hash("wording", text),
            self._hash("wording", text, record.id) if is_telling(text) else None,
            self._hash("sketch", summary, record.id),
            summary,
        )


def _kin_of(number: int) -> str:
    """The key under which `traces` lists the possible matches of a corpus."""
    return f"kin of {number}"


def _with_share(
    shared: Counter[int], share: float, size: int, sizes: dict[int, int], by_chance: int = BY_CHANCE
) -> set[int]:
    """The corpora that have more than this share of the smaller side in common with the data."""
    return {c for c, n in shared.items() if n > max(by_chance, share * min(size, sizes[c]))}


def _halves(corpus: Corpus, whole: Sequence[_Traces]) -> tuple[list[_Traces], list[_Traces]]:
    """Split the records by a hash of their person, or else of their id or text.

    Without an id column the ids are positions, which one record can shift, so they are left out.
    """
    halves: tuple[list[_Traces], list[_Traces]] = ([], [])
    for record, traces in zip(corpus.records, whole, strict=True):
        own = record.id if corpus.id_column else record.text
        unit = plain(record.person) if record.person else own
        half = halves[hashlib.sha256(unit.encode(errors="replace")).digest()[0] % 2]
        half.append(traces if corpus.id_column else _Traces(traces.text, None, None, 0))
    return halves
