"""The votes that the crowd has cast, and those that it still owes."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache

from corpus.label_syntax import Choices
from crowd import Vote
from crowd.interface import MODEL_PREFIX
from crowdveil.store.base import Part
from crowdveil.store.label_history import Editions, Reach
from crowdveil.store.row_types import BlockedWorker, Release, StoredVote

_AWAITED = """(
    SELECT NOT vetoed AND (handle IS NULL OR handle IN (SELECT handle FROM records))
    FROM items WHERE id = item
)"""

_SUPERSEDED = """
WITH answered AS (
    SELECT original, max(rowid) AS latest FROM items
    WHERE original NOT NULL AND id IN (SELECT item FROM counted_votes) GROUP BY 1
)
SELECT id FROM items JOIN answered ON answered.original = coalesce(items.original, id)
WHERE items.rowid < latest
"""


class Votes(Part):
    """An abstention is a vote whose label is None, and counts as an answer."""

    def any(self) -> bool:
        return bool(self._column("SELECT 1 FROM votes LIMIT 1"))

    def all(self) -> list[StoredVote]:
        """Those that count, in today's labels.

        Votes on a vetoed text do not, nor those that the owner has set aside, nor those that a
        change of labels has voided, nor those on a text whose copy has since been answered.
        """
        return self._in_todays_labels(self.as_cast())[0]

    def voided(self) -> set[str]:
        """The items on which a vote that no longer has one meaning could decide the answer."""
        return self._in_todays_labels(self._cast_if_labels_changed())[1]

    def in_part(self) -> dict[str, Reach]:
        """What the votes on each voided item still say, such as "one of these two labels"."""
        cast = self._cast_if_labels_changed()
        if not (voided := self._in_todays_labels(cast)[1]):
            return {}
        editions = Editions(self._database)
        reach, offered = cache(editions.history().reach), editions.first_offered()
        said: dict[str, list[Reach | None]] = defaultdict(list)
        for vote in cast:
            if vote.item in voided and vote.label is not None:
                said[vote.item].append(reach(vote.label, offered[vote.item]))
        agreed = {item: Reach.of_most(reaches) for item, reaches in said.items()}
        return {item: reach for item, reach in agreed.items() if reach.possible}

    def as_cast(self) -> list[StoredVote]:
        """With those that a change of labels has voided or replaced, in the labels of their day."""
        return self._rows(
            StoredVote,
            "SELECT id, grp, version, worker, label FROM counted_votes JOIN items ON id = item "
            "WHERE NOT vetoed ORDER BY items.rowid, worker",
        )

    def _cast_if_labels_changed(self) -> list[StoredVote]:
        return self.as_cast() if Editions(self._database).history().today else []

    def _in_todays_labels(self, cast: list[StoredVote]) -> tuple[list[StoredVote], set[str]]:
        history = Editions(self._database).history()
        if not history.today:
            return cast, set()
        carry, choices = cache(history.carry), Choices(tuple(history.labels), history.multiple)
        editions = Editions(self._database).first_offered()
        superseded, votes = set(self._column(_SUPERSEDED)), []
        lost: Counter[str] = Counter()
        support: dict[str, Counter[str]] = defaultdict(Counter)
        for vote in cast:
            if vote.item in superseded:
                continue
            if vote.label is None:
                votes.append(vote)
            elif label := carry(vote.label, editions[vote.item]):
                votes.append(replace(vote, label=label))
                support[vote.item].update(choices.split(label) or [label])
            else:
                lost[vote.item] += 1
        voided = {item for item in lost if lost[item] >= max(support[item].values(), default=0)}
        return [vote for vote in votes if vote.item not in voided], voided

    def add(self, votes: Iterable[Vote]) -> int:
        """Keep these, beside earlier ones that the backend no longer has. Counts the changes."""
        with self._transaction():
            return self._db.executemany(
                "INSERT INTO votes SELECT ?1, ?2, ?3, ?4, 0 WHERE ?1 IN (SELECT item FROM asked) "
                "ON CONFLICT DO UPDATE SET label = coalesce(?3, label), seconds = ?4 "
                "WHERE NOT is_added AND (label IS NOT coalesce(?3, label) OR seconds IS NOT ?4)",
                ((vote.item, vote.worker, vote.label, vote.seconds) for vote in votes),
            ).rowcount

    def replace(self, votes: Iterable[Vote]) -> int:
        """Keep these over the same workers' votes from the backend, past or to come.

        It counts the changes.
        """
        with self._transaction():
            return self._db.executemany(
                "INSERT INTO votes VALUES (?1, ?2, ?3, ?4, 1) ON CONFLICT DO UPDATE "
                "SET label = ?3, seconds = ?4, is_added = 1 WHERE label IS NOT ?3 OR NOT is_added",
                ((vote.item, vote.worker, vote.label, vote.seconds) for vote in votes),
            ).rowcount

    def remove(self, votes: Iterable[Vote]) -> int:
        """Drop these, unless their label has since changed. Counts those that were there."""
        with self._transaction():
            return self._db.executemany(
                "DELETE FROM votes WHERE item = ? AND worker = ? AND label IS ? AND NOT is_added",
                ((vote.item, vote.worker, vote.label) for vote in votes),
            ).rowcount

    def by_label(self) -> dict[str | None, int]:
        """The number of votes for each label, the commonest first."""
        if Editions(self._database).history().today:
            return dict(Counter(vote.label for vote in self.all()).most_common())
        query = "SELECT label, count(*) FROM counted_votes GROUP BY label ORDER BY 2 DESC"
        return dict(self._db.execute(query))

    def count_workers(self) -> int:
        return self._value("SELECT count(DISTINCT worker) FROM counted_votes")

    def provenance(self) -> str:
        """How to mark all that rests on these votes, if language models cast some of them."""
        query = "SELECT DISTINCT worker GLOB ? FROM counted_votes WHERE label IS NOT NULL"
        by_model = set(self._column(query, f"{MODEL_PREFIX}*"))
        if not any(by_model):
            return ""
        return "model-labelled" if all(by_model) else "partly model-labelled"

    def all_abstain(self) -> bool:
        """Whether there are votes, and none of them is a label."""
        return self.any() and not self._column("SELECT 1 FROM votes WHERE label NOT NULL LIMIT 1")

    def digest(self) -> str:
        """A value that changes when votes arrive, or stop counting."""
        counts = self._db.execute("SELECT count(*), count(label) FROM votes").fetchone()
        query = "SELECT count(*) FROM items WHERE vetoed AND +id IN (SELECT item FROM votes)"
        set_aside = [blocked.worker for blocked in self.blocked() if blocked.set_aside]
        return json.dumps([*counts, self._value(query), set_aside])

    def wanted(self) -> dict[str, int]:
        """How many answers each published item has been asked for, over all its batches."""
        return dict(self._db.execute("SELECT item, wanted FROM progress"))

    def missing(self, release: Release | None = None) -> int:
        """The answers still awaited, but for those on vetoed texts and on records that are gone."""
        query = (
            "SELECT total(max(min(short, open), 0)) FROM progress "
            f"WHERE (?1 IS NULL OR release = ?1) AND short > 0 AND {_AWAITED}"
        )
        return int(self._value(query, release and release.id))

    def owed(self) -> dict[str, int]:
        """For each item that may be asked again, the answers that it lacks and nobody is asked for.

        They lapsed or were set aside. A control question is not worth asking again.
        """
        if not self._column("SELECT 1 FROM lapsed UNION ALL SELECT 1 FROM blocked LIMIT 1"):
            return {}
        query = (
            "SELECT item, short - max(open, 0) AS owed FROM progress JOIN items ON id = item "
            "WHERE owed > 0 AND NOT vetoed AND answer IS NULL "
            "AND (handle IS NULL OR (handle, digest) IN (SELECT handle, digest FROM records))"
        )
        return dict(self._db.execute(query))

    def surplus(self) -> list[str]:
        """The items with more places open than answers lacking, as when a set-aside is undone."""
        return self._column("SELECT item FROM progress WHERE open > max(short, 0)")

    def waive_missing(self) -> None:
        query = "SELECT min(short, open) AS missing, item FROM progress WHERE missing > 0"
        with self._transaction():
            self._db.executemany(
                "UPDATE asked SET waived = waived + ?1 "
                "WHERE rowid = (SELECT max(rowid) FROM asked WHERE item = ?2)",
                self._db.execute(query).fetchall(),
            )

    def add_extra_workers(self, workers: Iterable[str]) -> None:
        self._db.executemany("INSERT OR IGNORE INTO extra_workers VALUES (?)", zip(workers))

    def keep_lapsed(self, votes: Mapping[str, int]) -> bool:
        """Keep these counts by item in place of the old, and say whether they differ."""
        return self._keep("lapsed", votes)

    def keep_blocked(self, set_aside: Mapping[str, bool]) -> bool:
        """Keep these blocked workers in place of the old, and say whether they differ."""
        return self._keep("blocked", set_aside)

    def blocked(self) -> list[BlockedWorker]:
        """Those who have voted in this job."""
        return self._rows(
            BlockedWorker,
            "SELECT worker, set_aside, count(*) FROM blocked JOIN votes USING (worker) GROUP BY 1",
        )

    def _keep(self, table: str, values: Mapping[str, int]) -> bool:
        if dict(self._db.execute(f"SELECT * FROM {table}")) == values:
            return False
        with self._transaction():
            self._db.execute(f"DELETE FROM {table}")
            self._db.executemany(f"INSERT INTO {table} VALUES (?, ?)", values.items())
        return True

    def clear(self) -> None:
        """Drop the votes, the batches that asked for them, and the backend's journal."""
        journal = self._column("SELECT name FROM sqlite_master WHERE name GLOB 'crowd_*'")
        with self._transaction():
            for table in ("batches", "asked", "votes", "lapsed", "blocked", "extra_workers"):
                self._db.execute(f"DELETE FROM {table}")
            for table in journal:
                self._db.execute(f"DROP TABLE IF EXISTS {table}")
