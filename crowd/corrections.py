"""Tell a vote that its owner has corrected from one whose file has only been cleared away.

Votes outlast their file, so that the inbox can be emptied between rounds. But a worker who is
renamed must not count twice, so the journal keeps the file in which each vote was last seen.
"""

import logging
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Mapping

logger = logging.getLogger(__name__)

SCHEMA = """
CREATE TABLE IF NOT EXISTS crowd_read (
    item TEXT NOT NULL, worker TEXT NOT NULL, label TEXT NOT NULL, file TEXT NOT NULL,
    retracted INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (item, worker, label)
) WITHOUT ROWID
"""

Cast = tuple[str, str, str]
"""An item, a worker, and their label, which is empty for an abstention."""
Files = Mapping[Cast, str]
"""Votes, each with the name of its file."""


def note_reading(journal: sqlite3.Connection, now: Files, items: Mapping[str, set[str]]) -> None:
    """Keep what the inbox holds now. `items` has the items that each of its files mentions."""
    rows = journal.execute("SELECT item, worker, label, file FROM crowd_read WHERE NOT retracted")
    before = {(item, worker, label): file for item, worker, label, file in rows}
    gone = _corrected(before, now, items)
    with journal:
        journal.executemany(
            "REPLACE INTO crowd_read VALUES (?, ?, ?, ?, 0)",
            ((*cast, file) for cast, file in now.items() if before.get(cast) != file),
        )
        journal.executemany(
            "UPDATE crowd_read SET retracted = 1 WHERE (item, worker, label) = (?, ?, ?)", gone
        )
    answered = {cast[:2] for cast in now}
    if lost := [before[cast] for cast in gone if cast[:2] not in answered]:
        logger.warning(
            "%d votes that were read from %s are no longer there under that worker's name, and "
            "have stopped counting. If they should count, put them back in a file of their own.",
            *(len(lost), ", ".join(sorted(set(lost)))),
        )


def retracted(journal: sqlite3.Connection) -> list[Cast]:
    query = "SELECT item, worker, label FROM crowd_read WHERE retracted"
    return [tuple(row) for row in journal.execute(query)]


def _corrected(before: Files, now: Files, items: Mapping[str, set[str]]) -> list[Cast]:
    """The votes that have gone from a file that is still in use, or now have another label."""
    # A file that has none of its earlier items is another round's, under the same name.
    in_use = {file for (item, _, _), file in before.items() if item in items.get(file, ())}
    # A file may have been renamed too. It is then known by its votes, or by its very answers.
    earlier = _answers(before)
    in_use |= {file for cast, file in before.items() if now.get(cast, file) not in earlier}
    new = [answers for file, answers in _answers(now).items() if file not in earlier]
    in_use |= {file for file, answers in earlier.items() if answers in new}
    labelled = {(item, worker) for item, worker, label in now if label}
    return [
        cast
        for cast, file in before.items()
        if cast not in now and (file in in_use or cast[:2] in labelled)
    ]


def _answers(votes: Files) -> dict[str, Counter[tuple[str, str]]]:
    """What each file says of each item, whoever said it."""
    answers: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for (item, _, label), file in votes.items():
        answers[file][item, label] += 1
    return answers
