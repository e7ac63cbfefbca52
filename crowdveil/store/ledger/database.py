"""The ledger's file, and the rule that a release is entered only if every record can afford it."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import ClassVar

from corpus.errors import InputError
from corpus.sqlite.database import Database
from crowdveil.store.ledger.budget_check import Budget, History, Spend, fits, most_spent, objection
from crowdveil.store.ledger.erasures import UNDATED, Erasure, Erasures, Name
from crowdveil.store.ledger.match_corpus import EVERY_CORPUS, POSSIBLE_SHARE, Corpora, Corpus
from crowdveil.store.ledger.spent_by_record import Charges, Subject
from dprewrite import Guarantee

_FORMAT_1 = """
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
_TO_FORMAT_2 = """
-- A guarantee may state its μ. One of format 1 does not, and so is added as it is.
"""
_TO_FORMAT_3 = f"""
-- Each corpus, with the most distinct texts that it has had, and the hashes that it is known by.
CREATE TABLE corpora (id INTEGER PRIMARY KEY, texts INTEGER NOT NULL);
CREATE TABLE traces (
    subject TEXT NOT NULL, corpus INTEGER NOT NULL, PRIMARY KEY (subject, corpus)
) WITHOUT ROWID;
ALTER TABLE releases ADD COLUMN person_column TEXT;
ALTER TABLE releases ADD COLUMN corpus INTEGER NOT NULL DEFAULT {EVERY_CORPUS};

ALTER TABLE forgotten RENAME TO undated;
CREATE TABLE forgotten (
    subject TEXT NOT NULL, corpus INTEGER NOT NULL, position INTEGER NOT NULL,
    others INTEGER NOT NULL, serial INTEGER NOT NULL, PRIMARY KEY (subject, corpus, position)
) WITHOUT ROWID;
INSERT INTO forgotten SELECT subject, {EVERY_CORPUS}, position, others, {UNDATED} FROM undated;
DROP TABLE undated;
CREATE TABLE stayed (
    subject TEXT NOT NULL, corpus INTEGER NOT NULL, serial INTEGER NOT NULL,
    PRIMARY KEY (subject, corpus)
) WITHOUT ROWID
"""


class OverBudget(InputError):
    """A release that the ledger refuses."""


class Ledger(Database):
    """The releases that each record or person was in. One with no guarantee is entered as `None`.

    The `subjects` of a method are some of the records of its `corpus`. They pay for the releases of
    every corpus that it possibly belongs to.
    """

    KIND = "privacy ledger"
    APPLICATION_ID = 0x43564C47
    MIGRATIONS: ClassVar = {2: _TO_FORMAT_2, 3: _TO_FORMAT_3}
    FORMAT = max(MIGRATIONS)
    SCHEMA = ";".join([_FORMAT_1, *MIGRATIONS.values()])
    VERIFY = True
    IF_DAMAGED = "Restore it from a backup. Do not delete it: it holds what has been spent."
    IF_UNWRITABLE = (
        "If it exists, get access to it, since it holds what has been spent. If not, set "
        "privacy.ledger to a lasting place that you can write to."
    )

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.corpora, self.charges, self.erasures = Corpora(self), Charges(self), Erasures(self)

    @property
    def identity(self) -> str:
        return self.hash("identity")

    def knows(self, release: str) -> bool:
        return bool(self.column("SELECT 1 FROM releases WHERE id = ?", release))

    def release_ids(self) -> list[str]:
        return self.column("SELECT id FROM releases ORDER BY rowid")

    def is_part_of(self, other: "Ledger") -> bool:
        """Whether the other began as a copy of this one, and has all that this one has."""
        return (
            self.identity == other.identity
            and set(self.release_ids()) <= set(other.release_ids())
            and self.erasures.all() <= other.erasures.all()
        )

    def spent(
        self, subjects: Sequence[Subject], corpus: Corpus, budget: Budget | None = None
    ) -> Spend:
        """The most that any subject has spent."""
        return most_spent(set(self._histories(subjects, corpus)), budget)

    def total(self, corpus: Corpus, budget: Budget | None = None) -> Spend:
        """All the corpus's releases together, as if one record had been in each."""
        with self.transaction():
            own = self.corpora.match(corpus).possible
            if not own >= self.corpora.numbers():  # else the slow search could add none
                own |= self.corpora.edited(corpus)
            history = self.charges.of_corpus(corpus, own)
        return most_spent([history], budget)

    def affordable(
        self,
        subjects: Sequence[Subject],
        corpus: Corpus,
        guarantee: Guarantee | None,
        budget: Budget,
    ) -> list[bool]:
        """For each subject, whether one more release would stay within the budget."""
        histories = self._histories(subjects, corpus)
        is_fit = {history: fits(history, guarantee, budget) for history in set(histories)}
        return [is_fit[history] for history in histories]

    def check(
        self,
        subjects: Sequence[Subject],
        corpus: Corpus,
        guarantee: Guarantee | None,
        budget: Budget,
    ) -> None:
        """Raise if the corpus cannot afford the release.

        A text that it happens to share with another corpus is no reason to refuse all its records,
        and nor are a few persons' numbers. `affordable` says which those are, and `charge` does
        not accept them.
        """
        histories = self._histories(subjects, corpus, texts_elsewhere=False)
        few = POSSIBLE_SHARE * len(subjects) if corpus.person_column else 0
        self._require(histories, guarantee, budget, few)

    def charge(
        self,
        release: str,
        subjects: Sequence[Subject],
        corpus: Corpus,
        guarantee: Guarantee | None,
        budget: Budget,
    ) -> None:
        """Charge all the subjects or none. A release that is already entered is left alone."""
        if guarantee is not None and not guarantee.releasable:
            raise InputError("Seeded or textbook noise is for simulations; it cannot be released.")
        with self.transaction():
            if self.knows(release):
                return
            matches, edited = self.corpora.match(corpus), self.corpora.edited(corpus)
            histories = self.charges.histories(subjects, corpus, matches.possible, edited)
            self._require(histories, guarantee, budget)
            number, is_limited = self.corpora.enter(corpus, matches), math.isfinite(budget.epsilon)
            self.charges.add(release, subjects, guarantee, corpus, number, within_budget=is_limited)

    def forget(self, corpus: Corpus, erasures: Iterable[Erasure], stayed: Iterable[Name]) -> None:
        with self.transaction():
            number = self.corpora.enter(corpus, self.corpora.match(corpus))
            self.erasures.add(erasures, stayed, number)

    def _histories(
        self, subjects: Sequence[Subject], corpus: Corpus, *, texts_elsewhere: bool = True
    ) -> list[History]:
        with self.transaction():
            own, edited = self.corpora.match(corpus).possible, self.corpora.edited(corpus)
            return self.charges.histories(
                subjects, corpus, own, edited, texts_elsewhere=texts_elsewhere
            )

    def _require(
        self,
        histories: Sequence[History],
        guarantee: Guarantee | None,
        budget: Budget,
        tolerated: float = 0,
    ) -> None:
        """Raise if more than `tolerated` of these histories leave no room for the release."""
        refused = {h: n for h, n in Counter(histories).items() if not fits(h, guarantee, budget)}
        if sum(refused.values()) > tolerated:
            raise OverBudget(
                f"Nothing was released: {sum(refused.values()):,} of {len(histories):,} records "
                f"{objection(refused, guarantee, budget)} If these are other records that only "
                f"share a file name, ids, persons or texts with those in {self.path}, name a "
                "ledger for them in privacy.ledger."
            )
