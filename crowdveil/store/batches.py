"""The batches that the crowd was sent, and the items in each."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime
from decimal import Decimal

from crowd import Batch, Item
from crowdveil.store.base import Part
from crowdveil.store.label_history import Editions
from crowdveil.store.row_types import Release, SentBatch


class Batches(Part):
    def any(self) -> bool:
        return bool(self._column("SELECT 1 FROM batches LIMIT 1"))

    def all(self) -> list[SentBatch]:
        sizes = dict(self._db.execute("SELECT batch, count(*) FROM asked GROUP BY batch"))
        query = "SELECT name, release, started, votes, cost FROM batches ORDER BY rowid"
        return [
            SentBatch(name, release, started, votes, cost and Decimal(cost), sizes.get(name, 0))
            for name, release, started, votes, cost in self._db.execute(query)
        ]

    def rounds(self) -> list[SentBatch]:
        """All but those that only asked again for votes that lapsed or were set aside."""
        replacing = set(self._column("SELECT name FROM batches WHERE replaces"))
        return [batch for batch in self.all() if batch.name not in replacing]

    def unsent(self) -> list[Batch]:
        """Those whose sending was cut short."""
        query = "SELECT name, votes FROM batches WHERE NOT sent ORDER BY rowid"
        return [
            Batch(name, self._items_of(name), votes)
            for name, votes in self._db.execute(query).fetchall()
        ]

    def asked(self) -> set[str]:
        """The ids of all the items in any batch."""
        return set(self._column("SELECT item FROM asked"))

    def add(
        self, batch: Batch, release: Release, cost: Decimal | None, *, replaces: bool = False
    ) -> None:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        dollars = None if cost is None else str(cost)
        edition = Editions(self._database).history().today
        with self._transaction():
            self._db.execute(
                "INSERT INTO batches (name, release, votes, cost, started, replaces, edition) "
                "VALUES (?, ?, ?, ?, ?, ?, ?)",
                (batch.name, release.id, batch.votes, dollars, now, replaces, edition),
            )
            self._db.executemany(
                "INSERT INTO asked (batch, item) VALUES (?, ?)",
                ((batch.name, item.id) for item in batch.items),
            )

    def add_recipients(self, batch: Batch, recipients: Iterable[str]) -> None:
        """Before each try at sending, since the settings may have changed since the last."""
        known = json.loads(self._value("SELECT recipients FROM batches WHERE name = ?", batch.name))
        every = json.dumps(list(dict.fromkeys([*known, *recipients])))
        self._db.execute("UPDATE batches SET recipients = ? WHERE name = ?", (every, batch.name))

    def mark_sent(self, batch: Batch) -> None:
        self._db.execute("UPDATE batches SET sent = 1 WHERE name = ?", (batch.name,))

    def _items_of(self, batch: str) -> tuple[Item, ...]:
        query = (
            "SELECT id, text, grp FROM asked JOIN items ON id = item WHERE batch = ? "
            "AND NOT vetoed ORDER BY asked.rowid"
        )
        return tuple(self._rows(Item, query, batch))
