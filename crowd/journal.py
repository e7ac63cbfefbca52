"""What a backend must remember between runs, in `crowd_*` tables of any SQLite file."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from corpus.errors import InputError

FORMAT = 1
_PRAGMAS = "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON"


@contextmanager
def open_journal(path: Path, schema: str) -> Iterator[sqlite3.Connection]:
    """Connect, and make the tables of `schema`. Each `with connection:` commits durably."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        path.touch(mode=0o600)
    with closing(sqlite3.connect(path, timeout=30)) as connection:
        connection.row_factory = sqlite3.Row
        connection.executescript(_PRAGMAS)
        connection.execute("CREATE TABLE IF NOT EXISTS crowd_format (version INTEGER PRIMARY KEY)")
        (version,) = connection.execute("SELECT max(version) FROM crowd_format").fetchone()
        if version is None:
            with connection:
                connection.execute("INSERT OR IGNORE INTO crowd_format VALUES (?)", (FORMAT,))
        elif version > FORMAT:
            raise InputError(
                f"{path} holds a crowd journal of format {version}, and this crowdveil reads "
                f"format {FORMAT}. Upgrade crowdveil."
            )
        connection.executescript(schema)
        yield connection
