"""What a sweep has worked out, kept so that neither another cell nor a rerun repeats it."""

import json
from typing import Any

from corpus.sqlite.database import Database


class SweepResults(Database):
    """Values under keys that are hashes of everything on which the value depends."""

    KIND = "sweep store"
    APPLICATION_ID = 0x43565357
    FORMAT = 1
    SCHEMA = "CREATE TABLE known (key TEXT PRIMARY KEY, value TEXT NOT NULL)"

    def recall(self, key: str) -> Any:
        found = self.column("SELECT value FROM known WHERE key = ?", key)
        return json.loads(found[0]) if found else None

    def keep(self, values: dict[str, Any]) -> None:
        with self.transaction():
            rows = ((key, json.dumps(value)) for key, value in values.items())
            self.db.executemany("REPLACE INTO known VALUES (?, ?)", rows)
