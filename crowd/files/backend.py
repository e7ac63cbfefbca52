"""Batches as files in an outbox, and votes as files in an inbox."""

import logging
import os
import re
from collections.abc import Collection, Iterator
from decimal import Decimal
from itertools import compress
from pathlib import Path

from corpus.errors import InputError
from corpus.label_syntax import ABSTENTION, NONE
from corpus.safe_writing import remove_scratch_files
from corpus.tables.globs_and_gzip import extension
from corpus.tables.lists_in_cells import chosen
from corpus.vote_exports.rejected_votes import STANDING, standing
from corpus.vote_exports.worker_spellings import refuse_look_alikes
from crowd.files import corrections
from crowd.files.formats import label_studio, mturk_csv, plain_csv
from crowd.files.formats.inbox_tables import Answer, read_table
from crowd.interface import Batch, Task, Vote
from crowd.journal import open_journal

logger = logging.getLogger(__name__)

FORMATS = {"csv": plain_csv, "label-studio": label_studio, "mturk-csv": mturk_csv}
_TABLES = (".csv", ".tsv", ".xlsx", ".jsonl", ".json")
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS crowd_asked (
    item TEXT NOT NULL, batch TEXT NOT NULL, format TEXT NOT NULL, PRIMARY KEY (item, batch)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS crowd_wanted (batch TEXT PRIMARY KEY, votes INTEGER NOT NULL);
{corrections.SCHEMA}
"""


class FilesBackend:
    """Writes batches to `folder/outbox/` in `format`, and reads `folder/inbox/` in any format."""

    def __init__(
        self,
        task: Task,
        folder: Path,
        *,
        format: str = "csv",
        journal: Path | None = None,
        encoding: str | None = None,
    ) -> None:
        if format not in FORMATS:
            raise InputError(f"format must be one of {', '.join(FORMATS)}, not {format!r}.")
        self._task = task
        self._format = format
        self._encoding = encoding
        self._outbox = folder / "outbox"
        self._inbox = folder / "inbox"
        self._removed = folder / "removed-votes.csv"
        self._journal = journal or folder / "crowd.sqlite"

    def check(self, batch: Batch) -> None:
        """Refuse a batch whose name another batch's file has, which would be handed out for it."""
        path = self._path(batch.name, self._format)
        if not (batch.items and path.is_file()):
            return
        with open_journal(self._journal, _SCHEMA) as journal:
            query = "SELECT 1 FROM crowd_asked WHERE batch = ? LIMIT 1"
            if journal.execute(query, (batch.name,)).fetchall():
                return
        listed = set(re.findall(r"[\w-]+", path.read_text(encoding="utf-8", errors="replace")))
        if not listed.issuperset(item.id for item in batch.items):
            raise InputError(
                f"{path} holds an earlier batch that {self._journal} does not know. Restore a "
                "newer copy of that, or move the batch and its votes out of the run folder."
            )

    def publish(self, batch: Batch) -> None:
        self.check(batch)
        with open_journal(self._journal, _SCHEMA) as journal, journal:
            journal.executemany(
                "INSERT OR REPLACE INTO crowd_asked VALUES (?, ?, ?)",
                ((item.id, batch.name, self._format) for item in batch.items),
            )
            journal.execute("REPLACE INTO crowd_wanted VALUES (?, ?)", (batch.name, batch.votes))
        for folder in (self._outbox, self._inbox):
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        path = self._path(batch.name, self._format)
        if batch.items and not path.exists():
            FORMATS[self._format].write(self._task, batch, path)

    def collect(self) -> list[Vote]:
        with open_journal(self._journal, _SCHEMA) as journal:
            asked = dict(journal.execute("SELECT item, count(*) FROM crowd_asked GROUP BY item"))
        read = [(file, answer, self._check(answer, asked)) for file, answer in self._answers()]
        casts = [corrections.Cast(vote.item, vote.worker, vote.label or "") for *_, vote in read]
        counts = standing(casts, [answer.status for _, answer, _ in read])
        votes: dict[tuple[str, str], tuple[Vote, str, str]] = {}
        for file, answer, vote in compress(read, counts):
            found = (vote, answer.place, file)
            earlier, place, _ = votes.setdefault((vote.item, vote.worker), found)
            if earlier.label is None:
                votes[vote.item, vote.worker] = found
            # Extra votes may reach a worker who has voted already, and then one vote is kept.
            elif vote.label not in (None, earlier.label) and asked[vote.item] == 1:
                join = ', or join its labels with ";" in one row' if self._task.multiple else ""
                raise InputError(
                    f"{answer.place}: this worker gave the item another label in {place}. "
                    f"Delete the vote that is wrong{join}."
                )
        places = [place for _, place, _ in votes.values()]
        refuse_look_alikes(list(votes), places.__getitem__)
        now = {corrections.Cast(v.item, v.worker, v.label or ""): f for v, _, f in votes.values()}
        withdrawn = {cast for cast, count in zip(casts, counts, strict=True) if not count}
        unsure = {
            (v.item, v.worker) for _, answer, v in read if chosen(answer.label) == [ABSTENTION]
        }
        with open_journal(self._journal, _SCHEMA) as journal:
            query = (
                "SELECT item, sum(votes) FROM crowd_asked LEFT JOIN crowd_wanted USING (batch) "
                "GROUP BY item HAVING count(votes) = count(*)"
            )
            wanted = dict(journal.execute(query))
            corrections.note_reading(journal, now, withdrawn, unsure, wanted, self._removed)
        return [vote for vote, _, _ in votes.values()]

    def retracted(self) -> list[Vote]:
        with open_journal(self._journal, _SCHEMA) as journal:
            rows = corrections.retracted(journal)
        return [Vote(item, worker, label or None) for item, worker, label in rows]

    def cancel(self) -> None:
        """Files that have been handed out cannot be called back from here."""

    def forget(self, items: Collection[str]) -> None:
        forgotten = set(items)
        remove_scratch_files(self._outbox)
        with open_journal(self._journal, _SCHEMA) as journal:
            rows = journal.execute("SELECT item, batch, format FROM crowd_asked")
            batches = {(batch, format) for item, batch, format in rows if item in forgotten}
        for batch, format in batches:
            if self._path(batch, format).exists():
                FORMATS[format].erase(self._path(batch, format), forgotten)

    def cost(self, batch: Batch) -> Decimal | None:
        return None

    def _path(self, batch: str, format: str) -> Path:
        return self._outbox / f"{batch}{FORMATS[format].SUFFIX}"

    def _answers(self) -> Iterator[tuple[str, Answer]]:
        """Each answer, after the name of its file."""
        # Hidden files and an office program's lock files are nobody's votes.
        for path in sorted(self._inbox.iterdir()) if self._inbox.is_dir() else ():
            if path.name.startswith((".", "~")):
                continue
            is_json = path.is_file() and path.suffix.lower() == label_studio.SUFFIX
            if is_json and label_studio.is_export(path):
                answers = label_studio.read(path)
            elif path.is_file() and extension(path) in _TABLES:
                answers = read_table(path, self._encoding)
            else:
                logger.warning("%s is not read. Votes go in the inbox itself, as CSV.", path)
                continue
            name = os.fsencode(path.name).decode(errors="replace")
            yield from ((name, answer) for answer in answers)

    def _check(self, answer: Answer, asked: dict[str, int]) -> Vote:
        item, worker, given = answer.item.strip(), answer.worker.strip(), answer.label
        if item not in asked:
            raise InputError(
                f"{answer.place}: unknown item. Use the ids in {self._outbox}, or move the file "
                "out of the inbox if it belongs to another project."
            )
        if not worker:
            raise InputError(f"{answer.place}: the worker is empty. Name who gave this label.")
        is_withdrawn = answer.status not in STANDING  # so whatever it says does no harm
        choices = self._task.accepted
        label = choices.read(given)
        if label is None and not choices.multiple:
            given, *more = chosen(given) or [""]
            if more and not is_withdrawn:
                raise InputError(f"{answer.place}: this holds several labels. Keep one.")
            label = choices.read(given)
        if label is None and chosen(given) not in ([], [ABSTENTION]) and not is_withdrawn:
            mixed = f', or "{NONE}" or "{ABSTENTION}" beside another' if choices.multiple else ""
            raise InputError(
                f"{answer.place}: unknown label{mixed}. Use {self._task.choices.expected}, "
                f"or {ABSTENTION} to abstain."
            )
        return Vote(item, worker, label, answer.seconds)
