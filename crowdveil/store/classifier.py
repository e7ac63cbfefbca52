"""The fitted classifier, and what it has said of each record."""

from collections.abc import Iterable
from typing import Any, Literal

from crowdveil.store.base import Part
from crowdveil.store.row_types import Prediction


class StoredModel(Part):
    @property
    def arrivals(self) -> dict[str, Any]:
        """How many `texts` have come since the fit, how many are `unlike`, and any `drift`."""
        return self._database.get("arrivals") or {"texts": 0, "unlike": 0, "drift": None}

    @arrivals.setter
    def arrivals(self, counts: dict[str, Any]) -> None:
        self._database.put("arrivals", counts)

    def arrays(self) -> bytes | None:
        return next(iter(self._column("SELECT arrays FROM model")), None)

    def keep(self, arrays: bytes) -> None:
        with self._transaction():
            self._db.execute("DELETE FROM model")
            self._db.execute("INSERT INTO model (arrays) VALUES (?)", (arrays,))

    def familiarity(self) -> bytes | None:
        return next(iter(self._column("SELECT familiarity FROM model")), None)

    def keep_familiarity(self, arrays: bytes) -> None:
        self._db.execute("UPDATE model SET familiarity = ?", (arrays,))

    def mark(self, flag: Literal["is_stray", "is_unlike"], handles: Iterable[str]) -> None:
        self._db.executemany(f"UPDATE predictions SET {flag} = 1 WHERE handle = ?", zip(handles))

    def predictions(self) -> dict[str, Prediction]:
        return {row.handle: row for row in self._rows(Prediction, "SELECT * FROM predictions")}

    def add(self, predictions: Iterable[Prediction]) -> None:
        with self._transaction():
            self._db.executemany(
                "REPLACE INTO predictions VALUES (?, ?, ?, ?, 0, 0, ?)",
                (
                    (p.handle, p.digest, p.probabilities, p.before_sample, p.thresholds)
                    for p in predictions
                ),
            )

    def clear(self) -> None:
        with self._transaction():
            self._db.execute("DELETE FROM model")
            self._db.execute("DELETE FROM predictions")
            self._database.put("arrivals", None)
