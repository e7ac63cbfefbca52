"""What the parts of the run store share."""

from collections.abc import Callable
from itertools import starmap
from typing import Any, Generic, TypeVar

from corpus.sqlite.database import Database

T = TypeVar("T")


class Part:
    """The queries about one group of tables."""

    def __init__(self, database: Database) -> None:
        self._database, self._db, self._column = database, database.db, database.column
        self._transaction = database.transaction

    def _rows(self, kind: Callable[..., T], query: str, *parameters: object) -> list[T]:
        return list(starmap(kind, self._db.execute(query, parameters)))

    def _value(self, query: str, *parameters: object) -> Any:
        return self._column(query, *parameters)[0]


class Kept(Generic[T]):
    """An attribute of a database that is kept in its table of single values. None until set."""

    def __init__(self, key: str) -> None:
        self._key = key

    def __get__(self, database: Database, owner: type) -> T:
        return database.get(self._key)

    def __set__(self, database: Database, value: T) -> None:
        if database.get(self._key) != value:
            database.put(self._key, value)
