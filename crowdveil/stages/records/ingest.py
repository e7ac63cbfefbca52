"""Bring the store's records into line with the data."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress

from corpus import InputError, Record, Records, match_label
from crowdveil.inputs import Inputs
from crowdveil.stages.reconcile import is_committed
from crowdveil.stages.records.forgotten import unmarked
from crowdveil.store import Store, StoredRecord
from crowdveil.store.account import Account


def read_into_store(store: Store, inputs: Inputs, account: Account) -> None:
    records, id_column = inputs.read_records()
    if store.releases.all() and id_column != store.id_column:
        if is_committed(store):
            raise InputError(
                f"{inputs.name}: the id column has changed since this run began, so its records "
                "cannot be matched. Restore it, or set run_dir to a new folder."
            )
        store.start_over()
    rows = _rows(store, records, inputs.task.labels, has_ids=id_column is not None)
    kept = list(compress(rows, _remembered(account, records, id_column)))
    with store.transaction():
        store.records.replace(kept)
        store.id_column, store.source = id_column, inputs.source
        store.encoding = inputs.encoding


def _remembered(account: Account, records: Records, id_column: str | None) -> list[bool]:
    """For each record, whether it has not been forgotten, in this run or another on its data."""
    if not account.exists():
        return [True] * len(records)
    with account.open() as ledger:
        find = ledger.marks()
    return unmarked(records, id_column, find)


def _rows(
    store: Store, records: Records, labels: Sequence[str], *, has_ids: bool
) -> Iterator[StoredRecord]:
    copies: Counter[str] = Counter()
    for position, record in enumerate(records, start=1):
        digest = store.hash("text", record.text)
        copies[digest] += 1
        # Row numbers shift, so a record without an id is known by its text.
        handle = store.hash(record.id) if has_ids else store.hash(digest, copies[digest])
        gold = _gold(record, labels, records.where(position - 1))
        yield StoredRecord(handle, digest, position, record.id, record.text, gold, record.person)


def _gold(record: Record, labels: Sequence[str], place: str) -> str | None:
    if record.gold is None:
        return None
    if (gold := match_label(record.gold, labels)) is None:
        raise InputError(
            f"{place}: the gold label is not one of {', '.join(labels)}. "
            "Correct it, or leave it empty."
        )
    return gold
