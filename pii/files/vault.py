"""Keep what was replaced in a file that only its owner can read.

A vault is JSON Lines: a header, then one line for each record. In format 1 the placeholders have
no tag, and the header has no secret.
"""

import hashlib
import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TextIO

from corpus.errors import InputError
from corpus.safe_writing import atomic_path
from corpus.tables.cells import as_json
from corpus.tables.table import Table
from pii.replacement.restoring import Swap, VaultEntry

FORMAT = 2
_FORMAT_KEY = "crowdveil_vault"


class VaultWriter:
    def __init__(self, file: TextIO, secret: str, source: Path) -> None:
        self._file, self._secret, self._source = file, secret, source
        self._rows: dict[str, int] = {}

    def salt(self, place: int) -> bytes:
        """What makes the tag of the record in this place unlike any other's, in any vault."""
        return f"{self._secret} {place}".encode()

    def add(self, key: str, row: int, entry: VaultEntry) -> None:
        """`key` is the record's id as written out or, without ids, its place in the file."""
        if not key or key in self._rows:
            fault = f"has the id of row {self._rows[key]}" if key else "has no id"
            raise InputError(
                f"{self._source}: row {row} {fault}, and a vault needs one for each record. "
                "Mend the ids, or name another column with --id."
            )
        self._rows[key] = row
        self._file.write(json.dumps({"key": key, "fields": entry.fields}) + "\n")


@contextmanager
def write_vault(path: Path, table: Table, id_column: str | None) -> Iterator[VaultWriter]:
    """Records are known by `id_column`, or with none by their order.

    The same table's vault is replaced and keeps its secret, so the same values keep their tag.
    """
    source = hashlib.sha256()
    for row in table:
        source.update(as_json(row.cells).encode())
    earlier = _header(path)
    if path.exists() and earlier.get("source") != source.hexdigest():
        raise InputError(
            f"{path} exists and is not the vault that this crowdveil wrote for {table.path}, so "
            "what it holds would be lost. Name another file, or delete it."
        )
    secret = earlier.get("secret") or secrets.token_hex(32)
    header = {"source": source.hexdigest(), "id_column": id_column, "secret": secret}
    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        file.write(json.dumps({_FORMAT_KEY: FORMAT} | header) + "\n")
        yield VaultWriter(file, secret, table.path)


def _header(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError), path.open(encoding="utf-8-sig", errors="replace") as file:
        if isinstance(header := json.loads(file.readline(10_000)), dict) and _FORMAT_KEY in header:
            return header
    return {}


@dataclass(frozen=True)
class Vault:
    path: Path
    id_column: str | None
    has_tags: bool
    entries: dict[str, VaultEntry] = field(repr=False)


def read_vault(path: Path) -> Vault:
    if not (header := _header(path)):
        raise InputError(f"{path} is not a vault that can be read. Name one from `redact --vault`.")
    if type(header[_FORMAT_KEY]) is not int or header[_FORMAT_KEY] < 1:
        raise InputError(f"{path} is damaged at line 1. Put back a copy, or redact again.")
    if header[_FORMAT_KEY] > FORMAT:
        raise InputError(f"{path} was written by a later crowdveil. Upgrade to read it.")
    entries = {}
    with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
        file.readline()
        for number, line in enumerate(file, 2):
            if not line.strip():
                continue
            try:
                record = json.loads(line.encode())  # this refuses bytes that are not UTF-8
                entries[record["key"]] = VaultEntry(
                    [
                        (name, digest, [Swap(*s) for s in swaps])
                        for name, digest, swaps in record["fields"]
                    ]
                )
            except (ValueError, KeyError, TypeError):
                raise InputError(
                    f"{path} is damaged at line {number}. Put back a copy, or redact again."
                ) from None
    return Vault(path, header.get("id_column"), header[_FORMAT_KEY] > 1, entries)


def old_vaults_beside(vault: Vault) -> Iterator[Vault]:
    """The others of format 1 in its folder, which a reply might as well belong to."""
    for path in filter(Path.is_file, sorted(vault.path.parent.iterdir())):
        if (
            _header(path).get(_FORMAT_KEY) == 1
            and (other := read_vault(path)).entries != vault.entries
        ):
            yield other
