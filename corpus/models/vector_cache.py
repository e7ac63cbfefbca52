"""Vectors on disk, found by the hash of their text.

No text is stored, but a vector says much about its text and a short text can be guessed from its
hash. So the file is its owner's alone, and what is forgotten is overwritten.
"""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from corpus.sqlite.database import SqliteFile

_FIND = "SELECT digest, vector FROM vectors WHERE digest IN ({}) AND space {} ?"
_AT_ONCE = 500  # texts in a query


class _File(SqliteFile):
    KIND = "vector cache"
    APPLICATION_ID = 0
    FORMAT = 1
    SCHEMA = """CREATE TABLE vectors (
        digest BLOB NOT NULL, space TEXT NOT NULL, vector BLOB NOT NULL, PRIMARY KEY (digest, space)
    )"""
    TIMEOUT = 300
    IF_DAMAGED = "It is only a cache: delete it."


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).digest()


class VectorCache:
    """One SQLite file that processes may share. A `space` names a model and a way to run it."""

    def __init__(self, folder: Path) -> None:
        self.path = Path(folder) / "vectors.sqlite"

    def get(self, space: str, texts: Iterable[str], *, like: bool = False) -> dict[str, np.ndarray]:
        """With `like`, `space` is a pattern in which % stands for anything."""
        by_digest, found = {_digest(text): text for text in texts}, {}
        digests = sorted(by_digest)
        with self._transaction() as database:
            for start in range(0, len(digests), _AT_ONCE):
                some = digests[start : start + _AT_ONCE]
                query = _FIND.format(",".join("?" * len(some)), "LIKE" if like else "=")
                for digest, vector in database.execute(query, (*some, space)).fetchall():
                    found[by_digest[digest]] = np.frombuffer(vector, dtype="<f4")
        return found

    def put(self, space: str, vectors: Mapping[str, np.ndarray]) -> None:
        rows = [(_digest(text), space, v.astype("<f4").tobytes()) for text, v in vectors.items()]
        with self._transaction() as database:
            database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", rows)

    def forget(self, texts: Iterable[str]) -> None:
        """Erase these texts' vectors in every space."""
        if self.path.exists():
            with self._transaction() as database:
                digests = [(_digest(text),) for text in texts]
                database.executemany("DELETE FROM vectors WHERE digest = ?", digests)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with _File(self.path) as file, file.transaction() as database:
            yield database
