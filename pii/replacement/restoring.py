"""Put the values of one record back in a text, and never those of another record."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from corpus.errors import InputError
from pii.replacement.values import decoded, identity
from pii.result import Redaction
from pii.text import json_text

_PLACEHOLDER = re.compile(r"<[A-Z][A-Z0-9_]{0,60}?(?:_[0-9a-f]{12}|_[0-9a-f]{16})?>")
_TAG = re.compile(r"<[A-Z][A-Z0-9_]{0,60}?_([0-9a-f]{12})>")
_NUMBERED = re.compile(r"<[A-Z][A-Z0-9_]{0,60}_\d{1,6}>")
_PSEUDONYM = re.compile(r"<[A-Z][A-Z0-9_]{0,60}_[0-9a-f]{16}>")


def tags_in(text: str) -> set[str]:
    """The tags of the text's restorable placeholders. Each belongs to one record."""
    return set(_TAG.findall(text))


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


class Swap(NamedTuple):
    position: int  # of the stand-in, in the redacted text
    type: str
    stand_in: str
    written: str


@dataclass(frozen=True)
class VaultEntry:
    """One record: the swaps of each of its fields, by the digest of the field as redacted."""

    fields: Sequence[tuple[str, str, Sequence[Swap]]] = field(repr=False)  # column, digest, swaps

    @classmethod
    def of(cls, originals: Mapping[str, str], results: Sequence[Redaction]) -> "VaultEntry":
        fields = []
        for (column, text), result in zip(originals.items(), results, strict=True):
            swaps, shift = [], 0
            for span, stand_in in zip(result.spans, result.stand_ins, strict=True):
                written = text[span.start : span.end]
                swaps.append(Swap(span.start + shift, span.type, stand_in, written))
                shift += len(stand_in) - len(written)
            fields.append((column, digest(result.text), swaps))
        return cls(fields)

    @property
    def swaps(self) -> list[Swap]:
        return [swap for _, _, swaps in self.fields for swap in swaps]

    @property
    def tags(self) -> set[str]:
        return tags_in(" ".join(swap.stand_in for swap in self.swaps))

    @property
    def has_shared_placeholders(self) -> bool:
        """Whether any is one such as <NAME_1>, which other records have too."""
        own = (swap.stand_in.strip('"') for swap in self.swaps)
        return any(s[:1] == "<" and not (_TAG.match(s) or _PSEUDONYM.match(s)) for s in own)

    def is_anothers(self, text: str) -> bool:
        """Whether the text has a placeholder that cannot have come from this record."""
        if any(its_digest == digest(text) for _, its_digest, _ in self.fields):
            return False
        own = {swap.stand_in.strip('"') for swap in self.swaps}
        strays = [*_PSEUDONYM.findall(text), *_NUMBERED.findall(text)]
        return not (tags_in(text) <= self.tags and own.issuperset(strays))

    def restore(self, text: str, column: str = "") -> tuple[str, int]:
        """The text with its values back, and how many stand-ins in it have no one value.

        A field that is as `redact` wrote it comes back to the character.
        """
        same = {name: swaps for name, its, swaps in self.fields if its == digest(text)}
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
        pattern = re.compile("|".join([_PLACEHOLDER.pattern, *words]))
        left = sum(found not in values for found in pattern.findall(text))
        return pattern.sub(lambda found: values.get(found[0], found[0]), text), left

    def is_unedited(self, row: Mapping[str, str]) -> dict[str, bool]:
        """For each of the row's columns that had PII, whether it is as `redact` wrote it."""
        return {
            name: digest(row[name]) == its_digest
            for name, its_digest, swaps in self.fields
            if swaps and name in row
        }

    def _values(self) -> dict[str, str]:
        """Each stand-in that has one value, and that value's fullest form."""
        candidates: dict[str, list[tuple[str, str]]] = {}
        for _, kind, stand_in, written in self.swaps:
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
    """Put into `text`, such as a reply, the values that `redaction` took out of `original`.

    Raises InputError if the three are not of one record, or if a placeholder such as <NAME_1>,
    which every record has, leaves that in doubt. Those of the "restorable" replacement never do.
    """
    if redaction.original_digest != digest(original):
        raise InputError("That redaction is of another text. Pass the text that it was made from.")
    entry = VaultEntry.of({"": original}, [redaction])
    if entry.is_anothers(text):
        raise InputError(
            "The text has a placeholder that this redaction did not write, so it may be about "
            "another record. Pass the redaction of the record that it answers."
        )
    restored = entry.restore(text)[0]
    if text not in (restored, redaction.text) and entry.has_shared_placeholders:
        raise InputError(
            "Every record has placeholders such as <NAME_1>, so nothing shows that the text is "
            'about this one. Redact with Redactor(replacement="restorable").'
        )
    return restored
