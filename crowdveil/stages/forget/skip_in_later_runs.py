"""What `forget` notes in the ledger, and the records that this keeps out of later runs.

One record must not decide whether others are read, or it could move a release by more than its own
share. So a record is judged by its own id, person and text, with two exceptions:

- Records with one text and one person are counted together. No release can tell those apart.
- Which corpus the data is, and whether its ids have been renumbered, are found from all the
  records. Where one person could turn either answer, the records that depend on it are `unsure`,
  and the job stops.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from crowdveil.count_each_person_once import folded, plain, spellings
from crowdveil.store.ledger.database import Ledger
from crowdveil.store.ledger.erasures import UNDATED, Erasure, Find, Name, has_namesake, is_forgotten
from crowdveil.store.ledger.match_corpus import Corpus, Row
from crowdveil.store.ledger.text_fingerprints import fingerprint, is_telling, wording
from crowdveil.store.row_types import StoredRecord

_NAMING_A_PERSON = ("own text", "spared person")


class Screening(NamedTuple):
    """Sets of rows. A record whose row is in none of them may be read."""

    forgotten: set[int]
    unsure: set[int]
    namesakes: set[int]
    """Their person's name was forgotten in another corpus, where it may have been someone else."""


def erasures(
    corpus: Corpus,
    gone: Sequence[StoredRecord],
    ids: Collection[str],
    persons: Collection[str],
    fingerprints: Collection[str] = (),
) -> Iterator[Erasure]:
    """What to note of the records that are `gone`, while those of `corpus` stay.

    Texts are noted as well as ids and persons, since those can change. `fingerprints` are those of
    the texts that the records had earlier.
    """
    column = corpus.id_column
    yield from (Erasure(("id", column, id)) for id in ids)
    unshared = set(fingerprints).difference(
        fingerprint(record.text, record.id) for record in corpus.records
    )
    yield from (Erasure(("mark", one)) for one in unshared)
    lookalikes = {folded(record.person) for record in corpus.records if record.person}
    for name in persons:
        yield Erasure(("person", plain(name)))
        yield Erasure(("person in", corpus.person_column, folded(name)))
        if folded(name) not in lookalikes:
            yield Erasure(("folded person", folded(name)))
    texts, wordings = {r.text for r in gone}, {wording(r.text) for r in corpus.records}
    twins = [record for record in corpus.records if record.text in texts]
    others = Counter(record.text for record in twins)
    others_of_person = Counter((record.text, person_of(record)) for record in twins)
    for record in gone:
        text, person, position = record.text, person_of(record), record.position
        yield Erasure(("text", text), position, others[text])
        if is_telling(text) and wording(text) not in wordings:
            yield Erasure(("wording", wording(text)))
        elif column and not others[text]:
            yield Erasure(("text and id", text, record.id))
        if wording(text) not in wordings:
            yield Erasure(("mark", fingerprint(text, record.id)))
            yield from (Erasure(("tidied", wording(text), by), position) for by in {person, None})
        if person:
            yield Erasure(("had person", text))
            yield Erasure(("own text", text, person), position, others_of_person[text, person])
    for twin in twins:
        if column:
            yield Erasure(("spared id", twin.text, column, twin.id))
        if twin.person:
            yield Erasure(("spared person", twin.text, person_of(twin)))


def names_that_stay(corpus: Corpus) -> Iterator[Name]:
    """By these a later run can tell that a forgotten id has passed to another record."""
    for record in corpus.records if corpus.id_column else ():
        yield from _names(record, corpus.id_column)


def screen(ledger: Ledger, corpus: Corpus) -> Screening:
    if not ledger.erasures.all():
        return Screening(set(), set(), set())
    sure, possible = ledger.corpora.match(corpus)
    forgotten, unsure = _Judge(ledger, corpus, sure).judge()
    if possible != sure:
        perhaps, also_unsure = _Judge(ledger, corpus, possible).judge()
        unsure |= also_unsure | (perhaps ^ forgotten)
    find = ledger.erasures.finder()
    namesakes = {
        row
        for row, record in enumerate(corpus.records)
        if record.person and has_namesake(find, record.person, corpus.person_column)
    }
    return Screening(forgotten, unsure, namesakes - forgotten)


class _Judge:
    """Applies the erasures of some corpora, and those that are telling enough to hold in any."""

    def __init__(self, ledger: Ledger, corpus: Corpus, numbers: Collection[int]) -> None:
        self._ledger, self._numbers = ledger, numbers
        self._records, self._column = corpus.records, corpus.id_column
        self._find = _under_any_spelling(ledger.erasures.finder(numbers))
        self._find_anywhere = ledger.erasures.finder()
        self._count_moved = cache(self._units_with_new_ids)

    def judge(self) -> tuple[set[int], set[int]]:
        """The rows of the forgotten records, and of those that are unsure."""
        forgotten, unsure = set(), set()
        alike: dict[tuple[str, str | None], list[int]] = defaultdict(list)
        for row, record in enumerate(self._records):
            if self._has_forgotten_person(record) or self._has_forgotten_text(record):
                forgotten.add(row)
            elif (by_id := self._has_forgotten_id(record)) is None:
                unsure.add(row)
            elif by_id:
                forgotten.add(row)
            if self._of_own_text(record):
                alike[record.text, person_of(record)].append(row)
        for rows in alike.values():
            forgotten |= self._surplus(rows, forgotten)
        return forgotten, unsure

    def _has_forgotten_person(self, record: Row) -> bool:
        person = record.person
        if person is None:
            return False
        find = self._find_anywhere if "@" in person or is_telling(person) else self._find
        return is_forgotten(find, person)

    def _has_forgotten_text(self, record: Row) -> bool:
        """Whether its text alone shows that it was forgotten. If not, `_surplus` may find it."""
        text = record.text
        if is_telling(text) and self._find_anywhere("wording", wording(text)):
            return True
        # A short text's fingerprint holds its id, and a row's number depends on the other records.
        find = self._find_anywhere if is_telling(text) else self._find
        if (self._column or is_telling(text)) and find("mark", fingerprint(text, record.id)):
            return True
        if self._column and self._find_anywhere("text and id", text, record.id):
            return True
        if not (on_text := self._find("text", text)) or self._was_spared(record):
            return False
        was_unique = not all(erasure.others for erasure in on_text)
        if self._of_own_text(record):
            return was_unique and is_telling(text)
        # It is another person's now, or had no person then.
        return is_telling(text) if self._find("had person", text) else was_unique

    def _has_forgotten_id(self, record: Row) -> bool | None:
        """Whether it is the record that had this id when that was forgotten; None if unsure.

        A new text under that id is taken for an edit, unless the ids have been renumbered.
        """
        find = self._find_anywhere if is_telling(record.id) else self._find
        if not (on_id := find("id", self._column, record.id)):
            return False
        serial = max(erasure.serial for erasure in on_id)
        text, _, both = (self._stayed(name) >= serial for name in _names(record, self._column))
        if serial == UNDATED:
            text = text or self._ledger.charges.only_under_other_ids(record.text, record.id)
        if both or (text and not self._find("text", record.text)):
            return False
        return {0: True, 1: None}.get(self._count_moved(serial), False)

    def _units_with_new_ids(self, serial: int) -> int:
        """How many persons or records have taken another's id since that `forget`, up to 2.

        One more can raise this only by 1, so "none" never turns straight into "renumbered".
        """
        units: set[str] = set()
        for record in self._records:
            text, id, both = _names(record, self._column)
            if (
                is_telling(record.text)
                and self._stayed(both) < serial <= min(self._stayed(text), self._stayed(id))
                and len(units := units | {person_of(record) or record.id}) == 2
            ):
                break
        return len(units)

    def _surplus(self, rows: list[int], forgotten: set[int]) -> set[int]:
        """Of records that are all alike, those beyond the number that stayed: one for each erasure.

        Those that are already known to be `forgotten` count first.
        """
        on_text = self._of_own_text(self._records[rows[0]])
        stayed = min(on_text, key=lambda erasure: (-erasure.serial, erasure.others)).others
        left = set(rows) - forgotten
        spared = {row for row in left if self._was_spared(self._records[row])}
        for erasure in on_text[len(rows) - len(left) : max(len(rows) - stayed, 0)]:
            left.remove(min((r in spared, abs(r + 1 - erasure.position), r) for r in left)[-1])
        return set(rows) - left

    def _of_own_text(self, record: Row) -> list[Erasure]:
        """The erasures of records with this text or wording, and with this person if it has one."""
        name = ("own text", record.text, record.person) if record.person else ("text", record.text)
        return self._find(*name) or self._find("tidied", wording(record.text), person_of(record))

    def _was_spared(self, record: Row) -> bool:
        """Whether it shared a forgotten record's text, and was not forgotten itself."""
        return bool(
            self._find("spared id", record.text, self._column, record.id)
            or self._find("spared person", record.text, record.person)
        )

    def _stayed(self, name: Name) -> int:
        return self._ledger.erasures.last_stayed(self._numbers, *name)


def _under_any_spelling(find: Find) -> Find:
    """As `find`, but an erasure that names a person is found however their number was spelt."""

    def found(*name: str | None) -> list[Erasure]:
        if name[0] in _NAMING_A_PERSON and name[-1]:
            return [one for form in sorted(spellings(name[-1])) for one in find(*name[:-1], form)]
        return find(*name)

    return found


def person_of(record: Row) -> str | None:
    return record.person and plain(record.person)


def _names(record: Row, column: str | None) -> tuple[Name, Name, Name]:
    return (
        ("text", record.text),
        ("id", column, record.id),
        ("both", record.text, column, record.id),
    )
