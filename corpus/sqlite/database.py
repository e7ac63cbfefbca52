"""SQLite files that only their owner reads, with a format, migrations and real transactions."""

import hashlib
import hmac
import json
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar, Self

from corpus.errors import InputError
from corpus.sqlite.connection import Faults, connect

_SYNCHRONOUS = "FULL"


class SqliteFile:
    """A subclass names its kind, format and schema. This creates, checks and migrates the file.

    A file that is damaged, read-only or out of room raises `StorageError`, at whichever query
    first meets the fault.
    """

    KIND: ClassVar[str]
    APPLICATION_ID: ClassVar[int]
    FORMAT: ClassVar[int]
    SCHEMA: ClassVar[str]
    """The SQL that makes a new file of the newest format."""
    MIGRATIONS: ClassVar[dict[int, str]] = {}
    """For each format from 2, the SQL that makes it of the one before."""
    PRAGMAS: ClassVar[tuple[str, ...]] = ()
    VERIFY: ClassVar[bool] = False
    """Read every page on opening, for a file in which a lost row must not pass unnoticed."""
    TIMEOUT: ClassVar[float] = 60
    IF_DAMAGED: ClassVar[str] = "Restore it from a backup."
    IF_UNWRITABLE: ClassVar[str] = "Make it and its folder writable, or choose another place."

    def __init__(self, path: Path) -> None:
        self.path = path
        self.faults = Faults(path, self.KIND, self.IF_DAMAGED, self.IF_UNWRITABLE)
        self.db: sqlite3.Connection = connect(self.faults, timeout=self.TIMEOUT)
        try:
            self._prepare()
        except BaseException:
            self.db.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.db.close()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All or nothing, with the write lock held. One inside another is part of it."""
        if self.db.in_transaction:
            yield self.db
            return
        self.db.execute("BEGIN IMMEDIATE")
        with self.db:
            yield self.db

    def column(self, query: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.db.execute(query, parameters).fetchall()]

    def _prepare(self) -> None:
        self.db.execute("PRAGMA secure_delete = ON")
        self.db.execute(f"PRAGMA synchronous = {_SYNCHRONOUS}")
        if self.VERIFY and self.column("PRAGMA quick_check(1)") != ["ok"]:
            raise self.faults.damaged()
        if self._checked_format() < self.FORMAT:
            with self.transaction():
                self._upgrade(self._checked_format())  # another process may have got there first
        for pragma in self.PRAGMAS:
            self.db.execute(f"PRAGMA {pragma}")

    def _checked_format(self) -> int:
        if (found := self._read_format()) > self.FORMAT:
            raise InputError(
                f"{self.path} is a {self.KIND} of format {found}, and this crowdveil reads up to "
                f"format {self.FORMAT}. Upgrade crowdveil."
            )
        return found

    def _upgrade(self, found: int) -> None:
        if found == 0:
            self._create()
        else:
            for step in range(found + 1, self.FORMAT + 1):
                self._run(self.MIGRATIONS[step])
        self._write_format()

    def _create(self) -> None:
        self._run(self.SCHEMA)

    def _read_format(self) -> int:
        """0 for a new file."""
        owner, version, tables = self.db.execute(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
            "FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if (version or tables) and (owner != self.APPLICATION_ID or version < 1):
            raise self.faults.damaged()
        return version

    def _write_format(self) -> None:
        self.db.execute(f"PRAGMA application_id = {self.APPLICATION_ID}")
        self.db.execute(f"PRAGMA user_version = {self.FORMAT}")

    def _run(self, script: str) -> None:
        """Unlike `executescript`, this stays within the transaction."""
        statement = ""
        for part in script.split(";"):
            statement += part + ";"
            if sqlite3.complete_statement(statement):
                self.db.execute(statement)
                statement = ""
        self.db.execute(statement)


class Database(SqliteFile):
    """A file that also keeps named JSON values, and a random key to hash with."""

    # Keys are random, so an index that outgrows the cache is rewritten page by page.
    PRAGMAS = ("cache_size = -262144",)  # KiB

    def get(self, key: str) -> Any:
        row = self.db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
        try:
            return row and json.loads(row[0])
        except (TypeError, ValueError):
            raise self.faults.damaged() from None

    def put(self, key: str, value: Any) -> None:
        self.db.execute("REPLACE INTO meta VALUES (?, ?)", (key, json.dumps(value)))

    def hash(self, *parts: object) -> str:
        """A hash of the parts under this file's own random key."""
        return hmac.digest(self._key, json.dumps(parts).encode(), hashlib.sha256)[:16].hex()

    def _prepare(self) -> None:
        super()._prepare()
        try:
            self._key = bytes.fromhex(self.get("key"))
        except (TypeError, ValueError, sqlite3.OperationalError):
            raise self.faults.damaged() from None

    def _create(self) -> None:
        self.db.execute("CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL)")
        self.put("key", secrets.token_hex(32))
        super()._create()
