"""The labels that the job gives the records, and those that the owner gives."""

from collections.abc import Iterable, Mapping
from typing import ClassVar

from crowdveil.store.part import Part
from crowdveil.store.rows import Label, LabelledRecord, Prediction, SampledRecord, StoredRecord

SKIPPED = "?"
"""In place of a label: the owner could not tell, and is not asked again."""


class Labels(Part):
    def by_handle(self) -> dict[str, Label]:
        rows = self._db.execute("SELECT handle, label, confidence, source FROM labels")
        return {handle: Label(*result) for handle, *result in rows}

    def table(self) -> list[LabelledRecord]:
        """The labelled records, in input order."""
        return self._rows(
            LabelledRecord,
            "SELECT position, id, label, round(confidence, 4), source "
            "FROM records JOIN labels USING (handle) ORDER BY position",
        )

    def by_label(self) -> dict[str, int]:
        """The number of records with each label, the commonest first."""
        return self._counts("label")

    def by_source(self) -> dict[str, int]:
        return self._counts("source")

    def replace(self, labels: Mapping[str, Label]) -> None:
        """Keep these labels, by their records' handles, in place of the old."""
        with self._transaction():
            self._db.execute("DELETE FROM labels")
            self._db.executemany(
                "INSERT INTO labels VALUES (?, ?, ?, ?)",
                ((handle, r.label, r.confidence, r.source) for handle, r in labels.items()),
            )

    def _counts(self, column: str) -> dict[str, int]:
        query = f"SELECT {column}, count(*) AS records FROM labels GROUP BY 1 ORDER BY records DESC"
        return dict(self._db.execute(query))


class StoredModel(Part):
    """The classifier, and what it has said of each record."""

    def arrays(self) -> bytes | None:
        return next(iter(self._column("SELECT arrays FROM model")), None)

    def keep(self, arrays: bytes) -> None:
        with self._transaction():
            self._db.execute("DELETE FROM model")
            self._db.execute("INSERT INTO model VALUES (?)", (arrays,))

    def predictions(self) -> dict[str, Prediction]:
        return {row.handle: row for row in self._rows(Prediction, "SELECT * FROM predictions")}

    def add(self, predictions: Iterable[Prediction]) -> None:
        with self._transaction():
            self._db.executemany(
                "REPLACE INTO predictions VALUES (?, ?, ?, ?)",
                ((p.handle, p.digest, p.probabilities, p.untaught) for p in predictions),
            )

    def clear(self) -> None:
        with self._transaction():
            self._db.execute("DELETE FROM model")
            self._db.execute("DELETE FROM predictions")


class Questions(Part):
    """Records that the owner is asked about, in the order of asking."""

    TABLE: ClassVar[str]

    def sample(self) -> list[SampledRecord]:
        return self._rows(
            SampledRecord,
            f"SELECT handle, records.digest, id, text, label FROM {self.TABLE} "
            f"JOIN records USING (handle) ORDER BY {self.TABLE}.rowid",
        )

    def unanswered(self) -> list[SampledRecord]:
        return [record for record in self.sample() if record.label is None]

    def answers(self) -> dict[str, str]:
        query = f"SELECT handle, label FROM {self.TABLE} WHERE label != ? ORDER BY rowid"
        return dict(self._db.execute(query, (SKIPPED,)))

    def add(self, records: Iterable[StoredRecord | SampledRecord]) -> None:
        with self._transaction():
            self._db.executemany(
                f"INSERT OR IGNORE INTO {self.TABLE} VALUES (?, ?, NULL)",
                ((record.handle, record.digest) for record in records),
            )

    def answer(self, handle: str, label: str) -> None:
        self._db.execute(f"UPDATE {self.TABLE} SET label = ? WHERE handle = ?", (label, handle))

    def remove(self, records: Iterable[SampledRecord]) -> None:
        with self._transaction():
            self._db.executemany(
                f"DELETE FROM {self.TABLE} WHERE handle = ?", ((r.handle,) for r in records)
            )

    def clear(self) -> None:
        self._db.execute(f"DELETE FROM {self.TABLE}")


class Checks(Questions):
    """A uniform sample of the records, in a random order, which the owner labels."""

    TABLE = "checks"

    def eligible(self) -> set[str]:
        """The handles of the records that had their chance to be drawn."""
        return set(self._column("SELECT handle FROM eligible"))

    def mark_all_eligible(self) -> None:
        self._db.execute("REPLACE INTO eligible SELECT handle, digest FROM records")


class Reviews(Questions):
    """Records chosen for what they teach. They are no fair sample, and enter no estimate."""

    TABLE = "reviews"
