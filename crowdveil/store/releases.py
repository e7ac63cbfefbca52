"""The draws of a rewriter, and whether each has been paid for."""

import random
import secrets
from collections.abc import Sequence

from crowdveil.store.base import Part
from crowdveil.store.row_types import (
    NewRelease,
    PoolSource,
    Release,
    dump_guarantee,
    load_guarantee,
)

IS_PAID = "(release IS NULL OR release IN (SELECT id FROM releases WHERE NOT unpaid))"
IS_UNPROTECTED = "release IN (SELECT id FROM releases WHERE guarantee = 'null')"


def new_id() -> str:
    """For an item or a group. The letter keeps a spreadsheet from reading 1234e567 as a number."""
    return f"t{secrets.token_hex(8)}"


class Releases(Part):
    def all(self) -> list[Release]:
        rows = self._db.execute("SELECT * FROM releases ORDER BY rowid")
        return [
            Release(id, load_guarantee(guarantee), seed, bool(unpaid), pii)
            for id, guarantee, seed, unpaid, pii in rows
        ]

    def add(self, release: NewRelease, *, unpaid: bool) -> None:
        """Store the texts under random ids and in a random order."""
        rng = random.SystemRandom() if release.seed is None else random.Random(release.seed)
        name = secrets.token_hex(16)
        public = set(release.public)
        items: list[tuple] = [
            (new_id(), new_id(), text, name, None, None, 1, text in public) for text in release.pool
        ]
        for record, versions in release.rewrites:
            group = new_id()
            items += [
                (new_id(), group, text, name, record.handle, record.digest, number, False)
                for number, text in enumerate(versions, start=1)
            ]
        rng.shuffle(items)
        with self._transaction():
            self._db.execute(
                "INSERT INTO releases VALUES (?, ?, ?, ?, ?)",
                (name, dump_guarantee(release.guarantee), rng.getrandbits(63), unpaid, release.pii),
            )
            self._db.executemany(
                "INSERT INTO covered VALUES (?, ?, ?)",
                ((record.handle, record.digest, name) for record in release.records),
            )
            self._db.executemany(
                "INSERT INTO items (id, grp, text, release, handle, digest, version, is_public) "
                "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                items,
            )
            if release.source is not None:
                query = "INSERT INTO sources (release, source) VALUES (?, ?)"
                self._db.execute(query, (name, release.source))

    def source(self, release: Release) -> PoolSource | None:
        """None if the draw made all its texts itself, or has not been paid for."""
        query = f"SELECT source, rounds, digest, total FROM sources WHERE release = ? AND {IS_PAID}"
        return next(iter(self._rows(PoolSource, query, release.id)), None)

    def add_written(self, release: Release, texts: Sequence[str], source: PoolSource) -> None:
        """Add texts to the pool, and note what they were written for."""
        with self._transaction():
            self._db.executemany(
                "INSERT INTO items (id, grp, text, release) VALUES (?, ?, ?, ?)",
                ((new_id(), new_id(), text, release.id) for text in texts),
            )
            self._db.execute(
                "UPDATE sources SET rounds = ?, digest = ?, total = ? WHERE release = ?",
                (source.rounds, source.digest, source.total, release.id),
            )

    def mark_paid(self, release: Release) -> None:
        self._db.execute("UPDATE releases SET unpaid = 0 WHERE id = ?", (release.id,))

    def discard(self, release: Release) -> None:
        """Drop a release of which nothing was charged or sent."""
        with self._transaction():
            self._db.execute("DELETE FROM items WHERE release = ?", (release.id,))
            self._db.execute("DELETE FROM covered WHERE release = ?", (release.id,))
            self._db.execute("DELETE FROM sources WHERE release = ?", (release.id,))
            self._db.execute("DELETE FROM releases WHERE id = ?", (release.id,))

    def follow_texts(self) -> None:
        """Give what was drawn with no guarantee to the record that has its text under a new id.

        Under a guarantee, what is drawn for one record must not depend on another's text.
        """
        moves = self._moved_texts("covered", IS_UNPROTECTED)
        for table in ("covered", "items"):
            self._move(table, moves)

    def clear(self) -> None:
        with self._transaction():
            for table in ("releases", "covered", "sources", "items"):
                self._db.execute(f"DELETE FROM {table}")
