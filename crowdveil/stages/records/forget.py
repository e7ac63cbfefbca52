"""Erase records from a run. The ledger keeps their charges, and a mark that keeps them out."""

from collections.abc import Callable, Sequence

from corpus import Encoder, InputError
from corpus.files import remove_scratch_files
from crowd import Backend
from crowdveil import layout
from crowdveil.persons import plain
from crowdveil.stages.owner.questions import erase_from_sheets
from crowdveil.stages.records.forgotten import make_marks, person_of, under_any_spelling
from crowdveil.stages.rounds.exchange import withdraw
from crowdveil.store import Store, StoredRecord
from crowdveil.store.account import Account
from crowdveil.store.ledger import Mark


def forget_records(
    store: Store,
    account: Account,
    backend: Callable[[], Backend],
    shared_cache: Encoder | None,
    ids: Sequence[str],
    persons: Sequence[str],
) -> int:
    """Erase the records with these ids or persons, and never read them again. Returns how many.

    `shared_cache` is the encoder, if it keeps its vectors outside the run folder.
    """
    every, id_column = store.records.all(), store.id_column
    records = _find(store, account, every, ids, persons)
    named = [*ids, *(record.id for record in records)] if id_column else []
    handles = {record.handle for record in records} | {store.hash(name) for name in named}
    rewrites = {item.id: item.text for item in store.items.rewrites_of(handles)}
    if any(item.id in rewrites for batch in store.batches.unsent() for item in batch.items):
        raise InputError(
            "One of these records is in a batch whose sending was cut short. "
            "Finish it with `crowdveil run`, or withdraw it with `crowdveil cancel`."
        )
    staying = [record for record in every if record.handle not in handles]
    account.forget(
        [Mark(("id", id_column, name)) for name in named]
        + [Mark(("person", plain(person))) for person in persons]
        + list(make_marks(records, staying, id_column))
    )
    if shared_cache is not None:
        texts = [record.text for record in records]
        shared_cache.forget([*texts, *store.redactions.all().values(), *rewrites.values()])
    erase_from_sheets(store, handles, [record.text for record in records])
    store.remove_files(*layout.WORK, *layout.SHOWN_LOCALLY, layout.PROBABILITIES)
    remove_scratch_files(store.folder)
    if store.batches.any():
        withdraw(store, backend(), list(rewrites))
    store.records.erase(handles)  # last, so that a second try after a crash finds them
    return len(records)


def _find(
    store: Store,
    account: Account,
    records: Sequence[StoredRecord],
    ids: Sequence[str],
    persons: Sequence[str],
) -> list[StoredRecord]:
    owners = set(map(person_of, records))
    known = (("id", ids, {record.id for record in records}), ("person", persons, owners))
    for column, names, present in known:
        for number, name in enumerate(names, start=1):
            if (plain(name) if column == "person" else name) in present:
                continue
            # A record that has left the data file is still known by its handle.
            if column == "id" and store.records.was_covered(store.hash(name)):
                continue
            if not _is_marked(store, account, column, name):
                raise InputError(
                    f"Nothing was erased: the run has no record for {column} number {number} of "
                    "those you gave. Check its spelling."
                )
    wanted_ids, wanted_persons = set(ids), set(map(plain, persons))
    return [r for r in records if r.id in wanted_ids or person_of(r) in wanted_persons]


def _is_marked(store: Store, account: Account, column: str, name: str) -> bool:
    with account.open() as ledger:
        marks = under_any_spelling(ledger.marks())
    return bool(marks("id", store.id_column, name) if column == "id" else marks("person", name))
