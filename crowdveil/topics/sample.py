"""The records that stand for the corpus on the map."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

SAMPLE = 3000


@dataclass(frozen=True, slots=True, repr=False)
class Entry:
    """A record, with the job's answer and the owner's. An empty answer says that no label fits."""

    id: str
    text: str
    label: str | None = None
    known: str | None = None
    weight: float = 1
    """How many records it stands for."""


def draw_sample(entries: Sequence[Entry], size: int) -> list[Entry]:
    """Known labels are scarce, so their records may take a third of it, with smaller weights.

    The order is that of the texts' hashes. So the same records give the same sample however they
    are ordered, and most of it stays, with its cached vectors, when more arrive.
    """
    copies: Counter[str] = Counter()

    def rank(entry: Entry) -> bytes:
        copies[entry.text] += 1
        return hashlib.sha256(repr((entry.text, copies[entry.text])).encode()).digest()

    ranked = sorted(entries, key=rank)
    known = [entry for entry in ranked if entry.known is not None]
    others = [entry for entry in ranked if entry.known is None]
    room = min(len(known), max(size // 3, size - len(others)))
    return [
        replace(entry, weight=max(1, len(group) / taken))
        for group, taken in ((known, room), (others, size - room))
        for entry in group[:taken]
    ]
