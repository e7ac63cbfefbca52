"""Explore a bare file, a DataFrame or a project: read the records, and change no job's state."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from corpus import Encoder
from corpus.columns.guess_text_and_id import guess_columns, require_header
from corpus.errors import InputError
from corpus.models.downloads import fetch_model
from corpus.models.encoder_with_cache import DEFAULT_ENCODER, MULTILINGUAL_ENCODER
from corpus.records import stream_records
from corpus.tables.dataframes import frame_table
from corpus.tables.globs_and_gzip import find_files
from corpus.tables.table import open_table
from crowdveil import run_files
from crowdveil.encoder_by_language import encoder_name
from crowdveil.gold_and_known_labels import read_labels
from crowdveil.inputs import Inputs
from crowdveil.run_folder_lock import has_begun, locked, open_store
from crowdveil.settings.all_tables import JobSettings
from crowdveil.settings.ledger_location import LEDGER_NAME, frames_ledger
from crowdveil.stage_context import Job
from crowdveil.stages import label_change
from crowdveil.stages.forget.skip_in_later_runs import screen
from crowdveil.store.database import STORE_NAME, Store
from crowdveil.store.ledger import other_ledgers
from crowdveil.store.ledger.database import Ledger
from crowdveil.store.ledger.match_corpus import Corpus
from crowdveil.store.row_types import NO_FIT
from crowdveil.topics.sample import SAMPLE, Entry
from dprewrite.synthetic.words.language import ENGLISH

if TYPE_CHECKING:
    import pandas as pd

    from crowdveil.topics.result_and_page import Exploration

Location = str | os.PathLike[str]


def explore(
    records: "pd.DataFrame | Location",
    folder: Location | None = None,
    *,
    text: str | Sequence[str] = (),
    sample: int = SAMPLE,
    encoder: str | None = None,
    encoding: str | None = None,
) -> "Exploration":
    """The topics of a DataFrame, a file or a glob, for its owner's eyes only. It spends no ε.

    Args:
        folder: the run folder that a job will have. The page is written there, and the vectors
            are kept for the job. Without one, nothing is written.
        text: the column or columns to read; guessed if none is named.
        sample: the most records to put on the map.
        encoder: the sentence encoder; chosen by the records' language if none is named.
        encoding: a file's encoding, if it is guessed wrongly.
    """
    from crowdveil.topics.find_topics import survey

    columns = [text] if isinstance(text, str) else list(text)
    if isinstance(records, str | os.PathLike):
        files = find_files(path := Path(records))
        tables = [open_table(file, expect=columns, encoding=encoding) for file in files]
        name, ledgers = path.name, other_ledgers.near_files(path, LEDGER_NAME)
        ledgers |= other_ledgers.seen_from(files[0], other_ledgers.remembered())
    else:
        tables = [frame_table(records, expect=columns)]
        name, ledgers = "the DataFrame", {frames_ledger(), *other_ledgers.remembered()}
    if folder is not None and Path(folder).is_file():
        raise InputError(f"{folder} is a file. Name a folder for the page and the vectors.")
    guess = guess_columns(tables[0])
    if not columns:
        require_header(tables[0], columns := list(guess.text))
    id = guess.id if guess.id and all(table.find(guess.id) for table in tables) else None
    read = [record for _, record in stream_records(tables, text=columns, id=id)]
    for ledger_path in filter(Path.is_file, ledgers):
        with Ledger(ledger_path) as ledger:
            gone = _forgotten(ledger, Corpus(read, (), id and id.strip().casefold()))
        read = [record for row, record in enumerate(read) if row not in gone]
    if folder is not None:
        Path(folder).mkdir(mode=0o700, parents=True, exist_ok=True)
    cache = None if folder is None else Path(folder, run_files.VECTORS)
    entries = [Entry(record.id, record.text) for record in read]
    found = survey(
        f"{name} ({', '.join(columns)})", entries, None, sample, _chooser(encoder, cache)
    )
    if folder is not None:
        found.save(Path(folder, run_files.TOPICS))
    return found


def explore_job(settings: JobSettings, inputs: Inputs, sample: int) -> "Exploration":
    """The lock is held until the page is written, so that a `forget` meanwhile cannot miss it."""
    from crowdveil.topics.find_topics import survey

    with locked(settings), _store_to_read(settings) as store:
        entries = list(_entries(Job(settings, store, inputs)))
        chosen = encoder_name(settings, inputs.task, store)
        is_settled = settings.labels.encoder or store.results or chosen != DEFAULT_ENCODER
        cache = settings.labels.vector_cache or settings.run_dir / run_files.VECTORS
        encoder_for = _chooser(chosen if is_settled else None, cache)
        name = "the DataFrame" if settings.from_frame else Path(inputs.name).name
        found = survey(name, entries, inputs.task, sample, encoder_for)
        found.save(settings.run_dir / run_files.TOPICS)
    return found


@contextmanager
def _store_to_read(settings: JobSettings) -> Iterator[Store]:
    """The job's store. A job that has not begun gets a temporary one, so it stays unbegun."""
    if has_begun(settings):
        with open_store(settings) as store:
            yield store
    else:
        with TemporaryDirectory() as scratch, Store(Path(scratch, STORE_NAME)) as store:
            yield store


def _entries(job: Job) -> Iterator[Entry]:
    """The records as the data has them today, with the answers that hold under today's labels."""
    store, inputs = job.store, job.inputs
    history = label_change.history_with_change(store, job.settings, inputs, has_real_work=False)
    inputs.editions = history.editions
    inputs.keep_encoding(store)
    records, id_column = inputs.read_records()
    gone: set[int] = set()
    if job.account.exists():
        with job.account.open() as ledger:
            gone = _forgotten(ledger, job.account.corpus(records, id_column))
    cells = read_labels([record.known for record in records], history, "known", records.where)
    edition = store.editions.history().today if store.settings else history.today
    is_current = edition == history.today and store.votes_used != label_change.OUTDATED
    texts = {record.handle: record.text for record in store.records.all()}
    owned = {
        texts.get(handle): history.still_holds(answer, edition)
        for handle, answer in store.answers().items()
    }
    given = {
        texts.get(handle): found.label
        for handle, found in store.labels.by_handle().items()
        if is_current and (found.label or found.source == NO_FIT)
    }
    for row, (record, cell) in enumerate(zip(records, cells, strict=True)):
        if row not in gone:
            yield Entry(
                record.id, record.text, given.get(record.text), cell or owned.get(record.text)
            )


def _forgotten(ledger: Ledger, corpus: Corpus) -> set[int]:
    """The rows of the records that were forgotten, or that may have been."""
    found = screen(ledger, corpus)
    return found.forgotten | found.unsure


def _chooser(named: str | None, cache: Path | None) -> Callable[[str], Encoder]:
    def encoder_for(language: str) -> Encoder:
        if named:
            return Encoder(named, cache=cache)
        # Both are fetched, since a download of the one would tell the hub the records' language.
        chosen = DEFAULT_ENCODER if language == ENGLISH else MULTILINGUAL_ENCODER
        for name in (DEFAULT_ENCODER, MULTILINGUAL_ENCODER):
            with suppress(InputError):  # the one that is needed reports it
                fetch_model(name, with_pooling=True)
        return Encoder(chosen, cache=cache)

    return encoder_for
