"""Bring the store's records into line with the data."""

import logging
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress

from corpus.errors import InputError
from corpus.progress import tracked
from corpus.records import Records
from crowdveil.gold_and_known_labels import read_labels
from crowdveil.inputs import Inputs
from crowdveil.stages.forget.match_edits import compare
from crowdveil.stages.forget.skip_in_later_runs import screen
from crowdveil.stages.settings_change import is_committed
from crowdveil.store.database import Store
from crowdveil.store.job_spending import Account
from crowdveil.store.label_history import Bounds, LabelHistory
from crowdveil.store.row_types import StoredRecord

logger = logging.getLogger(__name__)

_LISTED = 5


def read_into_store(
    store: Store, inputs: Inputs, account: Account, *, keep_unsure: bool = False
) -> None:
    """Leave out forgotten records. `keep_unsure` reads those that may be, for `forget` to find."""
    records, id_column = inputs.read_records()
    if store.releases.all() and id_column != store.id_column:
        if is_committed(store):
            raise InputError(
                f"{inputs.name}: the id column has changed since this run began, so its records "
                "cannot be matched. Restore it, or set run_dir to a new folder."
            )
        store.start_over()
    rows = _rows(store, records, inputs.label_history, has_ids=id_column is not None)
    forgotten = _forgotten(account, records, id_column, keep_unsure)
    kept = {row: record for row, record in enumerate(rows) if row not in forgotten}
    changes = compare(store.records.all(), list(kept.values()), has_ids=id_column is not None)
    with store.transaction():
        store.records.replace(kept.values())
        store.earlier_texts.note(changes)
        store.releases.follow_texts()
        store.part_answers.add(_known_in_part(kept, records, inputs.label_history), in_column=True)
        store.id_column, store.source = id_column, inputs.source
        store.encoding = inputs.encoding


def peek(store: Store, inputs: Inputs, account: Account) -> list[StoredRecord]:
    """The records that a reading would find, or the stored ones if the data cannot be read."""
    with suppress(InputError):
        inputs.keep_encoding(store)
        records, column = inputs.read_records()
        if column == store.id_column:
            with account.open() as ledger:
                forgotten = screen(ledger, account.corpus(records, column)).forgotten
            rows = _rows(store, records, inputs.label_history, has_ids=column is not None)
            return [record for row, record in enumerate(rows) if row not in forgotten]
    return store.records.all()


def _known_in_part(
    kept: Mapping[int, StoredRecord], records: Records, history: LabelHistory
) -> Iterator[tuple[StoredRecord, Bounds]]:
    dated = history.date_column(record.known for record in records if record.known)
    bounds = {cell: history.bounds(cell, cell, edition) for cell, edition in dated.items()}
    for row, record in kept.items():
        if not record.known and (both := bounds.get(records[row].known or "")):
            yield record, both


def _forgotten(
    account: Account, records: Records, id_column: str | None, keep_unsure: bool
) -> set[int]:
    """The rows of the records that were forgotten, in this run or another on its data."""
    if not account.exists():
        return set()
    with account.open() as ledger:
        forgotten, unsure, namesakes = screen(ledger, account.corpus(records, id_column))
    # A job by person draws once. After that it is like any other run folder that holds them.
    if namesakes and not (keep_unsure or account.store.releases.all()):
        raise InputError(
            f"{_places(records, namesakes)}: a person of this name was forgotten in other data "
            f"that {account.path} serves. If it is the same person, run `crowdveil forget "
            "--person` for this job too. If not, name a ledger for this data in privacy.ledger."
        )
    if unsure and not keep_unsure:
        raise InputError(
            f"{_places(records, unsure)}: this has the id, person or text of a record that was "
            "forgotten, and too few other records show whether it is that one. If it is, delete "
            "it from the data. If not, give it a new id, or name a ledger for this data in "
            "privacy.ledger."
        )
    if forgotten:
        logger.warning(
            "Skipping %d forgotten records that are still in the data: %s.",
            *(len(forgotten), _places(records, forgotten)),
        )
    return forgotten


def _places(records: Records, rows: Collection[int]) -> str:
    listed = "; ".join(map(records.where, sorted(rows)[:_LISTED]))
    return listed + (f"; and {len(rows) - _LISTED:,} more" if len(rows) > _LISTED else "")


def _rows(
    store: Store, records: Records, history: LabelHistory, *, has_ids: bool
) -> Iterator[StoredRecord]:
    copies: Counter[str] = Counter()
    golds = read_labels([record.gold for record in records], history, "gold", records.where)
    cells = [record.known for record in records]
    knowns = read_labels(cells, history, "known", records.where, is_kept_in_part=history.multiple)
    each = zip(tracked(records, "Indexing the records", "records"), golds, knowns, strict=True)
    for position, (record, gold, known) in enumerate(each, 1):
        digest = store.hash("text", record.text)
        copies[digest] += 1
        # Row numbers shift, so a record without an id is known by its text.
        handle = store.hash(record.id) if has_ids else store.hash(digest, copies[digest])
        yield StoredRecord(
            handle, digest, position, record.id, record.text, gold, record.person, known
        )
