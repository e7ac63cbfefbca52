"""Keep what was replaced in a file that only its owner can read, and put it back.

A vault is JSON Lines: a header, then one line for each record.
"""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from corpus.errors import InputError
from corpus.files import atomic_path
from pii.redaction import Redaction
from pii.replacement.values import decoded, identity
from pii.text import json_text

FORMAT = 1
_MARK = "crowdveil_vault"
_LABEL = re.compile(r"<[A-Z][A-Z0-9_]{0,60}(?:_[0-9a-f]{16})?>")


class Swap(NamedTuple):
    position: int  # of the stand-in, in the redacted text
    type: str
    stand_in: str
    written: str


@dataclass(frozen=True)
class Entry:
    """One record: the swaps of each of its fields, by the digest of the field as redacted."""

    fields: Sequence[tuple[str, str, Sequence[Swap]]] = field(repr=False)  # column, digest, swaps

    @classmethod
    def of(cls, originals: Mapping[str, str], results: Sequence[Redaction]) -> "Entry":
        fields = []
        for (column, text), result in zip(originals.items(), results, strict=True):
            swaps, growth = [], 0
            for span, stand_in in zip(result.spans, result.stand_ins, strict=True):
                written = text[span.start : span.end]
                swaps.append(Swap(span.start + growth, span.type, stand_in, written))
                growth += len(stand_in) - len(written)
            fields.append((column, _digest(result.text), swaps))
        return cls(fields)

    def restore(self, text: str, column: str = "") -> tuple[str, int]:
        """The text with its values back, and how many stand-ins in it have no one value.

        A field that is as `redact` wrote it comes back to the character.
        """
        digest = _digest(text)
        same = {name: swaps for name, its_digest, swaps in self.fields if its_digest == digest}
        if column in same or len(same) == 1:
            for swap in reversed(same.get(column, next(iter(same.values())))):
                end = swap.position + len(swap.stand_in)
                text = text[: swap.position] + swap.written + text[end:]
            return text, 0
        values = self._values()
        if json_text.scalars(text):
            values = {key: json.dumps(v, ensure_ascii=False)[1:-1] for key, v in values.items()}
        invented = sorted((key for key in values if key[0] != "<"), key=len, reverse=True)
        words = (rf"(?<!\w){re.escape(key)}(?!\w)" for key in invented)
        pattern = re.compile("|".join([_LABEL.pattern, *words]))
        left = sum(found not in values for found in pattern.findall(text))
        return pattern.sub(lambda found: values.get(found[0], found[0]), text), left

    def is_unedited(self, row: Mapping[str, str]) -> dict[str, bool]:
        """For each of the row's columns that had PII, whether it is as `redact` wrote it."""
        return {
            name: _digest(row[name]) == digest
            for name, digest, swaps in self.fields
            if swaps and name in row
        }

    def _values(self) -> dict[str, str]:
        """Each stand-in that has one value, and that value's fullest form."""
        candidates: dict[str, list[tuple[str, str]]] = {}
        for _, _, swaps in self.fields:
            for _, kind, stand_in, written in swaps:
                stand_in, value = stand_in.strip('"'), decoded(kind, written)
                if re.fullmatch(r"\d{1,4}", stand_in):  # a reply has such numbers of its own
                    continue
                pairs = [(stand_in, value)]
                if kind == "NAME" and stand_in.count(" ") == value.count(" "):
                    pairs += zip(stand_in.split(" "), value.split(" "), strict=True)
                for key, part in pairs:
                    candidates.setdefault(key, []).append((identity(kind, part), part))
        values = {}
        for stand_in, forms in candidates.items():
            key, fullest = max(forms, key=lambda form: len(form[0]))
            if all(other in (key, *key.split()) for other, _ in forms):
                values[stand_in] = fullest
        return values


def restore(text: str, original: str, redaction: Redaction) -> str:
    """Put into `text`, such as a reply, the values that `redaction` took out of `original`."""
    return Entry.of({"": original}, [redaction]).restore(text)[0]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


class VaultWriter:
    def __init__(self, file: TextIO) -> None:
        self._file = file

    def add(self, key: str, entry: Entry) -> None:
        self._file.write(json.dumps({"key": key, "fields": entry.fields}) + "\n")


@contextmanager
def write_vault(path: Path, source: Path, id_column: str | None) -> Iterator[VaultWriter]:
    """Records are known by `id_column`, or with none by their order."""
    with source.open("rb") as content:
        digest = hashlib.file_digest(content, "sha256").hexdigest()
    if path.exists() and _header(path).get("source") != digest:
        raise InputError(
            f"{path} exists and is not the vault of {source}, so what it holds would be lost. "
            "Name another file, or delete it."
        )
    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        file.write(json.dumps({_MARK: FORMAT, "source": digest, "id_column": id_column}) + "\n")
        yield VaultWriter(file)


def _header(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError), path.open("rb") as file:
        if isinstance(header := json.loads(file.readline(10_000)), dict) and _MARK in header:
            return header
    return {}


@dataclass(frozen=True)
class Vault:
    id_column: str | None
    entries: dict[str, Entry] = field(repr=False)


def read_vault(path: Path) -> Vault:
    if not (header := _header(path)):
        raise InputError(f"{path} is not a vault that can be read. Name one from `redact --vault`.")
    if header[_MARK] != FORMAT:
        raise InputError(f"{path} was written by a later crowdveil. Upgrade to read it.")
    entries = {}
    with path.open("rb") as file:
        file.readline()
        for number, line in enumerate(file, 2):
            try:
                record = json.loads(line)
                entries[record["key"]] = Entry(
                    [
                        (name, digest, [Swap(*s) for s in swaps])
                        for name, digest, swaps in record["fields"]
                    ]
                )
            except (ValueError, KeyError, TypeError):
                raise InputError(
                    f"{path} is damaged at line {number}. Put back a copy, or redact again."
                ) from None
    return Vault(header.get("id_column"), entries)
