"""Erase records from a run. The ledger keeps their charges, and a note that keeps them out."""

import logging
import os
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from corpus import Encoder
from corpus.errors import InputError
from corpus.safe_writing import remove_scratch_files
from corpus.tables.globs_and_gzip import find_files
from crowd import Backend
from crowdveil import run_files
from crowdveil.count_each_person_once import plain
from crowdveil.file_digests import stamp
from crowdveil.inputs import input_paths
from crowdveil.settings.all_tables import JobSettings
from crowdveil.stages.forget import scrub_files
from crowdveil.stages.forget.skip_in_later_runs import erasures, names_that_stay, person_of, screen
from crowdveil.stages.labels.labels_csv import write_labels
from crowdveil.stages.owner_answers.questionnaire import erase_from_sheets
from crowdveil.stages.rounds.publish_and_collect import withdraw
from crowdveil.store.database import Store
from crowdveil.store.earlier_texts import Departed, Past
from crowdveil.store.job_spending import Account
from crowdveil.store.ledger.erasures import is_forgotten
from crowdveil.store.row_types import StoredRecord

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Forgetter:
    store: Store
    settings: JobSettings
    account: Account
    backend: Callable[[], Backend]
    encoder: Callable[[], Encoder]

    def forget(self, ids: Sequence[str], persons: Sequence[str]) -> int:
        """Erase the records of these ids or persons for good, and return how many there were."""
        store, every = self.store, self.store.records.all()
        records, departed = _find(store, self.account, every, ids, persons)
        past = _past(store, records, departed)
        _refuse_half_sent(store, past)
        named = {*ids, *(record.id for record in records)} if store.id_column else set()
        staying = [record for record in every if record.handle not in past.handles]
        unshared = set(past.digests).difference(record.digest for record in staying)
        fingerprints = {
            t.fingerprint
            for t in store.earlier_texts.departed()
            if t.fingerprint and t.digest in unshared
        }
        _note_in_ledger(self.account, records, staying, named, persons, fingerprints)
        self._erase(records, past)
        return len(records) + sum(bool(text.handle) for text in departed)

    def follow_ledger(self) -> None:
        """Erase the records of this run that were forgotten through another job."""
        store, account = self.store, self.account
        if not account.exists():
            return
        with account.open() as ledger:
            if not ledger.erasures.all():
                return
            corpus = account.corpus(every := store.records.all(), store.id_column)
            records = [every[row] for row in screen(ledger, corpus).forgotten]
            find = ledger.erasures.finder(ledger.corpora.match(corpus).sure)
            departed = [
                text for text in store.earlier_texts.departed() if find("mark", text.fingerprint)
            ]
        if store.source is None:  # `explore` may have read them before they were forgotten
            store.remove_files(run_files.VECTORS)
            scrub_files.remove_topic_pages(store.folder)
        if records or departed:
            _refuse_half_sent(store, past := _past(store, records, departed))
            self._erase(records, past)

    def drop_unquoted(self) -> None:
        """A text that has left the data is kept only to find the files that still quote it.

        While none of those files changes, the texts all stay, and so there is no need to search.
        """
        store, folder = self.store, self.store.folder.resolve()
        texts, before = store.earlier_texts.only_quoted(), store.earlier_texts.quoting_files
        if not texts or (before and all(stamp(folder / name) == before[name] for name in before)):
            return
        work = [folder / name for name in run_files.WORK]  # `forget` deletes these
        spare = [*_spared(store, self.settings), *work]
        found = scrub_files.TextEraser(texts, (), store.encoding).found_in(folder, spare)
        store.earlier_texts.drop_quoted(set(texts).difference(*found.values()))
        store.earlier_texts.quoting_files = {os.path.relpath(p, folder): stamp(p) for p in found}

    def _erase(self, records: Sequence[StoredRecord], past: Past) -> None:
        store, settings, handles = self.store, self.settings, past.handles
        rewrites = store.records.rewrites(past)
        own = [*(record.text for record in records), *store.earlier_texts.quoted(past)]
        texts = [*own, *rewrites.values()]
        if settings.labels.vector_cache:
            self.encoder().forget([*texts, *store.redactions.all().values()])
        erase_from_sheets(store, past, own)
        store.remove_files(*run_files.WORK, *run_files.SHOWN_LOCALLY, run_files.PROBABILITIES)
        scrub_files.remove_topic_pages(store.folder)
        remove_scratch_files(store.folder)
        if published := rewrites.keys() & store.batches.asked():
            withdraw(store, self.backend(), sorted(published))
        staying = [item.text for item in store.items.all() if item.id not in rewrites]
        staying += [record.text for record in store.records.all() if record.handle not in handles]
        _erase_copies(store, settings, texts, staying)
        scrub_files.drop_archived_rows(store.folder, store.earlier_texts.archived_ids(past))
        _clear_exports(store, settings)
        if (results := store.results) and (doubted := results.get("doubted")):
            store.results = results | {"doubted": [row for row in doubted if row[0] not in handles]}
        store.records.erase(past)  # last, so that a second try after a crash finds them
        if store.results:
            write_labels(store)


def _past(store: Store, records: Sequence[StoredRecord], departed: Sequence[Departed]) -> Past:
    digests = [*(record.digest for record in records), *(text.digest for text in departed)]
    return store.earlier_texts.past({record.handle for record in records}, digests)


def _refuse_half_sent(store: Store, past: Past) -> None:
    rewrites = store.records.rewrites(past)
    if any(item.id in rewrites for batch in store.batches.unsent() for item in batch.items):
        raise InputError(
            "A record that is to be forgotten is in a batch whose sending was cut short. Withdraw "
            "that with `crowdveil cancel`, and try again. `run --resume` then opens the job again."
        )


def _note_in_ledger(
    account: Account,
    gone: Sequence[StoredRecord],
    staying: Sequence[StoredRecord],
    ids: Collection[str],
    persons: Sequence[str],
    fingerprints: Collection[str],
) -> None:
    column = account.store.id_column
    # Another job may have forgotten some since this one read the data. Those do not stay.
    with account.open() as ledger:
        earlier = screen(ledger, account.corpus(staying, column))
    doubtful = earlier.forgotten | earlier.unsure
    rest = [record for row, record in enumerate(staying) if row not in doubtful]
    account.forget(
        account.corpus([*staying, *gone], column),
        erasures(account.corpus(rest, column), gone, ids, persons, fingerprints),
        names_that_stay(account.corpus(rest, column)),
    )


def _erase_copies(
    store: Store, settings: JobSettings, texts: Sequence[str], staying: Sequence[str]
) -> None:
    labels = (store.settings or {})["asking"]["task.labels"]
    eraser = scrub_files.TextEraser(texts, [*staying, *labels], store.encoding)
    eraser.erase_in(store.folder, _spared(store, settings))


def _spared(store: Store, settings: JobSettings) -> list[Path]:
    """What is not searched for copies of a text."""
    databases = (store.path, settings.ledger_path)
    spare = [Path(f"{path}{end}") for path in databases for end in ("", "-wal", "-shm", "-journal")]
    spare += [*scrub_files.models_in(store.folder), *store.folder.glob("sweep/sweep.png")]
    for pattern in input_paths(settings):
        with suppress(InputError):  # the owner may have deleted the data already
            spare += find_files(pattern)
    return spare


def _clear_exports(store: Store, settings: JobSettings) -> None:
    """Remove half-written exports, and warn of finished ones, which are the owner's to keep.

    A store of format 2 has not noted where its exports went.
    """
    exports = [Path(path) for path in store.exports or ()]
    within = (model.parents[1] for model in scrub_files.models_in(store.folder))
    scrub_files.remove_killed_exports({settings.folder, *within, *(p.parent for p in exports)})
    for path in filter(Path.exists, exports):
        logger.warning("The model in %s is as it was. Unless it is shareable, export again.", path)


def _find(
    store: Store,
    account: Account,
    records: Sequence[StoredRecord],
    ids: Sequence[str],
    persons: Sequence[str],
) -> tuple[list[StoredRecord], list[Departed]]:
    """The records of these ids and persons, and those of their texts that have left the data."""
    departed, hashed = store.earlier_texts.departed(), store.earlier_texts.person
    all_ids = {store.hash(record.id) for record in records} | {text.handle for text in departed}
    all_persons = {hashed(record.person) for record in records} | {t.person for t in departed}
    handles, owners = [store.hash(id) for id in ids], [hashed(name) for name in persons]
    known = (("id", ids, handles, all_ids), ("person", persons, owners, all_persons))
    for column, names, hashes, present in known:
        for number, (name, key) in enumerate(zip(names, hashes, strict=True), start=1):
            if not ((key and key in present) or _was_forgotten(account, records, column, name)):
                raise InputError(
                    f"Nothing was erased: the run has no record for {column} number {number} of "
                    "those you gave. Check its spelling."
                )
    wanted_ids, wanted_persons, wanted = set(ids), set(map(plain, persons)), {*handles, *owners}
    return (
        [r for r in records if r.id in wanted_ids or person_of(r) in wanted_persons],
        [text for text in departed if wanted & {text.handle, text.person} - {None, ""}],
    )


def _was_forgotten(
    account: Account, records: Sequence[StoredRecord], column: str, name: str
) -> bool:
    id_column = account.store.id_column
    with account.open() as ledger:
        if column == "person":
            return is_forgotten(ledger.erasures.finder(), name)
        own = ledger.corpora.match(account.corpus(records, id_column)).possible
        return bool(ledger.erasures.finder(own)("id", id_column, name))
