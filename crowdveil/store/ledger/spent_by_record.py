"""Which releases each record and person was in. Charges are only ever added.

Within its corpus a record is recognised by its id, its person and its wording, and by its position
if the ids are from another column or there are none. Two people may both write "thanks": a wording
is not held against a record while all who were charged with it still have it, under the same ids.

From other corpora, only what cannot be chance counts against it: a telling id or text, a text
that was its own under the same id, and its person. A person is no row of one table, and may well be
in several. So a person is followed through the whole ledger, unless their name is a serial number
from a column for another kind of person. Serial numbers, of persons or of records, are followed
even then if they have the same gaps as those of the earlier release.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain, islice
from typing import NamedTuple

from corpus.progress import tracked
from crowdveil.count_each_person_once import folded, plain, spellings
from crowdveil.store.ledger.base import LedgerPart
from crowdveil.store.ledger.budget_check import History
from crowdveil.store.ledger.match_corpus import EVERY_CORPUS, Corpus
from crowdveil.store.ledger.text_fingerprints import is_serial, is_telling, wording
from crowdveil.store.row_types import dump_guarantee, load_guarantee
from dprewrite import Guarantee
from dprewrite.guarantees import for_one_record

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
    """The ids of all the records that have this wording."""


class _Keys(NamedTuple):
    """The keys under which one subject is charged."""

    id: str | None
    pair: str
    """The key of its wording and id together."""
    folded_person: str | None
    texts: dict[str, str]
    places: list[str]
    persons: set[str]
    owners: set[str]

    def all(self) -> tuple[str | None, ...]:
        return *self[:3], *self.texts.values(), *self.places, *self.persons, *self.owners


class _Releases(NamedTuple):
    """The ledger's releases, and the rows of those that have something in common with some data."""

    guarantees: _Found
    same_corpus: set[int]
    same_ids: set[int]
    same_persons: set[int]
    same_id_gaps: set[int]
    edited: set[int]
    """Any of the records may have been in these."""
    has_old: bool
    """Whether any is from before format 3."""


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
        """Enter a release of the corpus `number`. `within_budget`: a finite budget admitted it."""
        now = datetime.now(UTC).isoformat(timespec="seconds")
        columns = (corpus.id_column, dump_guarantee(guarantee), corpus.person_column, number)
        query = "INSERT INTO releases VALUES (?, ?, ?, ?, ?, ?)"
        row = self._db.execute(query, (release, now, *columns)).lastrowid
        copies = Counter(wording(subject.text) for subject in subjects)
        keys: set[str | None] = {self._hash("copies", *count) for count in copies.items()}
        for subject in tracked(subjects, "Charging the ledger", "records"):
            keys.update(self._keys(subject).all())
        if within_budget:
            keys.add(self._hash(_SAME_PERSONS))
        rows = ((key, row) for key in tracked(sorted(filter(None, keys)), "Saving the charges", ""))
        self._db.executemany("INSERT INTO charges VALUES (?, ?)", rows)

    def count_texts(self, texts: Iterable[str]) -> int:
        """How many of these texts have been in some release, under whichever id."""
        keys = [[self._hash("text", form) for form in _forms(text)] for text in texts]
        charged = self._numbers("charges", chain(*keys))
        return sum(any(key in charged for key in forms) for forms in keys)

    def only_under_other_ids(self, text: str, id: str) -> bool:
        """Whether the text has been in a release, but never with this id."""
        pairs = (self._hash("pair", form, id) for form in _forms(text))
        return bool(self.count_texts([text])) and not self._numbers("charges", pairs)

    def of_corpus(self, corpus: Corpus, numbers: Collection[int]) -> History:
        """All the releases of the corpus, and of others with the same kind of person."""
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
        edited: Collection[int] = (),
        *,
        texts_elsewhere: bool = True,
    ) -> list[History]:
        """Each subject's history, taking the corpora with these `numbers` for its own."""
        releases = self._releases(corpus, numbers, edited)
        if not releases.guarantees:
            return [()] * len(subjects)
        # A person has one history, which grows as their records are met.
        by_person: dict[str, _Found] = defaultdict(dict)
        histories = []
        each = self._look_up(subjects, releases, texts_elsewhere)
        for subject, found in tracked(each, "Looking up past charges", "records", len(subjects)):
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
        """The rows of each subject's releases, and whether each counted their person as one."""
        every, own = set(releases.guarantees), releases.same_corpus
        accounted: dict[str, set[int]] = {}
        for start in range(0, len(subjects), _CHUNK):
            chunk = [(s, self._keys(s, releases.has_old)) for s in subjects[start : start + _CHUNK]]
            charged = self._numbers("charges", chain(*(keys.all() for _, keys in chunk)))
            # Only a text that was charged under another id has to be checked, and few were.
            accounted |= self._accounted_for(
                {
                    form: s.twins
                    for s, k in chunk
                    for form, key in k.texts.items()
                    if form not in accounted and charged[key] - charged[k.id]
                }
            )
            for subject, keys in chunk:
                by_text = {
                    row
                    for form, key in keys.texts.items()
                    for row in charged[key] - (accounted.get(form, set()) & releases.same_ids)
                }
                by_place = {row for key in keys.places for row in charged[key]} - releases.same_ids
                as_record = releases.edited | (own & (by_text | by_place))
                as_record |= charged[keys.id] & (
                    every if is_telling(subject.id or "") else own | releases.same_id_gaps
                )
                if texts_elsewhere and is_telling(subject.text):
                    as_record |= by_text
                elif texts_elsewhere and subject.id and (paired := charged[keys.pair] - own):
                    alone = self._hash("copies", wording(subject.text), 1)
                    as_record |= paired & self._numbers("charges", [alone])[alone]
                if subject.person is None:
                    yield subject, dict.fromkeys(as_record, True)
                    continue
                among = releases.same_persons if is_serial(folded(subject.person)) else every
                as_person = Counter(row for key in keys.persons for row in charged[key] & among)
                as_another = as_record.difference(*(charged[key] for key in keys.owners))
                rows = as_record | as_person.keys() | (charged[keys.folded_person] & among)
                yield subject, {r: r not in as_another and as_person[r] <= 1 for r in rows}

    def _releases(
        self, corpus: Corpus, numbers: Collection[int], edited: Collection[int] = ()
    ) -> _Releases:
        query = "SELECT rowid, guarantee, corpus, id_column, person_column FROM releases"
        rows = self._db.execute(query).fetchall()
        persons = (folded(record.person) for record in corpus.records if record.person)
        ids = (record.id for record in corpus.records if corpus.id_column)
        releases = _Releases(
            guarantees={row: load_guarantee(guarantee) for row, guarantee, *_ in rows},
            same_corpus=set(),
            same_ids=set(),
            same_persons=self._with_same_gaps("folded person", persons),
            same_id_gaps=self._with_same_gaps("id", ids),
            edited={row for row, _, number, *_ in rows if number in edited},
            has_old=any(number == EVERY_CORPUS for _, _, number, *_ in rows),
        )
        for row, _, number, id_column, kind in rows:
            if number in numbers:
                releases.same_corpus.add(row)
            if number in numbers and id_column and id_column == corpus.id_column:
                releases.same_ids.add(row)
            if number in (*numbers, EVERY_CORPUS) or (kind and kind == corpus.person_column):
                releases.same_persons.add(row)
        return releases

    def _with_same_gaps(self, kind: str, names: Iterable[str]) -> set[int]:
        """The releases that had these serial numbers far more often than the ones after them."""
        every = {int(name) for name in names if is_serial(name)}
        numbers = sorted(every)[:_CHUNK]
        step = math.gcd(*(number - numbers[0] for number in numbers))
        gaps = {number + step for number in numbers} - every

        def count(group: Iterable[int]) -> Counter[int]:
            keys = (self._hash(kind, str(number)) for number in group)
            return Counter(chain(*self._numbers("charges", keys).values()))

        by_chance = count(gaps)
        return {
            row
            for row, hits in count(numbers).items()
            if hits * len(gaps) > 3 * (by_chance[row] + 2) * len(numbers)
        }

    def _keys(self, subject: Subject, with_old: bool = False) -> _Keys:
        """An owner's key says whose a record was, which shows a merged or renamed person.

        `with_old` adds the keys of earlier formats: the exact text, the file's name with the
        position, and each spelling of a person's number.
        """
        text, id, person = wording(subject.text), subject.id, subject.person
        texts, places = {text}, [("position", subject.place.rpartition(":")[2])]
        persons = set() if person is None else spellings(person) if with_old else {plain(person)}
        if with_old:
            texts.add(subject.text)
            places.append(("place", subject.place))
        owned = (("text", subject.text), ("id", id or subject.text))
        return _Keys(
            None if id is None else self._hash("id", id),
            self._hash("pair", text, id),
            None if person is None else self._hash("folded person", folded(person)),
            {form: self._hash("text", form) for form in texts},
            [self._hash(*place) for place in places],
            {self._hash("person", person) for person in persons},
            {self._hash("owner", person, *name) for person in persons for name in owned},
        )

    def _accounted_for(self, twins: dict[str, Sequence[str]]) -> dict[str, set[int]]:
        """For each text, the releases in which every record with it is still here, with its id."""
        pairs = {text: [self._hash("pair", text, id) for id in ids] for text, ids in twins.items()}
        charged = self._numbers("charges", chain(*pairs.values()))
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


def _forms(text: str) -> set[str]:
    """A release from before format 3 was charged by the exact text."""
    return {text, wording(text)}
