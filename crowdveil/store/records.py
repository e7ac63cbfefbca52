"""The private records, and their texts after PII removal."""

from collections.abc import Iterable
from operator import attrgetter

from crowd import Batch
from crowdveil.store.base import Part
from crowdveil.store.earlier_texts import IN_PAST, Past
from crowdveil.store.releases import IS_UNPROTECTED
from crowdveil.store.row_types import Release, StoredRecord

_VALUES = attrgetter(*StoredRecord.__slots__)
_OF_A_TEXT = (
    *("checks", "reviews", "added_labels", "part_answers", "eligible", "predictions"),
    *("departed", "edits", "archived_ids", "records"),
)
"""The tables whose rows are each about one text of one record."""


class StoredRecords(Part):
    def all(self) -> list[StoredRecord]:
        return self._rows(StoredRecord, "SELECT * FROM records ORDER BY position")

    def texts(self) -> list[str]:
        return self._column("SELECT text FROM records")

    def count(self) -> int:
        return self._value("SELECT count(*) FROM records")

    def units(self) -> int:
        """How many persons there are, or records if the data names no persons."""
        return self._value("SELECT count(DISTINCT person) + count(*) - count(person) FROM records")

    def uncovered(self) -> list[StoredRecord]:
        """The records whose present text no release has drawn on."""
        return self._rows(
            StoredRecord,
            "SELECT records.* FROM records LEFT JOIN covered USING (handle, digest) "
            "WHERE release IS NULL ORDER BY position",
        )

    def covered_by(self, release: Release) -> list[StoredRecord]:
        query = "SELECT records.* FROM covered JOIN records USING (handle) WHERE release = ?"
        return self._rows(StoredRecord, query, release.id)

    def shown_in(self, batch: Batch) -> list[StoredRecord]:
        query = "SELECT records.* FROM items JOIN records USING (handle) WHERE items.id = ?"
        return [row for item in batch.items for row in self._rows(StoredRecord, query, item.id)]

    def replace(self, records: Iterable[StoredRecord]) -> None:
        """Keep these in place of the old, and drop the predictions for any that have changed."""
        with self._transaction():
            self._db.execute("DELETE FROM records")
            self._db.executemany(
                "INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?)", map(_VALUES, records)
            )
            self._db.execute(
                "DELETE FROM predictions WHERE NOT EXISTS (SELECT 1 FROM records "
                "WHERE handle = predictions.handle AND digest = predictions.digest)"
            )

    def rewrites(self, past: Past) -> dict[str, str]:
        """By item."""
        query = f"SELECT id, text FROM items WHERE {IN_PAST}"
        return dict(self._db.execute(query, past.parameters))

    def erase(self, past: Past) -> None:
        """Erase the records, with their labels and rewrites. A rewrite's id stays valid."""
        with self._transaction():
            for query in (
                f"UPDATE items SET text = '', digest = '' WHERE {IN_PAST}",
                f"DELETE FROM covered WHERE {IN_PAST} AND {IS_UNPROTECTED}",
                *(f"DELETE FROM {table} WHERE {IN_PAST}" for table in _OF_A_TEXT),
            ):
                self._db.execute(query, past.parameters)
            self._db.executemany("DELETE FROM labels WHERE handle = ?", zip(past.handles))
            unshared = set(past.digests).difference(self._column("SELECT digest FROM records"))
            self._db.executemany("DELETE FROM quoted WHERE digest = ?", zip(unshared))
            self._db.execute("DELETE FROM redactions")
            self._db.execute("DELETE FROM model")  # it is fitted again when it is next needed


class Redactions(Part):
    """Texts after PII removal, each under a hash of the original and of the settings."""

    def all(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT key, text FROM redactions"))

    def add(self, redactions: Iterable[tuple[str, str]]) -> None:
        with self._transaction():
            self._db.executemany("REPLACE INTO redactions VALUES (?, ?)", redactions)

    def remove(self, keys: Iterable[str]) -> None:
        with self._transaction():
            self._db.executemany("DELETE FROM redactions WHERE key = ?", zip(keys))
