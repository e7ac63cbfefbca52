"""A run's dealings with the privacy ledger."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from corpus.errors import InputError
from crowdveil.store.database import Store
from crowdveil.store.ledger.budget_check import Budget, Spend, fits
from crowdveil.store.ledger.database import Ledger, OverBudget
from crowdveil.store.ledger.erasures import Erasure, Name
from crowdveil.store.ledger.match_corpus import Corpus, Row
from crowdveil.store.ledger.other_ledgers import charged_elsewhere, writing_to
from crowdveil.store.ledger.spent_by_record import Subject
from crowdveil.store.ledger.text_fingerprints import kind_of_person, wording
from crowdveil.store.row_types import Release, StoredRecord
from dprewrite import Guarantee


@dataclass(frozen=True)
class Account:
    """A job's way to its ledger: it checks, charges and totals the job's releases."""

    store: Store
    path: Path
    budget: Budget
    charged: bool
    """Whether this run's texts leave the machine. If they do not, its draws cost nothing."""
    neighbours: Callable[[], Iterable[Path]] = tuple
    """Gives other ledgers through which the same records may have been released by default."""
    source: Path | str | None = None
    """The data's path, or the name of its data set. A DataFrame has neither."""
    person_column: str | None = None
    other_texts: Callable[[], Iterable[str]] = tuple
    """Gives the texts in the data's other columns. The ledger sees them until the first draw."""

    def open(self) -> Ledger:
        """Open the ledger, which once the run has written to one must be that one."""
        path, identity = self.path, self.store.ledger
        if identity is None or path.exists():
            ledger = Ledger(path)
            if identity in (None, ledger.identity):
                return ledger
            ledger.close()
        raise InputError(
            f"{path} is not the ledger that this run was charged to. Put that file there (it "
            "moves with the data), or name it in privacy.ledger."
        )

    def exists(self) -> bool:
        """Whether there is a ledger to read, or ought to be."""
        return bool(self.store.ledger) or self.path.exists()

    def corpus(self, records: Sequence[Row], id_column: str | None) -> Corpus:
        """A path is given from the ledger's folder, since the two may move together."""
        source, column = self.source, self.person_column
        if isinstance(source, Path):
            source = source.resolve()
            with suppress(ValueError):  # Windows has no relative path to another drive
                source = Path(os.path.relpath(source, self.path.resolve().parent)).as_posix()
        names = [f"job {self.store.hash('job')}", *([f"data {source}"] if source else [])]
        is_new = all(release.unpaid for release in self.store.releases.all())
        other_texts = self.other_texts if is_new else tuple
        return Corpus(records, names, id_column, column and kind_of_person(column), other_texts)

    def check(self, records: Sequence[StoredRecord], guarantee: Guarantee | None) -> None:
        """Raise if the corpus cannot afford the release. A few records are left to `affordable`."""
        subjects, corpus = self._subjects(records)
        with self.open() as ledger:
            ledger.check(subjects, corpus, guarantee, self.budget)

    def affordable(
        self, records: Sequence[StoredRecord], guarantee: Guarantee | None
    ) -> list[bool]:
        """Whether each record can pay. It raises if another ledger knows the records."""
        subjects, corpus = self._subjects(records)
        with self.open() as ledger:
            spent = self._spent_elsewhere(subjects, corpus, ledger, guarantee)
            affordable = ledger.affordable(subjects, corpus, guarantee, self.budget)
        return [can_pay and row not in spent for row, can_pay in enumerate(affordable)]

    def charge(
        self, entry: str, records: Sequence[StoredRecord], guarantee: Guarantee | None
    ) -> None:
        """Other ledgers are asked again, since a copy may have been charged during the draw."""
        store, budget = self.store, self.budget
        subjects, corpus = self._subjects(records)
        with self._open_to_write() as ledger:
            if ledger.knows(entry):
                return
            if self._spent_elsewhere(subjects, corpus, ledger, guarantee):
                raise OverBudget(
                    "Nothing was released: another job has just released some of these records. "
                    "Run again, to draw without them."
                )
            store.ledger = ledger.identity
            loosest = store.budget or (0, 0)
            store.budget = [max(loosest[0], budget.epsilon), max(loosest[1], budget.delta)]
            ledger.charge(entry, subjects, corpus, guarantee, budget)

    def has_paid(self, release: Release) -> bool:
        with self.open() as ledger:
            return ledger.knows(release.id)

    def forget(self, corpus: Corpus, erasures: Iterable[Erasure], stayed: Iterable[Name]) -> None:
        with self._open_to_write() as ledger:
            self.store.ledger = ledger.identity
            ledger.forget(corpus, erasures, stayed)

    def lifetime(self, records: Sequence[StoredRecord]) -> Spend | None:
        """The most that any of the store's records has spent; None if this run charged nothing.

        Looking every record up takes seconds, so the answer is kept until something changes.
        """
        store = self.store
        if store.budget is None:
            return None
        budget = Budget(*store.budget)
        with self.open() as ledger:
            if len(releases := ledger.release_ids()) == 1:
                return ledger.total(self.corpus(records, store.id_column), budget)
            names = [(r.handle, r.digest, r.position, r.person) for r in records]
            key = store.hash(Ledger.FORMAT, releases, store.budget, store.source, names)
            if (kept := store.spent) and kept["key"] == key:
                return Spend(**kept["spend"])
            spend = ledger.spent(*self._subjects(records), budget)
        store.spent = {"key": key, "spend": asdict(spend)}
        return spend

    def ledger_total(self) -> Spend | None:
        """All the releases from this corpus together; None if there is no ledger.

        It may be shared, since it does not say which records were in which. It overstates where
        the releases were of different records.
        """
        if not self.exists():
            return None
        store = self.store
        corpus = self.corpus(store.records.all(), store.id_column)
        with self.open() as ledger:
            return ledger.total(corpus, Budget(*store.budget) if store.budget else None)

    @contextmanager
    def _open_to_write(self) -> Iterator[Ledger]:
        with self.open() as ledger, writing_to(self.path):
            yield ledger

    def _spent_elsewhere(
        self, subjects: list[Subject], corpus: Corpus, ledger: Ledger, guarantee: Guarantee | None
    ) -> set[int]:
        """No ledger could add up a record's releases in two, so those have no lifetime bound."""
        spent = charged_elsewhere(subjects, corpus, ledger, self.neighbours())
        return {
            row for row, past in spent.items() if not fits((None, *past), guarantee, self.budget)
        }

    def _subjects(self, records: Sequence[StoredRecord]) -> tuple[list[Subject], Corpus]:
        """These records as the ledger knows them, and the corpus of all the store's."""
        source, column, every = self.store.source, self.store.id_column, self.store.records.all()
        twins = defaultdict(list)
        for record in every if column else ():
            twins[wording(record.text)].append(record.id)
        subjects = [
            Subject(
                r.text,
                f"{source}:{r.position}",
                r.id if column else None,
                r.person,
                twins.get(wording(r.text), ()),
            )
            for r in records
        ]
        return subjects, self.corpus(every, column)
