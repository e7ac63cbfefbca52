"""Other ledgers that may know the same records.

Each way of naming the data has its default ledger: beside a file, above a glob or a folder, and in
the user's data folder for a DataFrame. No move or new name may give a corpus a second budget.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import gettempdir

from filelock import FileLock
from platformdirs import user_data_path

from corpus.tables.globs_and_gzip import find_files
from crowdveil.store.ledger.budget_check import History
from crowdveil.store.ledger.database import Ledger, OverBudget
from crowdveil.store.ledger.erasures import has_namesake
from crowdveil.store.ledger.match_corpus import BY_CHANCE, EVERY_CORPUS, POSSIBLE_SHARE, Corpus
from crowdveil.store.ledger.spent_by_record import Subject
from crowdveil.store.ledger.text_fingerprints import is_telling, wording


def near_files(pattern: Path, name: str) -> set[Path]:
    """Where a ledger of this name lies if these files were ever named in another way."""
    paths = [path.resolve() for path in find_files(pattern)]
    above = {folder for path in paths for folder in path.parents}
    below = {Path(folder) for path in paths for folder, _, _ in os.walk(path)}
    return {folder / name for folder in above | below}


@contextmanager
def writing_to(ledger: Path) -> Iterator[None]:
    """List a ledger for this user, since data does not say where it was read or moved from.

    The user's jobs write one at a time, so that of two copies the second sees the first's charge.
    """
    place = os.fsencode(ledger.resolve())
    with ExitStack() as stack:
        with suppress(OSError):  # a user with no home folder can have no ledger of DataFrames
            _listing().mkdir(mode=0o700, parents=True, exist_ok=True)
            stack.enter_context(FileLock(_listing().with_suffix(".lock")))
            (_listing() / hashlib.sha256(place).hexdigest()).write_bytes(place)
        yield


def remembered() -> set[Path]:
    return {Path(os.fsdecode(entry.read_bytes())) for entry in _listing().glob("*")}


def seen_from(own: Path, ledgers: set[Path]) -> set[Path]:
    """Those that count against a file whose own ledger is this one.

    A test or a benchmark runs the same texts many times, in scratch folders of the kind that
    `mkdtemp` makes. A file in one is not checked against the rest of the temporary folder.
    """
    temporary = Path(gettempdir()).resolve()
    for folder in own.resolve().parents:
        if temporary in folder.parents and folder.stat().st_mode & 0o777 == 0o700:
            return {p for p in ledgers if folder in p.parents or temporary not in p.parents}
    return ledgers


def charged_elsewhere(
    subjects: Sequence[Subject], corpus: Corpus, own: Ledger, others: Iterable[Path]
) -> dict[int, History]:
    """What other ledgers hold against a few of the subjects, by their rows.

    It raises if another ledger knows the corpus or many of its persons, or was told to forget any.
    """
    elsewhere: dict[int, History] = {}
    few = POSSIBLE_SHARE * len(subjects) if corpus.person_column else BY_CHANCE
    corpus = replace(corpus, names=())  # a file's name means nothing from another ledger's folder
    for path in sorted(set(map(Path.resolve, filter(os.path.isfile, others)))):
        if path.samefile(own.path):
            continue
        with Ledger(path) as other:
            if other.is_part_of(own):  # the original, left behind when the data was copied
                continue
            if not (known := _what_is_known(corpus, other)):
                histories = other.charges.histories(subjects, corpus, ())
                found = {row: history for row, history in enumerate(histories) if history}
                elsewhere |= {row: elsewhere.get(row, ()) + found[row] for row in found}
                if len(found) > few:
                    known = f"{len(found):,} of these records, or their persons, have been charged"
        if known:
            raise OverBudget(
                f"Nothing was released: {known} in another ledger. Set privacy.ledger to {path}, "
                "or to a copy of it in a lasting place, so that one ledger holds all that is known "
                "of them. If that is of other records and other people, who only have the same "
                f"numbers or wording, set it to {own.path}."
            )
    return elsewhere


def _what_is_known(corpus: Corpus, ledger: Ledger) -> str | None:
    texts = {record.text for record in corpus.records}
    telling, find = list(filter(is_telling, texts)), ledger.erasures.finder()
    charged = ledger.charges.count_texts(texts)
    if charged > BY_CHANCE and (
        charged > POSSIBLE_SHARE * len(texts) or ledger.charges.count_texts(telling) > BY_CHANCE
    ):
        return f"{charged:,} of these {len(texts):,} texts have been charged"
    if forgotten := sum(bool(find("text", t) or find("wording", wording(t))) for t in telling):
        return f"{forgotten:,} of these {len(texts):,} texts have been forgotten"
    persons = {record.person for record in corpus.records if record.person}
    if forgotten := sum(has_namesake(find, name, corpus.person_column) for name in persons):
        return f"{forgotten:,} of these persons have been forgotten"
    if (ledger.corpora.match(corpus).possible - {EVERY_CORPUS}) or ledger.corpora.edited(corpus):
        return "these records, or edits of them, are"
    return None


def _listing() -> Path:
    return user_data_path("crowdveil") / "ledgers"
