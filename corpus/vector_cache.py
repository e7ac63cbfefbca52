"""Vectors on disk, found by the hash of their text.

No text is stored, but a vector says much about its text and a short text can be guessed from its
hash. So the file is its owner's alone, and what is forgotten is overwritten.
"""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from corpus.errors import InputError

FORMAT = 1
_SCHEMA = """CREATE TABLE IF NOT EXISTS vectors (
    digest BLOB NOT NULL, space TEXT NOT NULL, vector BLOB NOT NULL, PRIMARY KEY (digest, space)
)"""


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).digest()


class VectorCache:
    """One SQLite file that processes may share. A `space` names a model and a way to run it."""

    def __init__(self, folder: Path) -> None:
        self.path = Path(folder) / "vectors.sqlite"

    def get(self, space: str, texts: Iterable[str]) -> dict[str, np.ndarray]:
        found = {}
        query = "SELECT vector FROM vectors WHERE digest = ? AND space = ?"
        with self._transaction() as database:
            for text in texts:
                if row := database.execute(query, (_digest(text), space)).fetchone():
                    found[text] = np.frombuffer(row[0], dtype="<f4")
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
        self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        if not self.path.exists():
            self.path.touch(mode=0o600)
        try:
            with closing(sqlite3.connect(self.path, timeout=300)) as database, database:
                database.execute("PRAGMA secure_delete = ON")
                database.execute("BEGIN IMMEDIATE")
                self._prepare(database)
                yield database
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorname", "") not in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
                raise
            raise InputError(f"{self.path} is damaged. It is only a cache: delete it.") from None

    def _prepare(self, database: sqlite3.Connection) -> None:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > FORMAT:
            raise InputError(
                f"{self.path} has format {version}, and this crowdveil reads format {FORMAT}. "
                "Upgrade crowdveil, or delete the file: it is only a cache."
            )
        if version == 0:
            database.execute(_SCHEMA)
            database.execute(f"PRAGMA user_version = {FORMAT}")
