"""A run's dealings with the privacy ledger."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from corpus import InputError
from crowdveil.store.ledger import Budget, Ledger, Mark, Spend, Subject
from crowdveil.store.neighbours import refuse_known_texts, remember
from crowdveil.store.rows import Release, StoredRecord
from crowdveil.store.run import Store
from dprewrite import Guarantee


@dataclass(frozen=True)
class Account:
    store: Store
    path: Path
    budget: Budget
    charged: bool
    """Whether this run's texts leave the machine. If they do not, its draws cost nothing."""
    neighbours: Callable[[], Iterable[Path]] = tuple
    """Gives other ledgers through which the same records may have been released by default."""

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

    def check(self, records: Sequence[StoredRecord], guarantee: Guarantee | None) -> None:
        """Raise unless every record can afford the release."""
        self._refuse_second_ledger(records)
        subjects = self._subjects(records)
        with self.open() as ledger:
            ledger.check(subjects, guarantee, self.budget, id_column=self.store.id_column)

    def affordable(
        self, records: Sequence[StoredRecord], guarantee: Guarantee | None
    ) -> list[bool]:
        self._refuse_second_ledger(records)
        subjects, id_column = self._subjects(records), self.store.id_column
        with self.open() as ledger:
            return ledger.affordable(subjects, guarantee, self.budget, id_column=id_column)

    def charge(
        self, entry: str, records: Sequence[StoredRecord], guarantee: Guarantee | None
    ) -> None:
        store, budget = self.store, self.budget
        with self.open() as ledger:
            store.ledger = ledger.identity
            remember(self.path)
            loosest = store.budget or (0, 0)
            store.budget = [max(loosest[0], budget.epsilon), max(loosest[1], budget.delta)]
            subjects = self._subjects(records)
            ledger.charge(entry, subjects, guarantee, budget, id_column=store.id_column)

    def has_paid(self, release: Release) -> bool:
        with self.open() as ledger:
            return ledger.knows(release.id)

    def forget(self, marks: Iterable[Mark]) -> None:
        with self.open() as ledger:
            self.store.ledger = ledger.identity
            remember(self.path)
            ledger.forget(marks)

    def lifetime(self, records: Sequence[StoredRecord]) -> Spend | None:
        """The most that any of the store's records has spent; None if this run charged nothing.

        Looking every record up takes seconds, so the answer is kept until something changes.
        """
        store = self.store
        if store.budget is None:
            return None
        with self.open() as ledger:
            names = [(r.handle, r.digest, r.position, r.person) for r in records]
            key = store.hash(ledger.release_ids(), store.budget, store.source, names)
            if (kept := store.spent) and kept["key"] == key:
                return Spend(**kept["spend"])
            subjects, budget = self._subjects(records, records), Budget(*store.budget)
            spend = ledger.spent(subjects, id_column=store.id_column, budget=budget)
        store.spent = {"key": key, "spend": asdict(spend)}
        return spend

    def ledger_total(self) -> Spend | None:
        """All the ledger's releases together; None if there is no ledger.

        It may be shared, since it does not depend on which records are in the data. It overstates
        where the releases were of different records.
        """
        if not self.exists():
            return None
        with self.open() as ledger:
            return ledger.total(Budget(*budget) if (budget := self.store.budget) else None)

    def _subjects(
        self, records: Sequence[StoredRecord], every: Sequence[StoredRecord] | None = None
    ) -> list[Subject]:
        """`every` is all the store's records, for a caller who has them at hand."""
        source, has_ids = self.store.source, self.store.id_column is not None
        twins = defaultdict(list)
        for record in (every or self.store.records.all()) if has_ids else ():
            twins[record.digest].append(record.id)
        return [
            Subject(
                r.text,
                f"{source}:{r.position}",
                r.id if has_ids else None,
                r.person,
                twins.get(r.digest, ()),
            )
            for r in records
        ]

    def _refuse_second_ledger(self, records: Sequence[StoredRecord]) -> None:
        with self.open() as ledger:
            refuse_known_texts({record.text for record in records}, ledger, self.neighbours())
