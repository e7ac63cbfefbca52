"""What a sweep has worked out, kept so that neither another cell nor a rerun repeats it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from crowd.readers import Reader
from flows.database import Database

CHECKPOINT = 256


class Memory(Database):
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


@dataclass(frozen=True)
class RememberingReader:
    """Has `reader` read each text once. `identity` changes whenever its readings might."""

    reader: Reader
    identity: str
    memory: Memory

    def read(self, texts: Sequence[str]) -> list[str]:
        keys = {text: self.memory.hash(self.identity, text) for text in texts}
        unread = sorted((text for text in keys if self.memory.recall(keys[text]) is None), key=len)
        for start in range(0, len(unread), CHECKPOINT):
            chunk = unread[start : start + CHECKPOINT]
            labels = zip(chunk, self.reader.read(chunk), strict=True)
            self.memory.keep({keys[text]: label for text, label in labels})
        return [self.memory.recall(keys[text]) for text in texts]
