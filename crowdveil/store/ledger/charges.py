"""Which releases each record and person was in. Charges are only ever added.

Within its corpus a record is recognised by its id, its person and its text, and by its place if the
ids are from another column or there are none. Two people may both write "thanks": a text is not
held against a record while all who were charged with that text still have it, under the same ids.

From other corpora, only what cannot be chance counts against it: a telling id or text, a text
that was its own under the same id, and its person. A person is no row of one table, and may well be
in several. So a person is followed through the whole ledger, unless their name is a serial number
from a column with another name.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from typing import NamedTuple

from crowdveil.persons import plain, spellings
from crowdveil.store.ledger.corpora import Corpus
from crowdveil.store.ledger.identity import is_serial, is_telling, wording
from crowdveil.store.ledger.part import LedgerPart
from crowdveil.store.ledger.spending import History
from crowdveil.store.rows import dump_guarantee, load_guarantee
from dprewrite import Guarantee
from dprewrite.accounting import for_one_record

_CHUNK = 2000
"""How many subjects are looked up in one query."""
_SAME_PERSONS = "same persons"
"""Charged for a release that a finite budget admitted, which shows that no person had changed."""

_Found = dict[int, Guarantee | None]
"""Releases by their rows."""


@dataclass(slots=True, repr=False)
class Subject:
    """Every name by which one record might have been charged before."""

    text: str
    place: str
    """The data file's name and the record's position in it."""
    id: str | None = None
    person: str | None = None
    twins: Sequence[str] = ()
    """The ids of all the records that now have this text."""


class _Keys(NamedTuple):
    """The keys under which one subject may have been charged."""

    id: str | None
    place: str
    text: str
    wording: str | None
    """Only of a telling text."""
    pair: str
    """Of its text and id together."""
    persons: set[str]
    owners: set[str]

    def of_record(self) -> tuple[str | None, ...]:
        return self.id, self.place, self.text, self.wording, self.pair


class _Releases(NamedTuple):
    """The ledger's releases, and the rows of those that have something in common with some data."""

    guarantees: _Found
    same_corpus: set[int]
    same_ids: set[int]
    same_persons: set[int]


class Charges(LedgerPart):
    def add(
        self,
        release: str,
        subjects: Sequence[Subject],
        guarantee: Guarantee | None,
        corpus: Corpus,
        number: int,
        *,
        within_budget: bool,
    ) -> None:
        """`number` is the corpus's. `within_budget` says that a finite budget admitted this."""
        now = datetime.now(UTC).isoformat(timespec="seconds")
        columns = (corpus.id_column, dump_guarantee(guarantee), corpus.person_column, number)
        query = "INSERT INTO releases VALUES (?, ?, ?, ?, ?, ?)"
        row = self._db.execute(query, (release, now, *columns)).lastrowid
        copies = Counter(subject.text for subject in subjects)
        keys: set[str | None] = {self._hash("copies", *count) for count in copies.items()}
        for subject in subjects:
            own = self._keys(subject, [] if subject.person is None else [plain(subject.person)])
            keys.update(own.of_record(), own.persons, own.owners)
        if within_budget:
            keys.add(self._hash(_SAME_PERSONS))
        rows = ((key, row) for key in sorted(filter(None, keys)))
        self._db.executemany("INSERT INTO charges VALUES (?, ?)", rows)

    def count_texts(self, texts: Iterable[str]) -> int:
        """How many of these texts have been in some release, under whichever id."""
        return len(self._numbers("charges", {self._hash("text", text) for text in texts}))

    def only_under_other_ids(self, text: str, id: str) -> bool:
        """Whether the text has been in a release, but never with this id."""
        keys = self._hash("text", text), self._hash("pair", text, id)
        return self._numbers("charges", keys).keys() == {keys[0]}

    def of_corpus(self, corpus: Corpus, numbers: Collection[int]) -> History:
        """All its releases, and those by its column of persons. No record is looked up."""
        releases = self._releases(corpus, numbers)
        history = {row: releases.guarantees[row] for row in sorted(releases.same_persons)}
        checked = self._numbers("charges", [key := self._hash(_SAME_PERSONS)])[key]
        for row, guarantee in islice(history.items(), 1, None):
            if guarantee and guarantee.unit == "person" and row not in checked:
                return (None,) * len(history)
        return tuple(history.values())

    def histories(
        self,
        subjects: Sequence[Subject],
        corpus: Corpus,
        numbers: Collection[int],
        *,
        texts_elsewhere: bool = True,
    ) -> list[History]:
        """Each subject's history, taking the corpora with these `numbers` for its own."""
        releases = self._releases(corpus, numbers)
        if not releases.guarantees:
            return [()] * len(subjects)
        # A person has one history, which grows as their records are met.
        by_person: dict[str, _Found] = defaultdict(dict)
        histories = []
        for subject, found in self._look_up(subjects, releases, texts_elsewhere):
            history = {} if subject.person is None else by_person[plain(subject.person)]
            for row, is_whole in found.items():
                guarantee = history.setdefault(row, releases.guarantees[row])
                if guarantee and not is_whole:
                    # That release did not cap this person's share, so it covers only each record.
                    history[row] = for_one_record(guarantee)
            histories.append(history)
        return [tuple(history[row] for row in sorted(history)) for history in histories]

    def _look_up(
        self, subjects: Sequence[Subject], releases: _Releases, texts_elsewhere: bool
    ) -> Iterator[tuple[Subject, dict[int, bool]]]:
        """The rows of each subject's releases, and whether each took their person for one."""
        every, own = set(releases.guarantees), releases.same_corpus
        accounted: dict[str, set[int]] = {}
        for start in range(0, len(subjects), _CHUNK):
            chunk = [
                (s, self._keys(s, [] if s.person is None else spellings(s.person)))
                for s in subjects[start : start + _CHUNK]
            ]
            charged = self._numbers(
                "charges",
                (key for _, k in chunk for key in (*k.of_record(), *k.persons, *k.owners)),
            )
            # Only a text that was charged under another id needs an excuse, and few were.
            accounted |= self._accounted_for(
                s for s, k in chunk if s.text not in accounted and charged[k.text] - charged[k.id]
            )
            for subject, keys in chunk:
                by_text = charged[keys.text] | charged[keys.wording]
                by_text -= accounted.get(subject.text, set()) & releases.same_ids
                as_record = own & (by_text | (charged[keys.place] - releases.same_ids))
                as_record |= charged[keys.id] & (every if is_telling(subject.id or "") else own)
                if texts_elsewhere and keys.wording:
                    as_record |= by_text
                elif texts_elsewhere and subject.id and (paired := charged[keys.pair] - own):
                    alone = self._hash("copies", subject.text, 1)
                    as_record |= paired & self._numbers("charges", [alone])[alone]
                if subject.person is None:
                    yield subject, dict.fromkeys(as_record, True)
                    continue
                among = releases.same_persons if is_serial(plain(subject.person)) else every
                as_person = Counter(row for key in keys.persons for row in charged[key] & among)
                as_another = as_record.difference(*(charged[key] for key in keys.owners))
                rows = as_record | as_person.keys()
                yield subject, {r: r not in as_another and as_person[r] <= 1 for r in rows}

    def _releases(self, corpus: Corpus, numbers: Collection[int]) -> _Releases:
        releases = _Releases({}, set(), set(), set())
        query = "SELECT rowid, guarantee, corpus, id_column, person_column FROM releases"
        for row, guarantee, number, ids, persons in self._db.execute(query):
            releases.guarantees[row] = load_guarantee(guarantee)
            if number in numbers:
                releases.same_corpus.add(row)
            if number in numbers and ids and ids == corpus.id_column:
                releases.same_ids.add(row)
            if number in numbers or (persons and persons == corpus.person_column):
                releases.same_persons.add(row)
        return releases

    def _keys(self, subject: Subject, persons: Collection[str]) -> _Keys:
        """An owner's key says whose a record was, which shows a merged or renamed person."""
        text, id = subject.text, subject.id
        owned = (("text", text), ("id", id or text))
        return _Keys(
            None if id is None else self._hash("id", id),
            self._hash("place", subject.place),
            self._hash("text", text),
            self._hash("wording", wording(text)) if is_telling(text) else None,
            self._hash("pair", text, id),
            {self._hash("person", person) for person in persons},
            {self._hash("owner", person, *name) for person in persons for name in owned},
        )

    def _accounted_for(self, subjects: Iterable[Subject]) -> dict[str, set[int]]:
        """For each text, the releases in which every record with it is still here, with its id."""
        twins = {subject.text: subject.twins for subject in subjects}
        pairs = {text: [self._hash("pair", text, id) for id in ids] for text, ids in twins.items()}
        charged = self._numbers("charges", (key for keys in pairs.values() for key in keys))
        copies = {
            (text, row): self._hash("copies", text, count)
            for text, keys in pairs.items()
            for row, count in Counter(row for key in keys for row in charged[key]).items()
        }
        counted = self._numbers("charges", copies.values())
        accounted: dict[str, set[int]] = {text: set() for text in twins}
        for (text, row), key in copies.items():
            if row in counted[key]:
                accounted[text].add(row)
        return accounted
