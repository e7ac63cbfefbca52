"""A SQLite connection whose every failure of storage names the file and the remedy."""

import errno
import functools
import os
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from corpus.errors import InputError

_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_UNWRITABLE = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM)


class StorageError(InputError):
    """A database that is damaged, cannot be written or has no room."""


@dataclass(frozen=True)
class Faults:
    """The errors of one file. `if_damaged` and `if_unwritable` are sentences that give a remedy."""

    path: Path
    kind: str
    if_damaged: str
    if_unwritable: str

    def damaged(self) -> StorageError:
        return StorageError(
            f"{self.path} is damaged, or is not a crowdveil {self.kind}. {self.if_damaged}"
        )

    def unwritable(self, cause: str) -> StorageError:
        return StorageError(f"{self.path} cannot be written: {cause}. {self.if_unwritable}")

    def full(self, cause: str = "the disk is full") -> StorageError:
        return StorageError(
            f"{self.path} cannot be written: {cause}. What it held is intact. "
            "Free some space there, and run the command again."
        )

    def of_system(self, error: OSError) -> StorageError:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            return self.full()
        return self.unwritable(str(error.strerror).lower())

    def of_sqlite(self, error: sqlite3.Error) -> Exception:
        """Our error for a fault of the file. A fault of the query stays as it is."""
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        # Python's own error for a cell that is not UTF-8 has no code, and quotes the cell.
        if code in _DAMAGED or str(error).startswith("Could not decode"):
            return self.damaged()
        if code in _UNWRITABLE:
            return self.unwritable("it is a folder" if self.path.is_dir() else "it is read-only")
        if code == sqlite3.SQLITE_FULL:
            return self.full()
        if code == sqlite3.SQLITE_IOERR:
            return self.full("the disk is full, over its quota or failing")
        if code == sqlite3.SQLITE_BUSY:
            return StorageError(
                f"{self.path} is locked by another program. Close that, or wait for it to end."
            )
        return error


def _explained(method: Callable[..., Any]) -> Any:
    @functools.wraps(method)
    def call(self: "Connection | _Cursor", *arguments: Any) -> Any:
        try:
            return method(self, *arguments)
        except sqlite3.DatabaseError as error:
            raise self.faults.of_sqlite(error) from None

    return call


class _Cursor(sqlite3.Cursor):
    """Rows are read as they are asked for, so damage can first show on any of them."""

    faults: Faults
    execute = _explained(sqlite3.Cursor.execute)
    executemany = _explained(sqlite3.Cursor.executemany)
    fetchone = _explained(sqlite3.Cursor.fetchone)
    fetchmany = _explained(sqlite3.Cursor.fetchmany)
    fetchall = _explained(sqlite3.Cursor.fetchall)
    __next__ = _explained(sqlite3.Cursor.__next__)


class Connection(sqlite3.Connection):
    faults: Faults
    executescript = _explained(sqlite3.Connection.executescript)
    commit = _explained(sqlite3.Connection.commit)
    __exit__ = _explained(sqlite3.Connection.__exit__)

    def cursor(self) -> sqlite3.Cursor:  # type: ignore[override]
        cursor = super().cursor(_Cursor)
        cursor.faults = self.faults
        return cursor

    def execute(self, sql: str, parameters: Any = (), /) -> sqlite3.Cursor:
        return self.cursor().execute(sql, parameters)

    def executemany(self, sql: str, parameters: Any, /) -> sqlite3.Cursor:
        return self.cursor().executemany(sql, parameters)


def connect(faults: Faults, *, timeout: float) -> Connection:
    """Open the file, which is made for its owner alone. No transaction begins by itself."""
    path = faults.path
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        db = sqlite3.connect(
            path, timeout, isolation_level=None, check_same_thread=False, factory=Connection
        )
    except OSError as error:
        raise faults.of_system(error) from None
    except sqlite3.DatabaseError as error:
        raise faults.of_sqlite(error) from None
    db.faults = faults
    db.row_factory = sqlite3.Row
    return db
