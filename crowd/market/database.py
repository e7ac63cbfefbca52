"""The market's one SQLite file, which holds released text, workers and their answers."""

import secrets
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar

from corpus.sqlite.database import SqliteFile

_SCHEMA = """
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
"""
_FORMAT_2 = """
ALTER TABLE invitation ADD COLUMN prolific INTEGER NOT NULL DEFAULT 1;
UPDATE invitation SET prolific = generation;
ALTER TABLE workers ADD COLUMN set_aside INTEGER NOT NULL DEFAULT 0;
ALTER TABLE workers ADD COLUMN study TEXT NOT NULL DEFAULT '';
ALTER TABLE assignments ADD COLUMN study TEXT NOT NULL DEFAULT '';
ALTER TABLE assignments ADD COLUMN collected INTEGER NOT NULL DEFAULT 0;
UPDATE assignments SET collected = 1 WHERE submitted IS NOT NULL;
ALTER TABLE hit_groups ADD COLUMN item TEXT;
-- The one version that the worker may be given again: they left its set, which was then withdrawn.
ALTER TABLE seen ADD COLUMN unanswered TEXT;
-- The most votes that a project's later rounds may ask for, and until when that holds.
CREATE TABLE outlook (project TEXT PRIMARY KEY, votes INTEGER NOT NULL, until REAL NOT NULL);
"""
_FORMAT_3 = """
-- When the project last published or announced work. It knows of no vote that was lost later.
ALTER TABLE outlook RENAME TO projects;
ALTER TABLE projects ADD COLUMN last_run REAL NOT NULL DEFAULT 0;
INSERT OR IGNORE INTO projects SELECT project, 0, max(expires), 0 FROM hits GROUP BY project;
-- The most that late answers may bring the cost of its HITs to, if it has a cap.
ALTER TABLE projects ADD COLUMN most_cents INTEGER;
ALTER TABLE workers ADD COLUMN set_aside_at REAL NOT NULL DEFAULT 0;
ALTER TABLE hits ADD COLUMN withdrawn_at REAL NOT NULL DEFAULT 0;
-- A HIT that replaces votes which count again. Nobody is given it until a run has learnt of that.
ALTER TABLE hits ADD COLUMN paused INTEGER NOT NULL DEFAULT 0;
-- The id of the send whose answers these are, and whether they differ from those of the first.
ALTER TABLE assignments ADD COLUMN send TEXT NOT NULL DEFAULT '';
ALTER TABLE assignments RENAME COLUMN collected TO corrected;
UPDATE assignments SET corrected = 0;
CREATE TABLE studies (id TEXT PRIMARY KEY, completion_url TEXT NOT NULL);
CREATE TABLE completions (
    worker TEXT NOT NULL REFERENCES workers, study TEXT NOT NULL, PRIMARY KEY (worker, study)
) WITHOUT ROWID;
"""


def new_id(prefix: str) -> str:
    """Capitals and digits, as MTurk's ids are."""
    return prefix + secrets.token_hex(8).upper()


class MarketDatabase(SqliteFile):
    """One connection, one transaction at a time, and on disk before anyone is told so."""

    KIND = "market database"
    APPLICATION_ID = int.from_bytes(b"CVMK")
    FORMAT = 3
    SCHEMA = _SCHEMA + _FORMAT_2 + _FORMAT_3
    MIGRATIONS: ClassVar = {2: _FORMAT_2, 3: _FORMAT_3}
    PRAGMAS = ("journal_mode = WAL", "foreign_keys = ON")
    IF_DAMAGED = "Restore it from a backup, or choose another folder."

    def __init__(self, path: Path) -> None:
        self._lock = threading.Lock()
        super().__init__(path)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, super().transaction() as db:
            yield db

    def scrub(self) -> None:
        """Empty the write-ahead log, where deleted text would otherwise linger."""
        with self._lock:
            self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            super().close()
