"""The local record of HITs and answers. It holds ids and labels, never text."""

import secrets
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path

from corpus.errors import InputError
from crowd.interface import Vote
from crowd.journal import open_journal
from crowd.mturk.hit_requests import History, Hit

FOR_AN_ITEM = 2
"""Marks a HIT that was withdrawn for one of its texts, while the others still need votes."""
_SCHEMA = """
CREATE TABLE IF NOT EXISTS crowd_service (service TEXT NOT NULL, project TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS crowd_hits (
    token TEXT PRIMARY KEY, batch TEXT NOT NULL,
    votes INTEGER NOT NULL, reward TEXT NOT NULL, price TEXT NOT NULL, repeat INTEGER NOT NULL,
    exclusion TEXT,                       -- the qualification that keeps earlier workers out
    sent REAL,                            -- written before the request, so set if it may exist
    hit_id TEXT, expires REAL,
    withdrawn INTEGER NOT NULL DEFAULT 0, -- the owner wants it gone: 1, or FOR_AN_ITEM
    state TEXT NOT NULL DEFAULT 'open'    -- then 'paid' (every vote in), or 'deleted'
);
CREATE TABLE IF NOT EXISTS crowd_hit_items (
    token TEXT NOT NULL, item TEXT NOT NULL, grp TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS crowd_hit_items_token ON crowd_hit_items (token);
CREATE TABLE IF NOT EXISTS crowd_answers (
    token TEXT NOT NULL, item TEXT NOT NULL, worker TEXT NOT NULL, label TEXT, seconds REAL,
    rejected INTEGER NOT NULL, PRIMARY KEY (token, item, worker)
);
CREATE TABLE IF NOT EXISTS crowd_earlier_answers (item TEXT NOT NULL, worker TEXT NOT NULL, label);
CREATE TRIGGER IF NOT EXISTS crowd_answer_changed AFTER UPDATE ON crowd_answers BEGIN
    INSERT INTO crowd_earlier_answers VALUES (old.item, old.worker, old.label);
END;
"""


@contextmanager
def open_records(path: Path, service: str) -> Iterator["HitRecords"]:
    with open_journal(path, _SCHEMA) as journal:
        row = journal.execute("SELECT service FROM crowd_service").fetchone()
        if row and row["service"] != service:
            if journal.execute("SELECT 1 FROM crowd_hits WHERE sent IS NOT NULL").fetchone():
                raise InputError(
                    f"This run's HITs are at {row['service']}, not {service}. Set the endpoint "
                    "back, or give the project another run_dir."
                )
            # No text ever left for the old place, so its plans can be made again for the new.
            with journal:
                for table in ("crowd_service", "crowd_hits", "crowd_hit_items"):
                    journal.execute(f"DELETE FROM {table}")
        yield HitRecords(journal, service)


class HitRecords:
    """Each method is one transaction."""

    def __init__(self, journal: sqlite3.Connection, service: str) -> None:
        self._db = journal
        self._service = service

    def project(self) -> str:
        return self._db.execute("SELECT project FROM crowd_service").fetchone()[0]

    def hits(self, where: str = "1", *values: object) -> list[sqlite3.Row]:
        query = f"SELECT * FROM crowd_hits WHERE {where} ORDER BY rowid"
        return self._db.execute(query, values).fetchall()

    def items(self, token: str) -> list[str]:
        query = "SELECT item FROM crowd_hit_items WHERE token = ? ORDER BY rowid"
        return [item for (item,) in self._db.execute(query, (token,))]

    def history(self) -> History:
        history = defaultdict(list)
        for group, token in self._db.execute("SELECT grp, token FROM crowd_hit_items"):
            history[group].append(token)
        return history

    def committed(self) -> Decimal:
        """The most that the HITs so far can cost, with any late work beyond their places.

        A deleted one costs only the work it got.
        """
        rows = self._db.execute(
            "SELECT price, max(votes * (state != 'deleted'), (SELECT count(DISTINCT worker) "
            "FROM crowd_answers a WHERE a.token = h.token)) FROM crowd_hits h"
        )
        return sum((Decimal(price) * count for price, count in rows), Decimal(0))

    def add(self, batch: str, hits: Sequence[Hit]) -> None:
        with self._db:
            # This takes the write lock, so that two processes cannot both add the batch.
            self._db.execute(
                "INSERT INTO crowd_service SELECT ?, ? "
                "WHERE NOT EXISTS (SELECT 1 FROM crowd_service)",
                (self._service, secrets.token_hex(16)),
            )
            if self.hits("batch = ?", batch):
                return
            for hit in hits:
                token = secrets.token_hex(16)
                self._db.execute(
                    "INSERT INTO crowd_hits (token, batch, votes, reward, price, repeat) "
                    "VALUES (?, ?, ?, ?, ?, ?)",
                    (token, batch, hit.votes, str(hit.reward), str(hit.price), hit.repeat),
                )
                self._db.executemany(
                    "INSERT INTO crowd_hit_items VALUES (?, ?, ?)",
                    ((token, item.id, item.group) for item in hit.items),
                )

    def update(self, token: str, **columns: object) -> None:
        assignments = ", ".join(f"{name} = :{name}" for name in columns)
        with self._db:
            query = f"UPDATE crowd_hits SET {assignments} WHERE token = :token"
            self._db.execute(query, {**columns, "token": token})

    def exclude(self, batch: str, qualification: str) -> None:
        with self._db:
            query = "UPDATE crowd_hits SET exclusion = ? WHERE batch = ?"
            self._db.execute(query, (qualification, batch))

    def withdraw(self, items: Collection[str] | None = None, where: str = "1") -> int:
        """Mark every HIT, or those that show one of `items`, as wanted gone, and count them."""
        rows = self._db.execute("SELECT token, item FROM crowd_hit_items").fetchall()
        tokens = {token for token, item in rows if items is None or item in items}
        with self._db:
            return self._db.executemany(
                f"UPDATE crowd_hits SET withdrawn = ? WHERE {where} AND token = ? "
                "AND NOT withdrawn",
                ((1 if items is None else FOR_AN_ITEM, token) for token in tokens),
            ).rowcount

    def lapsed(self) -> dict[str, int]:
        """For each item, the places left empty in the HITs that were withdrawn for an item."""
        answered = dict(
            self._db.execute("SELECT token, count(DISTINCT worker) FROM crowd_answers GROUP BY 1")
        )
        places: Counter[str] = Counter()
        for hit in self.hits("withdrawn = ?", FOR_AN_ITEM):
            for item in self.items(hit["token"]):
                places[item] += max(hit["votes"] - answered.get(hit["token"], 0), 0)
        return dict(+places)

    def earlier_workers(self, batch: str) -> list[str]:
        """Whoever has answered on one of the batch's records in another batch."""
        rows = self._db.execute(
            "SELECT DISTINCT worker FROM crowd_answers JOIN crowd_hit_items USING (token, item) "
            "JOIN crowd_hits USING (token) WHERE batch != ?1 AND grp IN "
            "(SELECT grp FROM crowd_hit_items JOIN crowd_hits USING (token) WHERE batch = ?1)",
            (batch,),
        )
        return [worker for (worker,) in rows]

    def record(self, token: str, rejected: Mapping[Vote, bool]) -> None:
        with self._db:
            self._db.executemany(
                "INSERT INTO crowd_answers VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE "
                "SET label = excluded.label, rejected = excluded.rejected "
                "WHERE (label, rejected) IS NOT (excluded.label, excluded.rejected)",
                ((token, v.item, v.worker, v.label, v.seconds, no) for v, no in rejected.items()),
            )

    def retracted(self) -> list[Vote]:
        rows = self._db.execute(
            "SELECT item, worker, label FROM crowd_earlier_answers "
            "EXCEPT SELECT item, worker, label FROM crowd_answers WHERE NOT rejected"
        )
        return [Vote(*row) for row in rows]

    def votes(self) -> list[Vote]:
        rows = self._db.execute(
            "SELECT item, worker, label, seconds, min(rowid) AS first FROM crowd_answers "
            "WHERE NOT rejected GROUP BY item, worker ORDER BY first"
        )
        return [Vote(*row[:4]) for row in rows]
