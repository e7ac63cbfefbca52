"""What the parts of the ledger share. It holds names and texts only as keyed hashes."""

import json
from collections import defaultdict
from collections.abc import Iterable

from corpus.sqlite.database import Database
from crowdveil.store.base import Part


class LedgerPart(Part):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._hash = database.hash

    def _numbers(self, table: str, keys: Iterable[str | None]) -> defaultdict[str | None, set[int]]:
        """For each key, the numbers that are beside it in a table of two columns."""
        query = f"SELECT * FROM {table} WHERE subject IN (SELECT value FROM json_each(?))"
        found = defaultdict(set)
        for key, number in self._db.execute(query, (json.dumps(list(keys)),)):
            found[key].add(number)
        return found
