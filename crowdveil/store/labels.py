"""The labels that the job gives the records, and those that the owner gives."""

from collections.abc import Iterable, Mapping

from crowdveil.store.part import Part
from crowdveil.store.rows import Label, LabelledRecord, SampledRecord, StoredRecord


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


class Checks(Part):
    """A uniform sample of the records, in a random order, which the owner labels."""

    def sample(self) -> list[SampledRecord]:
        return self._rows(
            SampledRecord,
            "SELECT handle, id, text, label FROM checks JOIN records USING (handle) "
            "ORDER BY checks.rowid",
        )

    def answers(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT handle, label FROM checks WHERE label IS NOT NULL"))

    def add(self, records: Iterable[StoredRecord]) -> None:
        with self._transaction():
            self._db.executemany(
                "INSERT INTO checks VALUES (?, ?, NULL)", ((r.handle, r.digest) for r in records)
            )

    def answer(self, handle: str, label: str) -> None:
        self._db.execute("UPDATE checks SET label = ? WHERE handle = ?", (label, handle))

    def clear(self) -> None:
        self._db.execute("DELETE FROM checks")
