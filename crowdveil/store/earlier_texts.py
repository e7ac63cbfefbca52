"""The texts that the records have had, by which `forget` finds all that there is of a record.

Ids pass from one record to another, so a record's past is a chain of texts. The store keeps hashes
of those, and the text itself only while a sheet or a report in the run folder quotes it.
"""

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from crowdveil.count_each_person_once import plain
from crowdveil.store.base import TEXT_IS_GONE, Part
from crowdveil.store.ledger.text_fingerprints import fingerprint
from crowdveil.store.row_types import StoredRecord

_HANDLES = "(SELECT value FROM json_each(:handles))"
_DIGESTS = "(SELECT value FROM json_each(:digests))"
_OF_NO_OTHER = f"(handle IN {_HANDLES} OR {TEXT_IS_GONE})"
IN_PAST = f"digest IN {_DIGESTS} AND {_OF_NO_OTHER}"
"""Whether a row is about one of a `Past`'s texts, and not about another record that has it."""


class Changes(NamedTuple):
    """What one reading of the data has changed."""

    left: list[StoredRecord]
    came: list[StoredRecord]
    edits: list[tuple[StoredRecord, StoredRecord]]
    """One that left, and one that came in its place."""
    moved: Collection[str]
    """The digests of the texts that have another handle."""


class Departed(NamedTuple):
    """A text that has left the data. A store of format 2 kept no person and no fingerprint."""

    digest: str
    handle: str
    """Empty if the text was edited or came back, or if its id has passed to another record."""
    person: str | None
    """A keyed hash."""
    fingerprint: str | None


@dataclass(frozen=True)
class Past:
    """Some records, by their handles of today and the digests of every text that they have had."""

    handles: Collection[str]
    digests: Collection[str]

    @property
    def parameters(self) -> dict[str, str]:
        return {name: json.dumps(list(values)) for name, values in vars(self).items()}


class EarlierTexts(Part):
    @property
    def quoting_files(self) -> dict[str, list[int] | None]:
        """The stamps of the files that have the `only_quoted` texts; empty if that is not known."""
        return self._database.get("quoting_files") or {}

    @quoting_files.setter
    def quoting_files(self, stamps: dict[str, list[int] | None]) -> None:
        if stamps != self.quoting_files:
            self._database.put("quoting_files", stamps)

    def note(self, changes: Changes) -> None:
        """Call this once the records have been replaced."""
        run = self._db.executemany
        if changes.left:
            self.quoting_files = {}
        # A record may have been away for some readings, and come back edited.
        run(
            "INSERT OR IGNORE INTO edits SELECT ?1, ?2, digest FROM departed WHERE handle = ?2",
            ((record.digest, record.handle) for record in changes.came),
        )
        run(
            "REPLACE INTO departed VALUES (?, ?, ?, ?)",
            (
                (r.digest, r.handle, self.person(r.person), fingerprint(r.text, r.id))
                for r in changes.left
            ),
        )
        run(
            "INSERT OR IGNORE INTO edits VALUES (?, ?, ?)",
            ((now.digest, now.handle, was.digest) for was, now in changes.edits),
        )
        # Nothing tells which of several records with one text has moved where.
        run("UPDATE OR REPLACE edits SET handle = '' WHERE digest = ?", zip(changes.moved))
        run(
            "UPDATE OR REPLACE departed SET handle = '' WHERE digest = ?",
            ((r.digest,) for r in (*changes.came, *(was for was, _ in changes.edits))),
        )
        self._db.execute(
            "UPDATE OR REPLACE departed SET handle = '' "
            "WHERE handle IN (SELECT handle FROM records)"
        )

    def note_quoted(self, texts: Iterable[tuple[str, str | None]]) -> None:
        """Digests and texts that are about to go into a file, which may outlast an edit."""
        with self._transaction():
            self.quoting_files = {}
            rows = ((digest, text) for digest, text in texts if text)
            self._db.executemany("INSERT OR IGNORE INTO quoted VALUES (?, ?)", rows)

    def only_quoted(self) -> list[str]:
        """The quoted texts that no record has."""
        query = "SELECT text FROM quoted WHERE digest NOT IN (SELECT digest FROM records)"
        return self._column(query)

    def drop_quoted(self, texts: Collection[str]) -> None:
        with self._transaction():
            self._db.executemany("DELETE FROM quoted WHERE text = ?", zip(texts))

    def person(self, name: str | None) -> str | None:
        """As `Departed` has it."""
        return name and self._database.hash("person", plain(name))

    def departed(self) -> list[Departed]:
        return self._rows(Departed, "SELECT * FROM departed")

    def past(self, handles: Collection[str], digests: Collection[str]) -> Past:
        """Follow the edits back from these texts, which are the last that the records had."""
        query = f"""
            WITH RECURSIVE had(text) AS (
                SELECT * FROM {_DIGESTS} UNION
                SELECT earlier FROM had JOIN edits ON digest = text WHERE {_OF_NO_OTHER}
            ) SELECT text FROM had
        """
        rows = self._db.execute(query, Past(handles, digests).parameters)
        return Past(handles, {digest for (digest,) in rows})

    def quoted(self, past: Past) -> list[str]:
        query = f"SELECT text FROM quoted WHERE digest IN {_DIGESTS}"
        return [text for (text,) in self._db.execute(query, past.parameters)]

    def archived_ids(self, past: Past) -> set[str]:
        """The ids that the records had when `--ask-again` put their labels aside."""
        query = f"SELECT id FROM archived_ids WHERE {IN_PAST}"
        return {id for (id,) in self._db.execute(query, past.parameters)}
