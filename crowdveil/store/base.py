"""What the parts of the run store share."""

from collections import defaultdict
from collections.abc import Callable
from itertools import starmap
from typing import Any, Generic, TypeVar

from corpus.sqlite.database import Database

T = TypeVar("T")

TEXT_IS_GONE = "handle || digest NOT IN (SELECT handle || digest FROM records)"


class Part:
    """The queries about one group of tables."""

    def __init__(self, database: Database) -> None:
        self._database, self._db, self._column = database, database.db, database.column
        self._transaction = database.transaction

    def _rows(self, kind: Callable[..., T], query: str, *parameters: object) -> list[T]:
        return list(starmap(kind, self._db.execute(query, parameters)))

    def _value(self, query: str, *parameters: object) -> Any:
        return self._column(query, *parameters)[0]

    def _follow_texts(self, table: str, is_answer: str) -> None:
        """An answer whose text has gone waits under a handle of its own, so nothing replaces it."""
        self._db.execute(
            f"UPDATE OR REPLACE {table} SET handle = handle || ':' || digest "
            f"WHERE {is_answer} AND NOT instr(handle, ':') AND {TEXT_IS_GONE}"
        )
        self._move(table, self._moved_texts(table))

    def _moved_texts(self, table: str, condition: str = "TRUE") -> dict[tuple[str, str], str]:
        """For each row's handle and digest whose text has a new id, that record's handle."""
        query = f"SELECT handle, digest FROM {table} WHERE {TEXT_IS_GONE} AND {condition}"
        if not (moved := self._db.execute(query).fetchall()):
            return {}
        free = defaultdict(list)
        for handle, digest in self._db.execute(
            f"SELECT handle, digest FROM records EXCEPT SELECT handle, digest FROM {table}"
        ):
            free[digest].append(handle)
        return {(old, digest): free[digest].pop() for old, digest in moved if free[digest]}

    def _move(self, table: str, moves: dict[tuple[str, str], str]) -> None:
        rows = self._db.execute(f"SELECT rowid, handle, digest FROM {table}") if moves else ()
        new = [(moves[old, digest], row) for row, old, digest in rows if (old, digest) in moves]
        # In two steps, since ids that were renumbered take each other's places.
        update = f"UPDATE OR REPLACE {table} SET handle = ? WHERE rowid = ?"
        self._db.executemany(update, [(f"moving {row}", row) for _, row in new])
        self._db.executemany(update, new)


class StoredValue(Generic[T]):
    """An attribute of a database that is kept in its table of single values. None until set."""

    def __init__(self, key: str) -> None:
        self._key = key

    def __get__(self, database: Database, owner: type) -> T:
        return database.get(self._key)

    def __set__(self, database: Database, value: T) -> None:
        if database.get(self._key) != value:
            database.put(self._key, value)
