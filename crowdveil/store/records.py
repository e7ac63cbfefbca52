"""The private records, and their texts after PII removal."""

import json
from collections.abc import Collection, Iterable
from operator import attrgetter

from crowd import Batch
from crowdveil.store.base import Part
from crowdveil.store.rows import Release, StoredRecord

_VALUES = attrgetter(*StoredRecord.__slots__)
_OF_A_TEXT = ("checks", "reviews", "added_labels", "part_answers", "eligible", "predictions")
"""The tables whose rows hold only for as long as their record has the same text."""


class StoredRecords(Part):
    def all(self) -> list[StoredRecord]:
        return self._rows(StoredRecord, "SELECT * FROM records ORDER BY position")

    def texts(self) -> list[str]:
        return self._column("SELECT text FROM records")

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

    def was_covered(self, handle: str) -> bool:
        """Whether a release drew on this record, which may since have left the data."""
        return bool(self._column("SELECT 1 FROM covered WHERE handle = ?", handle))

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

    def rewrites_ever(self, handles: Collection[str]) -> dict[str, str]:
        """By item. With those of the records' earlier texts, and from under their earlier ids."""
        query = """
            WITH gone AS (SELECT value FROM json_each(?))
            SELECT id, text FROM items WHERE handle IN gone OR (
                digest IN (SELECT digest FROM records WHERE handle IN gone)
                AND (handle, digest) NOT IN (SELECT handle, digest FROM records)
            )
        """
        return dict(self._db.execute(query, (json.dumps(list(handles)),)))

    def erase(self, handles: Collection[str]) -> None:
        """Erase the records, with their labels and rewrites. A rewrite's id stays valid."""
        with self._transaction():
            rewrites = self.rewrites_ever(handles)
            self._db.executemany("UPDATE items SET text = '' WHERE id = ?", zip(rewrites))
            for table in ("records", "labels", *_OF_A_TEXT):
                # With the answers that wait for an earlier text, under "handle:digest".
                query = f"DELETE FROM {table} WHERE handle BETWEEN ?1 AND ?1 || ';'"
                self._db.executemany(query, zip(handles))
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
