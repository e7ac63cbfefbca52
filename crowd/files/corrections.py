"""Tell a vote that its owner has corrected from one whose file was cleared away or saved over.

Votes outlast their file, so that the inbox can be emptied between rounds, and so that one worker's
votes.csv can follow another's. The journal keeps the file in which each vote was last seen.
"""

import logging
import math
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from corpus import write_rows
from corpus.vote_exports.worker_spellings import name_key

logger = logging.getLogger(__name__)

SCHEMA = """
CREATE TABLE IF NOT EXISTS crowd_read (
    item TEXT NOT NULL, worker TEXT NOT NULL, label TEXT NOT NULL, file TEXT NOT NULL,
    retracted INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (item, worker, label)
) WITHOUT ROWID
"""
_NO_FILE = ""
"""In place of the file of a vote that has outlasted it."""
_CLEARED = "the inbox"
"""In place of the file of a vote that was deleted, and can be put back."""
FEWEST_TO_COMPARE = 10
"""Two people often agree on every one of fewer answers."""
SHARED_MISTAKES = 2


class Cast(NamedTuple):
    """A vote as the journal keeps it."""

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
    wanted: Mapping[str, int],
    removed_file: Path,
) -> None:
    """Keep what the inbox holds now, and retract the earlier votes that it corrects.

    `unsure` has each item and worker whose answer is "?", and `wanted` the number of votes that
    each item was asked for, where that is known. Votes that were deleted from a file are written
    to `removed_file`, in case that was a mishap.
    """
    rows = journal.execute("SELECT item, worker, label, file FROM crowd_read WHERE NOT retracted")
    before = {Cast(*cast): file for *cast, file in rows}
    gone = {cast: file for cast, file in before.items() if cast not in now}
    answered = [*unsure, *((cast.item, cast.worker) for cast in now if cast.label)]
    changed = {(item, name_key(worker)) for item, worker in answered}
    corrected = {c for c in gone if c in withdrawn or (c.item, name_key(c.worker)) in changed}
    # A file that still has some of its votes was edited. One that has none is another file.
    edited = {file for cast, file in before.items() if now.get(cast) == file}
    deleted = {cast for cast, file in gone.items() if file in edited} - corrected
    deleted |= _renamed(gone.keys() - corrected - deleted, before, now, wanted)
    stopped = deleted | corrected
    with journal:
        journal.executemany(
            "REPLACE INTO crowd_read VALUES (?, ?, ?, ?, 0)",
            ((*cast, file) for cast, file in now.items() if before.get(cast) != file),
        )
        journal.executemany(
            "UPDATE crowd_read SET file = ?, retracted = ? WHERE (item, worker, label) = (?, ?, ?)",
            (
                (_CLEARED if cast in deleted else _NO_FILE, cast in stopped, *cast)
                for cast, file in gone.items()
                if file != _NO_FILE or cast in stopped
            ),
        )
    if deleted:
        query = "SELECT item, worker, label FROM crowd_read WHERE retracted AND file != ?"
        removed = (Cast(*cast)._asdict() for cast in journal.execute(query, (_NO_FILE,)))
        write_rows(removed_file, Cast._fields, removed)
        logger.warning(
            "%d votes that were read from %s are no longer there under that worker's name, and "
            "have stopped counting. If they should count, as when another person gave just the "
            "same answers, move %s into the inbox.",
            len(deleted),
            ", ".join(sorted({before[cast] or _CLEARED for cast in deleted})),
            removed_file,
        )


def retracted(journal: sqlite3.Connection) -> list[Cast]:
    query = "SELECT item, worker, label FROM crowd_read WHERE retracted"
    return [Cast(*row) for row in journal.execute(query)]


def _renamed(gone: set[Cast], before: Files, now: Files, wanted: Mapping[str, int]) -> set[Cast]:
    """Of the votes that have left the inbox, those that are all there under another name."""
    known, present = {cast.worker for cast in before}, _by_worker(now)
    given: dict[str, dict[str, str]] = defaultdict(dict)
    for item, worker, label in (*gone, *now):
        given[item][worker] = label
    renamed: set[Cast] = set()
    for worker, answers in sorted(_by_worker(gone).items()):
        beside = {name for item, _ in answers for name in given[item] if name in present}
        for name in sorted(beside - {worker}):
            shared = {(item, label) for item, label in answers if name in given[item]}
            if not (shared <= present[name] and shared in (answers, present[name])):
                continue
            is_new = name not in known
            if (is_new and _is_same_name(worker, name)) or _is_copy(shared, given, wanted):
                renamed |= {Cast(item, worker, given[item].pop(worker)) for item, _ in shared}
                break
            if is_new and shared == answers:
                logger.warning(
                    "A new worker gave the same %d answers as one whose file has gone. Two careful "
                    "people could, so both count. If it is one person, put the old name's rows in "
                    'the inbox again, with a column "status" that says "withdrawn".',
                    len(shared),
                )
    return renamed


def _is_copy(
    shared: set[tuple[str, str]], given: Mapping[str, Mapping[str, str]], wanted: Mapping[str, int]
) -> bool:
    """Whether two names that gave the same answers are one person.

    The signs are more votes on each item than were asked for, or mistakes that both made.
    """
    mistakes = 0
    for item, label in shared:
        votes = Counter(filter(None, given[item].values()))
        mistakes += bool(label) and any(n >= votes[label] for v, n in votes.items() if v != label)
    is_spare = all(len(given[item]) > wanted.get(item, math.inf) for item, _ in shared)
    return len(shared) >= FEWEST_TO_COMPARE and (is_spare or mistakes >= SHARED_MISTAKES)


def _by_worker(votes: Collection[Cast]) -> dict[str, set[tuple[str, str]]]:
    answers = defaultdict(set)
    for item, worker, label in votes:
        answers[worker].add((item, label))
    return answers


def _is_same_name(one: str, other: str) -> bool:
    """Such as `ann`, `Ann` and `Ann Lee`; but not `w1` and `w10`, or `worker_a` and `worker_b`."""
    short, long = sorted((name_key(one), name_key(other)), key=len)
    return long.startswith(short) and not any(map(str.isdigit, long.removeprefix(short)))
