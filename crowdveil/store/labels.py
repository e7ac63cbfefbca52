"""The label that the job has given each record."""

from collections.abc import Mapping

from crowdveil.store.base import Part
from crowdveil.store.row_types import Label, LabelledRecord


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
