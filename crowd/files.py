"""Batches as files in an outbox, and votes as files in an inbox."""

import logging
from collections.abc import Collection, Iterator
from decimal import Decimal
from pathlib import Path

from corpus import InputError, match_label
from crowd.formats import label_studio, mturk_csv, plain
from crowd.formats.answer import Answer
from crowd.journal import open_journal
from crowd.model import ABSTENTION, Batch, Task, Vote

logger = logging.getLogger(__name__)

FORMATS = {"csv": plain, "label-studio": label_studio, "mturk-csv": mturk_csv}
_TABLES = (".csv", ".tsv", ".xlsx", ".jsonl")
_SCHEMA = """
CREATE TABLE IF NOT EXISTS crowd_asked (
    item TEXT NOT NULL, batch TEXT NOT NULL, format TEXT NOT NULL, PRIMARY KEY (item, batch)
) WITHOUT ROWID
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
        self._journal = journal or folder / "crowd.sqlite"

    def check(self, batch: Batch) -> None:
        """Files take any batch."""

    def publish(self, batch: Batch) -> None:
        with open_journal(self._journal, _SCHEMA) as journal, journal:
            journal.executemany(
                "INSERT OR REPLACE INTO crowd_asked VALUES (?, ?, ?)",
                ((item.id, batch.name, self._format) for item in batch.items),
            )
        for folder in (self._outbox, self._inbox):
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        path = self._path(batch.name, self._format)
        if batch.items and not path.exists():
            FORMATS[self._format].write(self._task, batch, path)

    def collect(self) -> list[Vote]:
        with open_journal(self._journal, _SCHEMA) as journal:
            asked = dict(journal.execute("SELECT item, count(*) FROM crowd_asked GROUP BY item"))
        votes: dict[tuple[str, str], tuple[Vote, str]] = {}
        for answer in self._answers():
            vote = self._check(answer, asked)
            earlier, place = votes.setdefault((vote.item, vote.worker), (vote, answer.place))
            if earlier.label is None:
                votes[vote.item, vote.worker] = (vote, answer.place)
            # Extra votes may reach a worker who has voted already, and then one vote is kept.
            elif vote.label not in (None, earlier.label) and asked[vote.item] == 1:
                raise InputError(
                    f"{answer.place}: this worker gave the item another label in {place}. "
                    "Delete the vote that is wrong."
                )
        return [vote for vote, _ in votes.values()]

    def cancel(self) -> None:
        """Files that have been handed out cannot be called back from here."""

    def forget(self, items: Collection[str]) -> None:
        forgotten = set(items)
        with open_journal(self._journal, _SCHEMA) as journal:
            rows = journal.execute("SELECT item, batch, format FROM crowd_asked")
            batches = {(batch, format) for item, batch, format in rows if item in forgotten}
        for batch, format in batches:
            if self._path(batch, format).exists():
                FORMATS[format].erase(self._path(batch, format), forgotten)
        if batches and any(self._inbox.glob("*")):
            logger.warning("Files in %s are yours, and may still hold these texts.", self._inbox)

    def cost(self, batch: Batch) -> Decimal | None:
        return None

    def _path(self, batch: str, format: str) -> Path:
        return self._outbox / f"{batch}{FORMATS[format].SUFFIX}"

    def _answers(self) -> Iterator[Answer]:
        # Hidden files and an office program's lock files are nobody's votes.
        for path in sorted(self._inbox.glob("[!.~]*")):
            if path.is_file() and path.suffix.lower() == label_studio.SUFFIX:
                yield from label_studio.read(path)
            elif path.is_file() and path.suffix.lower() in _TABLES:
                is_mturk = mturk_csv.holds_results(path, self._encoding)
                yield from (mturk_csv if is_mturk else plain).read(path, self._encoding)
            else:
                logger.warning("%s is not read. Votes go in the inbox itself, as CSV.", path)

    def _check(self, answer: Answer, asked: dict[str, int]) -> Vote:
        item, worker, given = answer.item.strip(), answer.worker.strip(), answer.label.strip()
        if item not in asked:
            raise InputError(
                f"{answer.place}: unknown item. Use the ids in {self._outbox}, or move the file "
                "out of the inbox if it belongs to another project."
            )
        if not worker:
            raise InputError(f"{answer.place}: the worker is empty. Name who gave this label.")
        label = match_label(given, self._task.labels)
        if label is None and given not in ("", ABSTENTION):
            raise InputError(
                f"{answer.place}: unknown label. Use one of {', '.join(self._task.labels)}, "
                f"or {ABSTENTION} to abstain."
            )
        return Vote(item, worker, label, answer.seconds)
