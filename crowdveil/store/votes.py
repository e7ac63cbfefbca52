"""What was asked of the crowd, and what it answered."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from decimal import Decimal

from crowd import Batch, Item, Vote
from crowdveil.store.part import Part
from crowdveil.store.rows import Release, SentBatch, StoredVote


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

    def add(self, batch: Batch, release: Release, cost: Decimal | None) -> None:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        with self._transaction():
            self._db.execute(
                "INSERT INTO batches (name, release, votes, cost, started) VALUES (?, ?, ?, ?, ?)",
                (batch.name, release.id, batch.votes, None if cost is None else str(cost), now),
            )
            self._db.executemany(
                "INSERT INTO asked (batch, item) VALUES (?, ?)",
                ((batch.name, item.id) for item in batch.items),
            )

    def mark_sent(self, batch: Batch) -> None:
        self._db.execute("UPDATE batches SET sent = 1 WHERE name = ?", (batch.name,))

    def _items_of(self, batch: str) -> tuple[Item, ...]:
        query = (
            "SELECT id, text, grp FROM asked JOIN items ON id = item WHERE batch = ? "
            "AND NOT vetoed ORDER BY asked.rowid"
        )
        return tuple(self._rows(Item, query, batch))


class Votes(Part):
    """An abstention is a vote whose label is None, and counts as an answer."""

    def any(self) -> bool:
        return bool(self._column("SELECT 1 FROM votes LIMIT 1"))

    def all(self) -> list[StoredVote]:
        """Those that count, which the votes on a vetoed text do not."""
        return self._rows(
            StoredVote,
            "SELECT id, grp, version, worker, label FROM votes JOIN items ON id = item "
            "WHERE NOT vetoed ORDER BY items.rowid, worker",
        )

    def add(self, votes: Iterable[Vote]) -> int:
        """Keep these, beside earlier ones that the backend no longer has. Counts the changes."""
        with self._transaction():
            return self._db.executemany(
                "INSERT INTO votes SELECT ?1, ?2, ?3, ?4 WHERE ?1 IN (SELECT item FROM asked) "
                "ON CONFLICT DO UPDATE SET label = coalesce(?3, label), seconds = ?4 "
                "WHERE label IS NOT coalesce(?3, label) OR seconds IS NOT ?4",
                ((vote.item, vote.worker, vote.label, vote.seconds) for vote in votes),
            ).rowcount

    def by_label(self) -> dict[str | None, int]:
        """The number of votes for each label, the commonest first."""
        query = "SELECT label, count(*) AS votes FROM votes GROUP BY label ORDER BY votes DESC"
        return dict(self._db.execute(query))

    def count_workers(self) -> int:
        return self._value("SELECT count(DISTINCT worker) FROM votes")

    def standings(self) -> dict[str, list[int]]:
        """For each item, the number of votes for each label that has any, the largest first."""
        counts = defaultdict(list)
        for item, count in self._db.execute(
            "SELECT item, count(*) FROM votes WHERE label IS NOT NULL GROUP BY item, label "
            "ORDER BY count(*) DESC"
        ):
            counts[item].append(count)
        return dict(counts)

    def wanted(self) -> dict[str, int]:
        """How many answers each published item has been asked for, over all its batches."""
        return dict(self._db.execute("SELECT item, wanted FROM progress"))

    def missing(self, release: Release) -> int:
        """The answers still awaited, but for those on vetoed texts and on records that are gone."""
        query = (
            "SELECT total(wanted - waived - answers) FROM progress WHERE release = ? "
            "AND wanted - waived > answers AND (SELECT NOT vetoed AND (handle IS NULL OR EXISTS "
            "(SELECT 1 FROM records WHERE handle = items.handle)) FROM items WHERE id = item)"
        )
        return int(self._value(query, release.id))

    def waive_missing(self) -> None:
        query = (
            "SELECT wanted - waived - answers, item FROM progress WHERE wanted - waived > answers"
        )
        with self._transaction():
            self._db.executemany(
                "UPDATE asked SET waived = waived + ?1 "
                "WHERE rowid = (SELECT max(rowid) FROM asked WHERE item = ?2)",
                self._db.execute(query).fetchall(),
            )

    def clear(self) -> None:
        """Drop the votes, the batches that asked for them, and the backend's journal."""
        journal = self._column("SELECT name FROM sqlite_master WHERE name GLOB 'crowd_*'")
        with self._transaction():
            for table in ("batches", "asked", "votes"):
                self._db.execute(f"DELETE FROM {table}")
            for table in journal:
                self._db.execute(f"DROP TABLE IF EXISTS {table}")
