"""What a backend must remember between runs, in `crowd_*` tables of any SQLite file."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from corpus.sqlite.database import SqliteFile


class _Journal(SqliteFile):
    """The file's header may be another program's, so the format is kept in a table."""

    KIND = "crowd journal"
    FORMAT = 1
    SCHEMA = "CREATE TABLE IF NOT EXISTS crowd_format (version INTEGER PRIMARY KEY)"

    def _read_format(self) -> int:
        if not self.column("SELECT 1 FROM sqlite_master WHERE name = 'crowd_format'"):
            return 0
        return self.column("SELECT max(version) FROM crowd_format")[0] or 0

    def _write_format(self) -> None:
        self.db.execute("INSERT OR IGNORE INTO crowd_format VALUES (?)", (self.FORMAT,))


@contextmanager
def open_journal(path: Path, schema: str) -> Iterator[sqlite3.Connection]:
    """Connect, and make the tables of `schema`. Each `with connection:` commits durably."""
    with _Journal(path) as journal:
        journal.db.executescript(schema)
        journal.db.isolation_level = "DEFERRED"
        yield journal.db
