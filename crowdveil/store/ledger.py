"""The privacy ledger: what each record or person has spent, over every run and project."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from decimal import ROUND_CEILING, Context
from itertools import islice
from typing import ClassVar, NamedTuple

from corpus import InputError
from corpus.sqlite.database import Database
from crowdveil.persons import plain, spellings
from crowdveil.store.rows import dump_guarantee, load_guarantee
from dprewrite import Guarantee
from dprewrite.accounting import Relation, Unit
from dprewrite.composition import is_within, lifetime

_CHUNK = 2000
"""How many subjects are looked up in one query."""
_KINDS = ("id", "text", "place")
_SAME_PERSONS = "same persons"
"""Charged for a release that a finite budget admitted, which shows that no person had changed."""

History = dict[int, Guarantee | None]
"""The releases that a record or person was in, by their rows."""


class Mark(NamedTuple):
    """A trace of `forget`, such as ("id", column, id), ("person", name) or ("text", text).

    `stages.marks` makes and reads them. A mark on a text is for one record, near
    `position`. `others` more records had that text.
    """

    name: tuple[str | None, ...]
    position: int = 0
    others: int = 0


class _Keys(NamedTuple):
    """The keys under which one subject may have been charged."""

    record: dict[str, str]
    persons: set[str]
    owners: set[str]


class OverBudget(InputError):
    """A release that the ledger refuses."""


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


@dataclass(frozen=True)
class Budget:
    """The most that a record or person may ever spend. An infinite ε sets no limit at all."""

    epsilon: float
    delta: float


@dataclass(frozen=True)
class Spend:
    """The least budget that all the releases of each of some records fit.

    ε is infinite, and δ is 1, where no guarantee covers them all.
    """

    epsilon: float = 0.0
    delta: float = 0.0
    relation: Relation | None = field(default=None, compare=False)
    """None if it is not the same for all the records, or if there was no release."""
    unit: Unit = field(default="record", compare=False)
    releases: int = field(default=0, compare=False)
    """The most releases that one record was in."""


class Ledger(Database):
    """Charges are only ever added. A release with no guarantee is entered as `None`.

    `id_column` names the column that the subjects' ids came from. A record is recognised by its
    id, its person and its text, and by its place if the ids are from another column or there are
    none. Two people may both write "thanks": a text is not held against a record while all who
    were charged with that text still have it, under the same ids.
    """

    KIND = "privacy ledger"
    APPLICATION_ID = 0x43564C47
    FORMAT = 2
    # A guarantee of format 2 may state its μ. One of format 1 does not, and so is added as it is.
    MIGRATIONS: ClassVar[dict[int, str]] = {2: ""}
    VERIFY = True
    IF_DAMAGED = "Restore it from a backup. Do not delete it: it holds what has been spent."
    IF_UNWRITABLE = (
        "If it exists, get access to it, since it holds what has been spent. If not, set "
        "privacy.ledger to a lasting place that you can write to."
    )
    SCHEMA = """
        CREATE TABLE releases (
            id TEXT PRIMARY KEY, charged TEXT NOT NULL, id_column TEXT, guarantee TEXT NOT NULL
        );
        CREATE TABLE charges (
            subject TEXT NOT NULL, release INTEGER NOT NULL, PRIMARY KEY (subject, release)
        ) WITHOUT ROWID;
        CREATE TABLE forgotten (
            subject TEXT NOT NULL, position INTEGER NOT NULL, others INTEGER NOT NULL,
            PRIMARY KEY (subject, position)
        ) WITHOUT ROWID
    """

    @property
    def identity(self) -> str:
        return self.hash("identity")

    def knows(self, release: str) -> bool:
        return bool(self.column("SELECT 1 FROM releases WHERE id = ?", release))

    def count_releases(self) -> int:
        return self.column("SELECT count(*) FROM releases")[0]

    def is_part_of(self, other: "Ledger") -> bool:
        """Whether the other began as a copy of this one, and has all that this one has."""
        return self.identity == other.identity and all(
            set(map(tuple, self.db.execute(query))) <= set(map(tuple, other.db.execute(query)))
            for query in ("SELECT id FROM releases", "SELECT * FROM forgotten")
        )

    def release_ids(self) -> list[str]:
        return self.column("SELECT id FROM releases ORDER BY rowid")

    def count_charged_texts(self, texts: Iterable[str]) -> int:
        """How many of these texts have been in some release, under whichever id."""
        keys = [self.hash("text", text) for text in texts]
        charged = self._charged(keys)
        return sum(key in charged for key in keys)

    def spent(
        self, subjects: Sequence[Subject], *, id_column: str | None, budget: Budget | None = None
    ) -> Spend:
        """The most that any subject has spent.

        Gaussian releases can trade ε for δ. Their total is stated at the budget's δ if they fit
        that, and with no budget at the sum of their own δ.
        """
        histories = set()
        with self.transaction():
            releases = self.count_releases()
            # A person's history can be worse than all the releases, if their records were merged.
            may_stop = releases == 1 or all(subject.person is None for subject in subjects)
            for found in self._look_up(subjects, id_column):
                histories.add(_in_order(found))
                if None in found.values() or (may_stop and len(found) == releases):
                    break  # a guarantee for all the releases covers every record
        totals = [_total(history, budget) for history in histories if history]
        relations = {total.relation for total in totals}
        return Spend(
            max((total.epsilon for total in totals), default=0.0),
            max((total.delta for total in totals), default=0.0),
            relations.pop() if len(relations) == 1 else None,
            "person" if {total.unit for total in totals} == {"person"} else "record",
            max(map(len, histories), default=0),
        )

    def total(self, budget: Budget | None = None) -> Spend:
        """All the releases together, as if one record had been in each. No record is looked up."""
        rows = self.db.execute("SELECT rowid, guarantee FROM releases ORDER BY rowid").fetchall()
        history = [load_guarantee(guarantee) for _, guarantee in rows]
        checked = self._charged([key := self.hash(_SAME_PERSONS)])[key]
        for (row, _), guarantee in zip(rows[1:], history[1:], strict=True):
            if guarantee and guarantee.unit == "person" and row not in checked:
                return _total([None] * len(history), budget)
        return _total(history, budget) if history else Spend()

    def affordable(
        self,
        subjects: Sequence[Subject],
        guarantee: Guarantee | None,
        budget: Budget,
        *,
        id_column: str | None,
    ) -> list[bool]:
        """For each subject, whether one more release would stay within the budget."""
        histories = self._histories(subjects, id_column)
        fits = {history: _fits(history, guarantee, budget) for history in set(histories)}
        return [fits[history] for history in histories]

    def check(
        self,
        subjects: Sequence[Subject],
        guarantee: Guarantee | None,
        budget: Budget,
        *,
        id_column: str | None,
    ) -> None:
        """Raise unless every subject can afford the release."""
        histories = Counter(self._histories(subjects, id_column))
        refused = {h: n for h, n in histories.items() if not _fits(h, guarantee, budget)}
        if refused:
            raise OverBudget(
                f"Nothing was released: {sum(refused.values()):,} of {len(subjects):,} records "
                f"{_objection(set(refused), guarantee, budget)} If these are other records that "
                f"only share ids or texts with those in {self.path}, name a ledger for them in "
                "privacy.ledger."
            )

    def charge(
        self,
        release: str,
        subjects: Sequence[Subject],
        guarantee: Guarantee | None,
        budget: Budget,
        *,
        id_column: str | None,
    ) -> None:
        """Charge all the subjects or none. A release that is already entered is left alone."""
        if guarantee is not None and not guarantee.releasable:
            raise InputError("Seeded or textbook noise is for simulations; it cannot be released.")
        with self.transaction():
            if self.knows(release):
                return
            self.check(subjects, guarantee, budget, id_column=id_column)
            now = datetime.now(UTC).isoformat(timespec="seconds")
            row = self.db.execute(
                "INSERT INTO releases VALUES (?, ?, ?, ?)",
                (release, now, id_column, dump_guarantee(guarantee)),
            ).lastrowid
            copies = Counter(subject.text for subject in subjects)
            keys = {key for subject in subjects for key in self._keys(subject).values()}
            keys |= {self.hash("pair", subject.text, subject.id) for subject in subjects}
            for subject in subjects:
                if subject.person is not None:
                    person = plain(subject.person)
                    keys |= {self.hash("person", person), *self._owner_keys(subject, [person])}
            keys |= {self.hash("copies", *count) for count in copies.items()}
            if math.isfinite(budget.epsilon):
                keys.add(self.hash(_SAME_PERSONS))
            self.db.executemany(
                "INSERT INTO charges VALUES (?, ?)", ((k, row) for k in sorted(keys))
            )

    def forget(self, marks: Iterable[Mark]) -> None:
        with self.transaction():
            self.db.executemany(
                "REPLACE INTO forgotten VALUES (?, ?, ?)",
                ((self.hash(*mark.name), mark.position, mark.others) for mark in marks),
            )

    def marks_digest(self) -> str:
        """Changes whenever something is forgotten; empty while nothing has been."""
        marks = [tuple(row) for row in self.db.execute("SELECT * FROM forgotten")]
        return self.hash(marks) if marks else ""

    def marks(self) -> Callable[..., list[Mark]]:
        """A function from a name, such as ("person", "ana"), to the marks on it."""
        found = defaultdict(list)
        for key, *values in self.db.execute("SELECT * FROM forgotten"):
            found[key].append(values)
        return lambda *name: [
            Mark(name, *v) for v in (found.get(self.hash(*name), ()) if found else ())
        ]

    def _owner_keys(self, subject: Subject, persons: Iterable[str]) -> set[str]:
        """Whose this record was, which shows whether persons have since been merged or renamed."""
        names = {("text", subject.text), ("id", subject.id or subject.text)}
        return {self.hash("owner", person, *name) for person in persons for name in names}

    def _keys(self, subject: Subject, kinds: Sequence[str] = _KINDS) -> dict[str, str]:
        names = ((kind, getattr(subject, kind)) for kind in kinds)
        return {kind: self.hash(kind, name) for kind, name in names if name is not None}

    def _look_up_keys(self, subject: Subject, kinds: Sequence[str]) -> _Keys:
        persons = set() if subject.person is None else spellings(subject.person)
        return _Keys(
            self._keys(subject, kinds),
            {self.hash("person", person) for person in persons},
            self._owner_keys(subject, persons),
        )

    def _charged(self, keys: Iterable[str]) -> defaultdict[str, set[int]]:
        """The releases that were charged to each key."""
        query = "SELECT * FROM charges WHERE subject IN (SELECT value FROM json_each(?))"
        charged = defaultdict(set)
        for key, row in self.db.execute(query, (json.dumps(list(keys)),)):
            charged[key].add(row)
        return charged

    def _accounted_for(self, subjects: Iterable[Subject]) -> dict[str, set[int]]:
        """For each text, the releases in which every record with it is still here, with its id."""
        twins = {subject.text: subject.twins for subject in subjects}
        pairs = {text: [self.hash("pair", text, id) for id in ids] for text, ids in twins.items()}
        charged = self._charged(key for keys in pairs.values() for key in keys)
        copies = {
            (text, row): self.hash("copies", text, count)
            for text, keys in pairs.items()
            for row, count in Counter(row for key in keys for row in charged[key]).items()
        }
        counted = self._charged(copies.values())
        accounted: dict[str, set[int]] = {text: set() for text in twins}
        for (text, row), key in copies.items():
            if row in counted[key]:
                accounted[text].add(row)
        return accounted

    def _histories(
        self, subjects: Sequence[Subject], id_column: str | None
    ) -> list[tuple[Guarantee | None, ...]]:
        with self.transaction():
            found = list(self._look_up(subjects, id_column))
        return [_in_order(history) for history in found]

    def _look_up(self, subjects: Sequence[Subject], id_column: str | None) -> Iterator[History]:
        """Each subject's history. A person has one, which grows as their records are met."""
        releases = self.db.execute("SELECT rowid, id_column, guarantee FROM releases").fetchall()
        if not releases:
            yield from ({} for _ in subjects)
            return
        guarantees = {row: load_guarantee(guarantee) for row, _, guarantee in releases}
        same_ids = {row for row, column, _ in releases if id_column and column == id_column}
        by_person: dict[str, History] = defaultdict(dict)
        accounted: dict[str, set[int]] = {}
        kinds = _KINDS if len(same_ids) < len(releases) else _KINDS[:-1]
        remaining = iter(subjects)
        while chunk := list(islice(remaining, _CHUNK)):
            names = [self._look_up_keys(subject, kinds) for subject in chunk]
            charged = self._charged(
                key for n in names for key in (*n.record.values(), *n.persons, *n.owners)
            )
            # Only a text that was charged under another id needs an excuse, and few were.
            accounted |= self._accounted_for(
                subject
                for subject, (keys, _, _) in zip(chunk, names, strict=True)
                if subject.text not in accounted
                and charged[keys["text"]] - charged[keys.get("id", "")]
            )
            for subject, (keys, persons, owners) in zip(chunk, names, strict=True):
                history = {} if subject.person is None else by_person[plain(subject.person)]
                excused = {"place": same_ids, "text": accounted.get(subject.text, set()) & same_ids}
                owned = {row for key in owners for row in charged[key]}
                as_person = [row for key in persons for row in charged[key]]
                as_record = [
                    row
                    for kind, key in keys.items()
                    for row in charged[key] - excused.get(kind, set())
                ]
                for row in {*as_person, *as_record}:
                    guarantee = history.setdefault(row, guarantees[row])
                    was_anothers = row in as_record and row not in owned
                    if guarantee and subject.person and (was_anothers or as_person.count(row) > 1):
                        # That release took this person for two, so it did not cap their share.
                        history[row] = replace(guarantee, unit="record")
                yield history


def _in_order(history: History) -> tuple[Guarantee | None, ...]:
    return tuple(history[row] for row in sorted(history))


def _compose(history: Sequence[Guarantee | None], budget: Budget | None) -> Guarantee | None:
    """What the releases take of the budget; None where no one statement covers them all."""
    guarantees = [guarantee for guarantee in history if guarantee is not None]
    if len(guarantees) < len(history) or _mixes_units(guarantees):
        return None
    budget = budget or Budget(math.inf, sum(guarantee.delta for guarantee in guarantees))
    return lifetime(guarantees, epsilon=budget.epsilon, delta=budget.delta)


def _total(history: Sequence[Guarantee | None], budget: Budget | None) -> Spend:
    if (total := _compose(history, budget)) is None:
        return Spend(math.inf, 1.0, releases=len(history))
    return Spend(total.epsilon, total.delta, total.relation, total.unit, len(history))


def _round_up(value: float) -> str:
    """To six digits, so that a budget which is copied from a refusal is enough."""
    digits = Context(prec=6, rounding=ROUND_CEILING).create_decimal(f"{value:.13g}")
    return f"{float(digits):.6g}"


def _mixes_units(history: Iterable[Guarantee | None]) -> bool:
    # A release for each record says nothing of a person, whose records it did not count.
    return len({guarantee.unit for guarantee in history if guarantee}) > 1


def _fits(
    history: tuple[Guarantee | None, ...], guarantee: Guarantee | None, budget: Budget
) -> bool:
    if math.isinf(budget.epsilon):
        return True
    if guarantee is None:
        return not any(history)
    total = _compose([*history, guarantee], budget)
    return total is not None and is_within(total, budget.epsilon, budget.delta)


def _objection(
    histories: set[tuple[Guarantee | None, ...]], guarantee: Guarantee | None, budget: Budget
) -> str:
    give_up = "To go on with no lifetime guarantee, set privacy.budget = inf."
    if guarantee is None:
        return f"were released under a guarantee, which showing them would undo. {give_up}"
    if any(None in history for history in histories):
        return f'were shown with rewriter = "none", so no budget can hold for them. {give_up}'
    if any(_mixes_units([*history, guarantee]) for history in histories):
        return f"were released by another unit or person (see data.person). {give_up}"
    totals = [_total([*history, guarantee], budget) for history in histories]
    return (
        f"would reach ε = {_round_up(max(total.epsilon for total in totals))} and "
        f"δ = {_round_up(max(total.delta for total in totals))} over their lifetime, past the "
        f"budget of ε = {budget.epsilon:.6g} and δ = {budget.delta:.6g}. To accept that weaker "
        "guarantee, raise privacy.budget and privacy.delta_budget."
    )
