"""The texts that may be shown: rewrites, the texts of a pool, and control questions."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from crowdveil.store.base import Part
from crowdveil.store.earlier_texts import EarlierTexts
from crowdveil.store.releases import IS_PAID, new_id
from crowdveil.store.row_types import (
    Quotation,
    Release,
    StoredItem,
)

_ASKED = "id IN (SELECT item FROM asked)"
_CURRENT = "(handle, digest) IN (SELECT handle, digest FROM records)"


class Items(Part):
    """No query here gives out a text whose release has not been paid for."""

    def all(self) -> list[StoredItem]:
        return self._select("TRUE")

    def pool(self, release: Release) -> list[StoredItem]:
        """The texts that stand for no record, among which the rounds choose."""
        return self._offered("release = ? AND handle IS NULL", release.id)

    def unasked_rewrites(self, release: Release) -> list[StoredItem]:
        """Those not yet published, whose records are still in the data, unchanged."""
        return self._offered(
            f"release = ? AND NOT {_ASKED} AND {_CURRENT} AND original IS NULL", release.id
        )

    def current(self, release: Release) -> list[StoredItem]:
        """All but the rewrites of records that have changed or left the data."""
        return self._offered(f"release = ? AND (handle IS NULL OR {_CURRENT})", release.id)

    def unasked_controls(self) -> list[StoredItem]:
        return self._offered(f"answer IS NOT NULL AND NOT {_ASKED}")

    def controls(self) -> list[StoredItem]:
        return self._select("answer IS NOT NULL")

    def published(self) -> list[StoredItem]:
        """Every item that has left, control questions and vetoed texts included."""
        return self._select(_ASKED)

    def published_rewrites(self) -> list[StoredItem]:
        """Those whose records are still in the data, unchanged."""
        return self._select(f"{_ASKED} AND {_CURRENT}")

    def count_drawn_groups(self) -> int:
        """How many texts the releases made, counting the versions of a record as one."""
        return self._count_groups("release NOT NULL")

    def count_published_records(self) -> int:
        return self._count_groups(f"handle NOT NULL AND {_ASKED}")

    def quotations(self, count: int) -> list[Quotation]:
        """A few published texts, each beside the private record that it stands for, if any."""
        query = (
            "SELECT items.text, records.text, digest FROM items "
            "LEFT JOIN records USING (handle, digest) "
            f"WHERE answer IS NULL AND items.text > '' AND items.{_ASKED} "
            "ORDER BY items.rowid LIMIT ?"
        )
        rows = self._db.execute(query, (count,)).fetchall()
        EarlierTexts(self._database).note_quoted((digest, text) for _, text, digest in rows)
        return [Quotation(published, text) for published, text, _ in rows]

    def keep_controls(self, answers: Mapping[str, str]) -> None:
        """Keep these control questions as items like any other, and drop other unasked ones."""
        stored = {item.text: item.id for item in self.controls()}
        with self._transaction():
            self._db.executemany(
                f"DELETE FROM items WHERE id = ? AND NOT {_ASKED}",
                ((stored[text],) for text in stored.keys() - answers.keys()),
            )
            self._db.executemany(
                "INSERT INTO items (id, grp, text, answer) VALUES (?1, ?2, ?3, ?4) "
                "ON CONFLICT DO UPDATE SET answer = ?4",
                ((stored.get(text) or new_id(), new_id(), text, answers[text]) for text in answers),
            )

    def relabel_controls(self, new: Callable[[str], str]) -> None:
        changes = [(new(str(item.answer)), item.id) for item in self.controls()]
        self._db.executemany("UPDATE items SET answer = ? WHERE id = ?", changes)

    def add_copies(self, copies: Iterable[StoredItem]) -> None:
        """Keep those that are not kept yet. All else about each is as its original has it."""
        with self._transaction():
            self._db.executemany(
                "INSERT OR IGNORE INTO items "
                "(id, grp, text, release, handle, digest, version, is_public, original) "
                "SELECT ?, ?, text, release, handle, digest, version, is_public, id "
                "FROM items WHERE id = ?",
                ((copy.id, copy.group, copy.original) for copy in copies),
            )

    def rename(self) -> None:
        """Give every item and group a new id, so that no backend knows them."""
        groups: dict[str, str] = defaultdict(new_id)
        items = self._db.execute("SELECT id, grp FROM items").fetchall()
        with self._transaction():
            self._db.executemany(
                "UPDATE items SET id = ?, grp = ? WHERE id = ?",
                ((new_id(), groups[group], item) for item, group in items),
            )

    def public_texts(self, release: Release) -> dict[str, str]:
        """The texts of the pool that came from `data.public`, by item."""
        query = "SELECT id, text FROM items WHERE release = ? AND is_public"
        return dict(map(tuple, self._db.execute(query, (release.id,))))

    def add_public(self, release: Release, texts: Sequence[str]) -> None:
        with self._transaction():
            self._db.executemany(
                "INSERT INTO items (id, grp, text, release, is_public) VALUES (?, ?, ?, ?, 1)",
                ((new_id(), new_id(), text, release.id) for text in texts),
            )

    def drop_unasked(self, items: Collection[str]) -> int:
        """Delete those of these items that are in no batch, and count them."""
        query = f"DELETE FROM items WHERE id = ? AND NOT {_ASKED}"
        with self._transaction():
            return self._db.executemany(query, zip(items)).rowcount

    def drop_unpublished(self, items: Collection[str]) -> None:
        """Delete those of these items that have never left, before an `--ask-again` either."""
        query = f"DELETE FROM items WHERE id = ? AND NOT {_ASKED} AND id NOT IN "
        with self._transaction():
            self._db.executemany(query + "(SELECT item FROM earlier_asked)", zip(items))

    def veto(self, items: Collection[str]) -> None:
        with self._transaction():
            self._db.executemany("UPDATE items SET vetoed = 1 WHERE id = ?", zip(items))

    def count_vetoed_after_asking(self, release: Release) -> int:
        return self._count_groups(f"release = ? AND vetoed AND {_ASKED}", release.id)

    def _count_groups(self, condition: str, *parameters: str) -> int:
        query = f"SELECT count(DISTINCT grp) FROM items WHERE {condition} AND original IS NULL"
        return self._value(query, *parameters)

    def _offered(self, condition: str, *parameters: str) -> list[StoredItem]:
        """Items that may yet be asked about."""
        return self._select(f"{condition} AND NOT vetoed", *parameters)

    def _select(self, condition: str, *parameters: str) -> list[StoredItem]:
        return self._rows(
            StoredItem,
            f"SELECT id, text, grp, handle, answer, vetoed, original FROM items "
            f"WHERE {condition} AND {IS_PAID} ORDER BY rowid",
            *parameters,
        )
