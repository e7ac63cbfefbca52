"""Put a vault's values back in a file. Nothing is written unless every row matches its record."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from corpus import write_rows
from corpus.errors import InputError
from corpus.safe_writing import refuse_overwriting
from corpus.tables.globs_and_gzip import find_files
from corpus.tables.table import Row, Table, open_table
from pii.files.redact_file import with_texts
from pii.files.vault import Vault, old_vaults_beside, read_vault
from pii.replacement.restoring import VaultEntry, tags_in
from pii.text.phrases import Phrases, phrase_key

# With another file's vault, an invented first name meets its like in under one row in a hundred.
_FEWEST_RESTORED = 0.05
_log = logging.getLogger(__name__)


def restore_file(
    source: Path,
    vault: Path,
    out: Path,
    *,
    text: Sequence[str] = (),
    id: str | None = None,
    encoding: str | None = None,
) -> int:
    """Put the vault's values back in the `text` columns, or in all. Count the changed rows."""
    refuse_overwriting([*find_files(source), vault], [out])
    kept = read_vault(vault)
    table = open_table(source, expect=[*text, "data"], encoding=encoding)
    columns = [table.column(name) for name in text] or table.columns
    matcher = _Matcher(table, kept, id)
    changed, unknown = 0, Counter[int]()

    def restored() -> Iterator[dict[str, Any]]:
        nonlocal changed
        for place, row in enumerate(table, 1):
            texts = {column: row.text(column) for column in columns}
            entry, wholes = matcher.record_of(row, place, texts), {}
            for column, written in texts.items():
                whole, left = entry.restore(written, column)
                unknown.update([row.number] * left)
                if whole != written:
                    wholes[column] = whole
            changed += bool(wholes)
            yield with_texts(row, wholes)
        matcher.check_whole_file(changed)

    write_rows(out, table.columns, restored())
    if unknown:
        _log.warning(
            "%s: stand-ins that have no single value in their record's vault are left as they are "
            "(%d, the first at row %d).",
            *(source, unknown.total(), min(unknown)),
        )
    return changed


class _Matcher:
    """Finds each row's record by its id, its tag or its place, and checks the row against it."""

    def __init__(self, table: Table, vault: Vault, id: str | None) -> None:
        self._table, self._vault = table, vault
        self._by_tag = {tag: entry for entry in vault.entries.values() for tag in entry.tags}
        swaps = (swap for entry in vault.entries.values() for swap in entry.swaps)
        untagged = [swap for swap in swaps if not tags_in(swap.stand_in)]
        self._is_tagged = vault.has_tags and not untagged
        self._full_names = Phrases(
            phrase_key(s.stand_in) for s in untagged if s.type == "NAME" and " " in s.stand_in
        )
        self._id_column = self._find_ids(id)
        self._rows, self._unedited = 0, Counter[tuple[str, bool]]()

    def _find_ids(self, named: str | None) -> str | None:
        table, vault = self._table, self._vault
        if vault.id_column is not None:
            found = table.column(named) if named else table.find(vault.id_column)
            if found or self._is_tagged:
                return found
            raise InputError(
                f"{table.path} has no column {vault.id_column!r}, by which the vault knows its "
                "records. Add it, or name the column that holds those ids with --id."
            )
        if named or not (self._is_tagged or table.count_rows() == len(vault.entries)):
            raise InputError(
                f"The vault knows its {len(vault.entries):,} records only by their order, so "
                f"{table.path} needs one row for each and no --id. Or redact again with --id."
            )
        return None

    def record_of(self, row: Row, place: int, texts: Mapping[str, str]) -> VaultEntry:
        whole, entries = "\n".join(texts.values()), self._vault.entries
        if self._id_column:
            entry = entries.get(row.text(self._id_column).strip())
        elif self._is_tagged:
            known = sorted(tags_in(whole) & self._by_tag.keys())
            entry = self._by_tag[known[0]] if known else VaultEntry([])
        else:
            entry = entries[str(place)]
        if entry is None:
            raise self._refusal(f"the vault has no record with the id of row {row.number}")
        if any(map(entry.is_anothers, texts.values())):
            raise self._refusal(
                f"row {row.number} has a placeholder that is not its record's. It is from another "
                "row or another vault, or it was not copied whole"
            )
        names = {key for _, _, key in self._full_names.find(whole)}
        if names and names.isdisjoint(phrase_key(swap.stand_in) for swap in entry.swaps):
            raise self._refusal(f"row {row.number} has a name that was invented for another record")
        self._rows += bool(entry.swaps)
        every = {column: row.text(column) for column in self._table.columns}
        self._unedited.update(entry.is_unedited(every).items())
        return entry

    def check_whole_file(self, changed: int) -> None:
        """Invented values, and the placeholders of format 1, have no tag to check row by row."""
        if self._is_tagged:
            return
        if changed < _FEWEST_RESTORED * self._rows:
            raise self._refusal("hardly any row has a stand-in of its record")
        if self._vault.has_tags:
            return
        # A column of names alone, or a stock phrase, is redacted alike in every file.
        for column in self._table.columns:
            edited = self._unedited[column, False]
            if edited > self._unedited[column, True] or (edited and not self._id_column):
                raise self._refusal(
                    f"the texts in the column {column!r} are not those that were redacted (if you "
                    "edited them, rename the column)"
                )
        entries = self._vault.entries.values()
        is_checked = any(self._unedited[column, True] for column in self._table.columns)
        if is_checked or not any(entry.has_shared_placeholders for entry in entries):
            return
        if not self._id_column and len(entries) > 1:
            raise self._doubt(f"it has no ids, and the rows of {self._table.path} may have moved")
        ids = {row.text(self._id_column).strip() if self._id_column else "1" for row in self._table}
        for other in old_vaults_beside(self._vault):
            if ids <= other.entries.keys():
                raise self._doubt(f"{other.path} has records with the same ids")
        _log.warning(
            "%s is from an earlier crowdveil, whose placeholders do not name their record. "
            "Read the result to see that each row got its own details.",
            self._vault.path,
        )

    def _doubt(self, cause: str) -> InputError:
        return InputError(
            f"{self._vault.path} is from an earlier crowdveil, whose placeholders do not name "
            f"their record, and {cause}. Nothing was written. Put each row's redacted text beside "
            "it, in a column named as in the redacted file."
        )

    def _refusal(self, fault: str) -> InputError:
        return InputError(
            f"{self._table.path} does not match the vault {self._vault.path}: {fault}. Nothing was "
            "written. Name the vault of these records, and keep each row with its record's id."
        )
