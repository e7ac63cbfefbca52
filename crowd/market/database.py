"""The market's one SQLite file, which holds released text, workers and their answers."""

import secrets
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from corpus.errors import InputError

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"CVMK")
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE invitation (generation INTEGER NOT NULL);
INSERT INTO invitation VALUES (1);
CREATE TABLE hit_types (id TEXT PRIMARY KEY, request TEXT NOT NULL);
CREATE TABLE hits (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, type TEXT NOT NULL REFERENCES hit_types,
    token TEXT UNIQUE, annotation TEXT NOT NULL, project TEXT NOT NULL, texts INTEGER NOT NULL,
    created REAL NOT NULL, expires REAL NOT NULL, wanted INTEGER NOT NULL,
    received INTEGER NOT NULL DEFAULT 0 CHECK (received <= wanted),
    deleted INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX unfinished_hits ON hits (number, expires) WHERE received < wanted AND NOT deleted;
CREATE TABLE questions (hit INTEGER PRIMARY KEY REFERENCES hits, xml TEXT NOT NULL);
CREATE TABLE hit_groups (
    hit INTEGER NOT NULL REFERENCES hits, grp TEXT NOT NULL, PRIMARY KEY (hit, grp)
) WITHOUT ROWID;
CREATE TABLE workers (
    id TEXT PRIMARY KEY, name TEXT NOT NULL COLLATE NOCASE, prolific INTEGER NOT NULL,
    blocked INTEGER NOT NULL DEFAULT 0, UNIQUE (name, prolific)
);
CREATE TABLE seen (
    worker TEXT NOT NULL REFERENCES workers, grp TEXT NOT NULL, PRIMARY KEY (worker, grp)
) WITHOUT ROWID;
CREATE TABLE assignments (
    id TEXT PRIMARY KEY, hit INTEGER NOT NULL REFERENCES hits,
    worker TEXT NOT NULL REFERENCES workers, accepted REAL NOT NULL, deadline REAL NOT NULL,
    submitted REAL, answers TEXT, position INTEGER, decision TEXT, UNIQUE (hit, worker)
);
CREATE INDEX assignments_by_worker ON assignments (worker, submitted);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
COMMIT;
"""


def new_id(prefix: str) -> str:
    """Capitals and digits, as MTurk's ids are."""
    return prefix + secrets.token_hex(8).upper()


class Database:
    """One connection, one transaction at a time, and on disk before anyone is told so."""

    def __init__(self, path: Path) -> None:
        path.touch(mode=0o600)
        self._lock = threading.Lock()
        self._db = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
        self._db.row_factory = sqlite3.Row
        try:
            self._prepare(path)
        except BaseException:
            self._db.close()
            raise

    def _prepare(self, path: Path) -> None:
        foreign = InputError(f"{path} is not a market's database. Choose another folder.")
        try:
            (tables,) = self._db.execute("SELECT count(*) FROM sqlite_schema").fetchone()
        except sqlite3.DatabaseError:
            raise foreign from None
        if not tables:
            self._db.executescript(_SCHEMA)
        if self._db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise foreign
        if (version := self._db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
            raise InputError(
                f"{path} is a market of format {version}, and this crowdveil reads format "
                f"{FORMAT}. Upgrade crowdveil."
            )
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=1", "secure_delete=1"):
            self._db.execute(f"PRAGMA {pragma}")

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield self._db

    def scrub(self) -> None:
        """Empty the write-ahead log, where deleted text would otherwise linger."""
        with self._lock:
            self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            self._db.close()
