"""Who was sent what, and when. Nothing is ever taken off this record."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime

from crowdveil.store.base import Part


@dataclass(frozen=True)
class Publication:
    """One batch, whether its votes still count or were set aside by `--ask-again`."""

    attempt: int
    """1, and one more after each `--ask-again`."""
    name: str
    started: str
    recipients: list[str]
    texts: int
    """With any control questions."""
    votes: int
    replaces: bool
    """Whether it asked again for votes that were lost or set aside."""


@dataclass(slots=True, repr=False)
class ShownText:
    text: str
    """Empty if its record has been forgotten since."""
    vetoed: bool
    first: int
    """The place, among the publications, of the first that held it."""


_BATCHES = """
SELECT attempt, name, started, recipients, votes, replaces, 0 AS current, rowid AS number
FROM earlier_batches UNION ALL
SELECT :now, name, started, recipients, votes, replaces, 1, rowid FROM batches
ORDER BY current, number
"""
_ASKED = """
SELECT attempt, batch, item, kept_text FROM earlier_asked UNION ALL
SELECT :now, batch, item, NULL FROM asked
"""


class History(Part):
    def attempt(self) -> int:
        return self._value("SELECT coalesce(max(attempt), 0) + 1 FROM earlier_batches")

    def publications(self) -> list[Publication]:
        """In the order in which they were sent."""
        now = {"now": self.attempt()}
        query = f"SELECT attempt, batch, count(*) FROM ({_ASKED}) GROUP BY 1, 2"
        sizes = {(attempt, name): size for attempt, name, size in self._db.execute(query, now)}
        found = []
        for attempt, name, started, names, votes, replaces, *_ in self._db.execute(_BATCHES, now):
            recipients, size = json.loads(names), sizes.get((attempt, name), 0)
            found.append(
                Publication(attempt, name, started, recipients, size, votes, bool(replaces))
            )
        return found

    def texts(self) -> list[ShownText]:
        """Every text that has left, once, in the order in which they first did."""
        now = {"now": self.attempt()}
        places = {(row[0], row[1]): n for n, row in enumerate(self._db.execute(_BATCHES, now))}
        query = (
            "SELECT attempt, batch, item, coalesce(text, kept_text), vetoed IS TRUE "
            f"FROM ({_ASKED}) LEFT JOIN items ON id = item WHERE original IS NULL"
        )
        shown: dict[str, ShownText] = {}
        for attempt, batch, item, text, vetoed in self._db.execute(query, now):
            place = places[attempt, batch]
            if item not in shown or place < shown[item].first:
                shown[item] = ShownText(text, bool(vetoed), place)
        return sorted(shown.values(), key=lambda text: text.first)

    def wording(self) -> list[tuple[str, bool, bool, bool]]:
        """Each text that has left, and whether it is a control question, public, and vetoed."""
        return self._db.execute(
            "SELECT text, answer NOT NULL, is_public, vetoed FROM items "
            "WHERE (+id IN (SELECT item FROM asked) OR +id IN (SELECT item FROM earlier_asked)) "
            "AND original IS NULL "
            "UNION ALL SELECT kept_text, is_control, FALSE, FALSE FROM earlier_asked "
            "WHERE kept_text NOT NULL"
        ).fetchall()

    def count_texts(self) -> tuple[int, int]:
        """How many texts have left, and how many control questions."""
        now = self._value("SELECT count(*) FROM (SELECT DISTINCT item FROM asked)")
        earlier = self._value(
            "SELECT count(DISTINCT item) FROM earlier_asked "
            "WHERE item NOT IN (SELECT item FROM asked)"
        )
        controls = self._value(
            "SELECT count(*) FROM (SELECT item FROM earlier_asked WHERE is_control UNION "
            "SELECT id FROM items WHERE answer NOT NULL AND +id IN (SELECT item FROM asked))"
        )
        copies = self._value(
            "SELECT count(*) FROM items WHERE original NOT NULL "
            "AND id IN (SELECT item FROM asked UNION SELECT item FROM earlier_asked)"
        )
        return now + earlier - controls - copies, controls

    def archive(self) -> None:
        """Keep the present batches on the record, before they are cleared."""
        attempt = self.attempt()
        with self._transaction():
            self._db.execute(
                "INSERT INTO earlier_batches SELECT ?, name, started, recipients, votes, replaces "
                "FROM batches ORDER BY rowid",
                (attempt,),
            )
            self._db.execute(
                "INSERT INTO earlier_asked SELECT ?, batch, item, answer NOT NULL, NULL "
                "FROM asked JOIN items ON id = item ORDER BY asked.rowid",
                (attempt,),
            )
            self._db.execute("INSERT INTO archived_ids SELECT handle, digest, id FROM records")

    def add_writer(self, recipient: str) -> None:
        """Note, before it is first called, a service outside that helps to write the texts."""
        now = datetime.now(UTC).isoformat(timespec="seconds")
        self._db.execute("INSERT OR IGNORE INTO writers VALUES (?, ?)", (recipient, now))

    def writers(self) -> dict[str, str]:
        """Each such service, and when it was first called."""
        return dict(self._db.execute("SELECT recipient, since FROM writers ORDER BY rowid"))
