"""Tell a vote that its owner has corrected from one whose file was cleared away or saved over.

Votes outlast their file, so that the inbox can be emptied between rounds, and so that one worker's
votes.csv can follow another's. The journal keeps the file in which each vote was last seen.
"""

import logging
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from corpus import write_rows
from corpus.columns.names import fold

logger = logging.getLogger(__name__)

SCHEMA = """
CREATE TABLE IF NOT EXISTS crowd_read (
    item TEXT NOT NULL, worker TEXT NOT NULL, label TEXT NOT NULL, file TEXT NOT NULL,
    retracted INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (item, worker, label)
) WITHOUT ROWID
"""
_NO_FILE = ""
"""In place of the file of a vote that has outlasted it."""


class Cast(NamedTuple):
    item: str
    worker: str
    label: str
    """Empty for an abstention."""


Files = Mapping[Cast, str]
"""Votes, each with the name of its file."""


def note_reading(
    journal: sqlite3.Connection,
    now: Files,
    withdrawn: Collection[Cast],
    unsure: Collection[tuple[str, str]],
    removed_file: Path,
) -> None:
    """Keep what the inbox holds now, and retract the earlier votes that it corrects.

    `unsure` has each item and worker whose answer is "?". Votes that were deleted from a file are
    written to `removed_file`, in case that was a mishap.
    """
    rows = journal.execute("SELECT item, worker, label, file FROM crowd_read WHERE NOT retracted")
    before = {Cast(*cast): file for *cast, file in rows}
    gone = {cast: file for cast, file in before.items() if cast not in now}
    changed = {*unsure, *((cast.item, cast.worker) for cast in now if cast.label)}
    corrected = {cast for cast in gone if cast in withdrawn or cast[:2] in changed}
    # A file that still has some of its votes was edited. One that has none is another file.
    edited = {file for cast, file in before.items() if now.get(cast) == file}
    deleted = {cast for cast, file in gone.items() if file in edited} - corrected
    left = {cast: file for cast, file in gone.items() if file not in (*edited, _NO_FILE)}
    deleted |= _renamed(left, before, now) - corrected
    with journal:
        journal.executemany(
            "REPLACE INTO crowd_read VALUES (?, ?, ?, ?, 0)",
            ((*cast, file) for cast, file in now.items() if before.get(cast) != file),
        )
        journal.executemany(
            "UPDATE crowd_read SET file = ?, retracted = ? WHERE (item, worker, label) = (?, ?, ?)",
            (
                (file if cast in deleted else _NO_FILE, cast in deleted or cast in corrected, *cast)
                for cast, file in gone.items()
                if file != _NO_FILE or cast in corrected
            ),
        )
    if deleted:
        query = "SELECT item, worker, label FROM crowd_read WHERE retracted AND file != ?"
        removed = (Cast(*cast)._asdict() for cast in journal.execute(query, (_NO_FILE,)))
        write_rows(removed_file, Cast._fields, removed)
        logger.warning(
            "%d votes that were read from %s are no longer there under that worker's name, and "
            "have stopped counting. If they should count, move %s into the inbox.",
            *(len(deleted), ", ".join(sorted({before[cast] for cast in deleted})), removed_file),
        )


def retracted(journal: sqlite3.Connection) -> list[Cast]:
    query = "SELECT item, worker, label FROM crowd_read WHERE retracted"
    return [Cast(*row) for row in journal.execute(query)]


def _renamed(left: Files, before: Files, now: Files) -> set[Cast]:
    """Of the votes that have left with their file, those that are back under a mended name."""
    known = {cast.worker for cast in before}
    newcomers = _by_worker([cast for cast in now if cast.worker not in known])
    renamed: set[Cast] = set()
    for worker, answers in _by_worker(left).items():
        twins = [name for name, theirs in newcomers.items() if answers <= theirs]
        if any(_is_same_name(worker, name) for name in twins):
            renamed |= {Cast(item, worker, label) for item, label in answers}
        elif twins:
            item, label = min(answers)
            logger.warning(
                "A new worker gave just the answers of one that was read from %s, and both count. "
                "If it is one person, put the old name's rows in the inbox again, with a column "
                '"status" that says "withdrawn".',
                left[Cast(item, worker, label)],
            )
    return renamed


def _by_worker(votes: Collection[Cast]) -> dict[str, set[tuple[str, str]]]:
    answers = defaultdict(set)
    for item, worker, label in votes:
        answers[worker].add((item, label))
    return answers


def _is_same_name(one: str, other: str) -> bool:
    """Such as `ann`, `Ann` and `Ann Lee`; but not `w1` and `w10`, or `worker_a` and `worker_b`."""
    short, long = sorted((fold(one), fold(other)), key=len)
    return long.startswith(short) and not any(map(str.isdigit, long.removeprefix(short)))
