"""The owner's own labels for a uniform sample of the records. They never leave the machine."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from corpus import InputError, match_label, open_table, write_rows
from crowdveil import layout
from crowdveil.store import Store
from crowdveil.store.rows import SampledRecord


@dataclass(frozen=True, repr=False)
class Check:
    """What the owner's sample says of the labels."""

    estimates: dict[str, Any] | None
    left: int
    """How many records of the sample have no label yet."""
    sheet: Path
    simulated: bool

    def __repr__(self) -> str:
        lines, found = [], self.estimates or {}
        workers = " (simulated workers)" if self.simulated else ""
        for name, key in (("F1", "before"), ("F1, corrected", "after")):
            if estimate := found.get(key):
                lines.append(
                    f"{name}{workers}: {estimate['f1']:.3f}, 95% interval {estimate['low']:.3f} "
                    f"to {estimate['high']:.3f}, on {found['size']} records"
                )
        if self.left:
            lines.append(
                f"{self.left} records of the sample have no label. Fill in {self.sheet} and check "
                "again."
            )
        return "\n".join(lines)


def read_check(store: Store, *, simulated: bool) -> Check:
    left = sum(record.label is None for record in store.checks.sample())
    estimates = (store.results or {}).get("check")
    return Check(estimates, left, store.folder / layout.CHECK_SHEET, simulated)


def ask_owner(store: Store, labels: Sequence[str], ask: Callable[[str], str | None]) -> None:
    """Keep each answer as it is given, until `ask` returns None."""
    for record in store.checks.sample():
        if record.label is not None:
            continue
        if (given := ask(record.text)) is None:
            return
        if (label := match_label(given, labels)) is None:
            raise InputError(f"An answer is not one of {', '.join(labels)}. Earlier ones are kept.")
        store.checks.answer(record.handle, label)


def extend_sample(store: Store, size: int) -> None:
    """Draw records until the sample has `size`. Its order is random, so any start of it is fair."""
    sampled = {record.handle for record in store.checks.sample()}
    rest = [r for r in store.records.all() if r.text.strip() and r.handle not in sampled]
    count = min(max(size - len(sampled), 0), len(rest))
    store.checks.add(random.SystemRandom().sample(rest, count))


def write_sheet(store: Store) -> Path:
    """The sample as a table to fill in. It leaves out our labels, which would sway the owner."""
    rows = ({"key": _key(r), "text": r.text, "label": r.label} for r in store.checks.sample())
    write_rows(store.folder / layout.CHECK_SHEET, ("key", "text", "label"), rows)
    return store.folder / layout.CHECK_SHEET


def read_sheet(store: Store, labels: Sequence[str]) -> None:
    path = store.folder / layout.CHECK_SHEET
    if not path.is_file():
        return
    handles = {_key(record): record.handle for record in store.checks.sample()}
    table = open_table(path, expect=("key", "label"))
    key_column, label_column = table.column("key"), table.column("label")
    with store.transaction():
        for row in table:
            handle, given = handles.get(row.text(key_column).strip()), row.text(label_column)
            if handle is None or given.strip() in ("", "?"):
                continue  # a record that has since changed or gone, or one left for later
            if (label := match_label(given, labels)) is None:
                raise InputError(
                    f"{path}, row {row.number}: unknown label. "
                    f"Use one of {', '.join(labels)}, or leave it empty."
                )
            store.checks.answer(handle, label)


def _key(record: SampledRecord) -> str:
    # Not the id, which a spreadsheet would turn from 007 into 7.
    return f"k{record.handle[:12]}"
