"""The owner's own answers: those of `check` and `review`, and the known labels."""

from collections.abc import Callable, Iterable
from typing import ClassVar

from crowdveil.store.base import TEXT_IS_GONE, Part
from crowdveil.store.label_history import Bounds
from crowdveil.store.row_types import SampledRecord, StoredRecord

NO_LABEL = "?"
"""An answer: none of the labels fits, or the owner cannot tell. They are not asked again."""


class Questions(Part):
    """Records that the owner is asked about, in the order of asking.

    An answer is about a text. While no record has that text, it is kept but not used. A record's
    known label, if it has one, answers for it.
    """

    TABLE: ClassVar[str]

    def all(self) -> list[SampledRecord]:
        return self._rows(
            SampledRecord,
            f"SELECT handle, digest, id, text, coalesce(known_label, label) FROM {self.TABLE} "
            "JOIN records USING (handle, digest) LEFT JOIN known_labels USING (handle) "
            f"ORDER BY {self.TABLE}.rowid",
        )

    def unanswered(self) -> list[SampledRecord]:
        return [record for record in self.all() if record.label is None]

    def answers(self) -> dict[str, str]:
        return {r.handle: r.label for r in self.all() if r.label and r.label != NO_LABEL}

    def given(self) -> list[SampledRecord]:
        """Every answer. One whose text is not in the data has an empty id and text."""
        return self._rows(
            SampledRecord,
            f"SELECT handle, digest, ifnull(id, ''), ifnull(text, ''), label FROM {self.TABLE} "
            "LEFT JOIN records USING (handle, digest) WHERE label NOT NULL "
            f"ORDER BY {self.TABLE}.rowid",
        )

    def add(self, records: Iterable[StoredRecord | SampledRecord]) -> None:
        with self._transaction():
            self._db.executemany(
                f"INSERT INTO {self.TABLE} VALUES (?1, ?2, NULL) "
                "ON CONFLICT DO UPDATE SET digest = ?2, label = NULL WHERE digest != ?2",
                ((record.handle, record.digest) for record in records),
            )

    def answer(self, record: StoredRecord | SampledRecord, label: str) -> None:
        self._db.execute(
            f"INSERT INTO {self.TABLE} VALUES (?1, ?2, ?3) "
            "ON CONFLICT DO UPDATE SET digest = ?2, label = ?3",
            (record.handle, record.digest, label),
        )

    def relabel(self, new: Callable[[str], str | None]) -> None:
        """Replace each label. None opens the question again."""
        changes = [(new(str(record.label)), record.handle) for record in self.given()]
        self._db.executemany(f"UPDATE {self.TABLE} SET label = ? WHERE handle = ?", changes)

    def follow_texts(self) -> None:
        """Give each row whose text has moved to another id to that record."""
        self._follow_texts(self.TABLE, "label NOT NULL")


class Checks(Questions):
    """Records in a uniformly random order. The first `size` are the owner's sample."""

    TABLE = "checks"

    @property
    def size(self) -> int | None:
        """None if all the rows are the sample."""
        return self._database.get("sample_size")

    def sample(self) -> list[SampledRecord]:
        return self.all()[: self.size]

    def unanswered(self) -> list[SampledRecord]:
        return [record for record in self.sample() if record.label is None]

    def eligible(self) -> set[str]:
        """The handles of the records that had their chance to be drawn."""
        return set(self._column("SELECT handle FROM eligible JOIN records USING (handle, digest)"))

    def redraw(self, order: Iterable[StoredRecord], size: int) -> None:
        """Keep a new order, drawn from all of today's records, with the answers so far.

        An answer whose text is away has no place in it, and waits among the reviews.
        """
        given = {record.handle: record.label for record in self.given() if record.id}
        with self._transaction():
            self._db.execute(
                "INSERT OR IGNORE INTO reviews "
                f"SELECT * FROM checks WHERE label NOT NULL AND {TEXT_IS_GONE}"
            )
            self._db.execute("DELETE FROM checks")
            self._db.executemany(
                "INSERT INTO checks VALUES (?, ?, ?)",
                ((record.handle, record.digest, given.get(record.handle)) for record in order),
            )
            self._db.execute("DELETE FROM eligible")
            self._db.execute("INSERT INTO eligible SELECT handle, digest FROM records")
            self._database.put("sample_size", size)

    def follow_texts(self) -> None:
        super().follow_texts()
        self._follow_texts("eligible", "FALSE")


class Known(Questions):
    """The labels that the owner had in hand. The rows here are those of `add_labels`."""

    TABLE = "added_labels"

    def answers(self) -> dict[str, str]:
        """With those in the data's own column, which come first."""
        return dict(self._db.execute("SELECT * FROM known_labels"))

    def remove(self, record: StoredRecord) -> None:
        for table in ("added_labels", "part_answers"):
            self._db.execute(f"DELETE FROM {table} WHERE handle = ?", (record.handle,))


class PartAnswers(Part):
    """With several labels: what still holds of answers that a change has put in doubt.

    Each has two bounds: the labels that the record surely has, and all those that it may have.
    """

    def all(self) -> dict[str, Bounds]:
        """By handle, for today's texts. A cell of data.known counts before an answer."""
        query = (
            "SELECT handle, least, most FROM part_answers JOIN records USING (handle, digest) "
            "ORDER BY in_column"
        )
        return {handle: (least, most) for handle, least, most in self._db.execute(query)}

    def any_answered(self) -> bool:
        return bool(self._column("SELECT 1 FROM part_answers WHERE NOT in_column"))

    def add(
        self, bounds: Iterable[tuple[StoredRecord | SampledRecord, Bounds]], in_column: bool = False
    ) -> None:
        """The column's are all of its cells, and take the place of those that it had."""
        self._db.execute("DELETE FROM part_answers WHERE in_column AND ?", (in_column,))
        self._db.executemany(
            "REPLACE INTO part_answers VALUES (?, ?, ?, ?, ?)",
            ((record.handle, record.digest, *both, in_column) for record, both in bounds),
        )

    def relabel(self, new: Callable[[Bounds], Bounds | None]) -> None:
        rows = self._db.execute("DELETE FROM part_answers RETURNING *").fetchall()
        self._db.executemany(
            "INSERT INTO part_answers VALUES (?, ?, ?, ?, ?)",
            [(*row[:2], *both, row[4]) for row in rows if (both := new((row[2], row[3])))],
        )

    def follow_texts(self) -> None:
        self._follow_texts("part_answers", "TRUE")


class Reviews(Questions):
    """Records chosen for what the model can learn from them. They are no fair sample."""

    TABLE = "reviews"
    _AIM = "sitting"  # the key under which the store's formats keep `aim`

    @property
    def aim(self) -> tuple[int | None, str | None]:
        """The size and the label that the open questions were chosen for."""
        size, label = self._database.get(self._AIM) or (None, None)
        return size, label

    def replace_open(
        self, records: Iterable[StoredRecord], size: int | None = None, label: str | None = None
    ) -> None:
        """Ask about these records, in place of those that have no answer yet."""
        with self._transaction():
            self._db.execute("DELETE FROM reviews WHERE label IS NULL")
            self.add(records)
            self._database.put(self._AIM, [size, label])
