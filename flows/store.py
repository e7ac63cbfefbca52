"""The run store: everything that a job has read, drawn, sent and received."""

import secrets
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal

from crowd import Batch, Item, Vote
from dprewrite import Guarantee
from flows.database import Database
from flows.ledger import load_guarantee

STORE_NAME = "store.sqlite"

_SCHEMA = """
-- The data file as last read. A handle is a keyed hash of the id, and a digest of the text.
CREATE TABLE records (
    handle TEXT PRIMARY KEY, digest TEXT NOT NULL, position INTEGER NOT NULL,
    id TEXT NOT NULL, text TEXT NOT NULL, gold TEXT, person TEXT
);
CREATE TABLE redactions (key TEXT PRIMARY KEY, text TEXT NOT NULL);

-- One draw of a rewriter, and the records that it drew on.
CREATE TABLE releases (
    id TEXT PRIMARY KEY, guarantee TEXT NOT NULL, seed INTEGER NOT NULL,
    unpaid INTEGER NOT NULL, pii TEXT NOT NULL
);
CREATE TABLE covered (
    handle TEXT NOT NULL, digest TEXT NOT NULL, release TEXT NOT NULL,
    PRIMARY KEY (handle, digest)
);

-- Texts that may be shown, in a random order. A rewrite has a handle, and a control an answer.
CREATE TABLE items (
    id TEXT PRIMARY KEY, grp TEXT NOT NULL, text TEXT NOT NULL, release TEXT,
    handle TEXT, digest TEXT, version INTEGER NOT NULL DEFAULT 1, answer TEXT
);
CREATE TABLE batches (
    name TEXT PRIMARY KEY, release TEXT NOT NULL, votes INTEGER NOT NULL, cost TEXT,
    started TEXT NOT NULL, sent INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE asked (
    batch TEXT NOT NULL, item TEXT NOT NULL, waived INTEGER NOT NULL DEFAULT 0, UNIQUE (item, batch)
);
CREATE TABLE votes (
    item TEXT NOT NULL, worker TEXT NOT NULL, label TEXT, seconds REAL, UNIQUE (item, worker)
);

-- Results, and the owner's own labels for a sample.
CREATE TABLE labels (
    handle TEXT PRIMARY KEY, label TEXT NOT NULL, confidence REAL, source TEXT NOT NULL
);
CREATE TABLE checks (handle TEXT PRIMARY KEY, digest TEXT NOT NULL, label TEXT);

-- How many answers each published item is to have, and has. An abstention is an answer.
CREATE VIEW progress AS
SELECT asked.item, min(batches.release) AS release, sum(batches.votes) AS wanted,
    sum(asked.waived) AS waived,
    (SELECT count(*) FROM votes WHERE votes.item = asked.item) AS answers
FROM asked JOIN batches ON batches.name = asked.batch GROUP BY asked.item
"""


@dataclass(frozen=True)
class Release:
    id: str
    guarantee: Guarantee | None
    seed: int
    """For the order of its batches, so that a preview shows what will be sent. Not for noise."""
    unpaid: bool
    """Drawn but not yet charged, and so not to be shown to anyone."""


class Store(Database):
    KIND = "run store"
    APPLICATION_ID = 0x43565253
    FORMAT = 1
    SCHEMA = _SCHEMA

    def records(self) -> list[sqlite3.Row]:
        return self.db.execute("SELECT * FROM records ORDER BY position").fetchall()

    def releases(self) -> list[Release]:
        rows = self.db.execute("SELECT id, guarantee, seed, unpaid FROM releases ORDER BY rowid")
        return [
            Release(id, load_guarantee(guarantee), seed, bool(unpaid))
            for id, guarantee, seed, unpaid in rows
        ]

    def unsent_batches(self) -> list[Batch]:
        """Those whose sending was cut short."""
        query = "SELECT name, votes FROM batches WHERE NOT sent ORDER BY rowid"
        return [
            Batch(name, self._items_of(name), votes)
            for name, votes in self.db.execute(query).fetchall()
        ]

    def has_batches(self) -> bool:
        return bool(self.column("SELECT 1 FROM batches LIMIT 1"))

    def published(self) -> list[sqlite3.Row]:
        """Every item that has left, control questions included, with its progress."""
        return self.db.execute(
            "SELECT items.*, wanted, answers FROM items JOIN progress ON item = id "
            "ORDER BY items.rowid"
        ).fetchall()

    def missing_answers(self, release: Release) -> int:
        """The answers still awaited, but for those on records that have left the data."""
        query = (
            "SELECT total(max(wanted - waived - answers, 0)) FROM progress "
            "JOIN items ON id = item "
            "WHERE progress.release = ? "
            "AND (handle IS NULL OR handle IN (SELECT handle FROM records))"
        )
        return int(self.column(query, release.id)[0])

    def waive_missing_answers(self) -> None:
        query = (
            "SELECT wanted - waived - answers, item FROM progress WHERE wanted - waived > answers"
        )
        with self.transaction():
            self.db.executemany(
                "UPDATE asked SET waived = waived + ?1 "
                "WHERE rowid = (SELECT max(rowid) FROM asked WHERE item = ?2)",
                self.db.execute(query).fetchall(),
            )

    def add_batch(self, batch: Batch, release: Release, cost: Decimal | None) -> None:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        with self.transaction():
            self.db.execute(
                "INSERT INTO batches (name, release, votes, cost, started) VALUES (?, ?, ?, ?, ?)",
                (batch.name, release.id, batch.votes, None if cost is None else str(cost), now),
            )
            self.db.executemany(
                "INSERT INTO asked VALUES (?, ?, 0)",
                ((batch.name, item.id) for item in batch.items),
            )

    def add_votes(self, votes: Iterable[Vote]) -> None:
        """Keep these votes, beside earlier ones that the backend no longer has."""
        with self.transaction():
            self.db.executemany(
                "INSERT INTO votes SELECT ?1, ?2, ?3, ?4 WHERE ?1 IN (SELECT item FROM asked) "
                "ON CONFLICT DO UPDATE SET label = coalesce(?3, label), seconds = ?4",
                ((vote.item, vote.worker, vote.label, vote.seconds) for vote in votes),
            )

    def discard(self, release: Release) -> None:
        """Drop a release of which nothing was charged or sent."""
        with self.transaction():
            self.db.execute("DELETE FROM items WHERE release = ?", (release.id,))
            self.db.execute("DELETE FROM covered WHERE release = ?", (release.id,))
            self.db.execute("DELETE FROM releases WHERE id = ?", (release.id,))

    def start_over(self) -> None:
        """Drop all that was drawn and voted; only for a job that nobody has seen any of."""
        with self.transaction():
            for table in ("releases", "covered", "items"):
                self.db.execute(f"DELETE FROM {table}")
            self.clear_votes()

    def clear_votes(self) -> None:
        """Drop the batches, votes and labels, and keep what was drawn."""
        journal = self.column("SELECT name FROM sqlite_master WHERE name GLOB 'crowd_*'")
        with self.transaction():
            for table in ("batches", "asked", "votes", "labels"):
                self.db.execute(f"DELETE FROM {table}")
            for table in journal:
                self.db.execute(f"DROP TABLE IF EXISTS {table}")
            self.put("results", None)
            self.put("closed", False)
            self.put("withdrawn", False)

    def _items_of(self, batch: str) -> tuple[Item, ...]:
        rows = self.db.execute(
            "SELECT id, text, grp FROM asked JOIN items ON id = item WHERE batch = ? "
            "ORDER BY asked.rowid",
            (batch,),
        )
        return tuple(Item(*row) for row in rows)


def new_id() -> str:
    """For an item or a group. The letter keeps a spreadsheet from reading 1234e567 as a number."""
    return f"t{secrets.token_hex(8)}"
