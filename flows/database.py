"""SQLite files that only their owner reads, with a format version and real transactions."""

import hashlib
import hmac
import json
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar, Self

from corpus import InputError


class Database:
    """A subclass names its kind, its format and its schema; this creates and checks the file."""

    KIND: ClassVar[str]
    APPLICATION_ID: ClassVar[int]
    FORMAT: ClassVar[int]
    SCHEMA: ClassVar[str]

    def __init__(self, path: Path) -> None:
        self.path = path
        path.touch(mode=0o600)
        self.db = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
        self.db.row_factory = sqlite3.Row
        try:
            self._prepare()
        except BaseException:
            self.db.close()
            raise
        self._key = bytes.fromhex(self.get("key"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if self.db.in_transaction:
            yield
            return
        self.db.execute("BEGIN IMMEDIATE")
        with self.db:
            yield

    def get(self, key: str) -> Any:
        row = self.db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
        return row and json.loads(row[0])

    def put(self, key: str, value: Any) -> None:
        self.db.execute("REPLACE INTO meta VALUES (?, ?)", (key, json.dumps(value)))

    def column(self, query: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.db.execute(query, parameters)]

    def hash(self, *parts: object) -> str:
        """A hash of the parts under this file's own random key."""
        return hmac.digest(self._key, json.dumps(parts).encode(), hashlib.sha256)[:16].hex()

    def _prepare(self) -> None:
        not_ours = InputError(f"{self.path} is not a crowdveil {self.KIND}, or is damaged.")
        try:
            self.db.execute("PRAGMA secure_delete = ON")
            # Keys are random, so an index that outgrows the cache is rewritten page by page.
            self.db.execute("PRAGMA cache_size = -262144")  # KiB
            if self._is_blank():
                self._create()
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
                raise not_ours from None
            raise
        if self.column("PRAGMA application_id") != [self.APPLICATION_ID]:
            raise not_ours
        if (found := self.column("PRAGMA user_version")[0]) > self.FORMAT:
            raise InputError(
                f"{self.path} is a {self.KIND} of format {found}, and this crowdveil reads up to "
                f"format {self.FORMAT}. Upgrade crowdveil."
            )

    def _is_blank(self) -> bool:
        return not self.column("SELECT name FROM sqlite_master")

    def _create(self) -> None:
        with self.transaction():
            if not self._is_blank():
                return
            self.db.execute("CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL)")
            for statement in self.SCHEMA.split(";"):
                self.db.execute(statement)
            self.db.execute(f"PRAGMA application_id = {self.APPLICATION_ID}")
            self.db.execute(f"PRAGMA user_version = {self.FORMAT}")
            self.put("key", secrets.token_hex(32))
