"""Other ledgers that may know the same records.

Each way of naming the data has its default ledger: beside a file, above a glob or a folder, and in
the user's data folder for a DataFrame. No change of spelling may give a corpus a second budget.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from platformdirs import user_data_path

from corpus import InputError
from corpus.tables.streams import find_files
from crowdveil.store.ledger import Corpus, Ledger
from crowdveil.store.ledger.corpora import BY_CHANCE, EVERY_CORPUS, POSSIBLE_SHARE
from crowdveil.store.ledger.identity import is_telling, wording


def near_files(pattern: Path, name: str) -> set[Path]:
    """Where a ledger of this name lies if these files were ever named in another way."""
    paths = [path.resolve() for path in find_files(pattern)]
    above = {folder for path in paths for folder in path.parents}
    below = {Path(folder) for path in paths for folder, _, _ in os.walk(path)}
    return {folder / name for folder in above | below}


def remember(ledger: Path) -> None:
    """List a ledger for this user, since a DataFrame does not say what file it was read from."""
    place = os.fsencode(ledger.resolve())
    with suppress(OSError):  # a user with no home folder can have no ledger of DataFrames either
        _listing().mkdir(mode=0o700, parents=True, exist_ok=True)
        (_listing() / hashlib.sha256(place).hexdigest()).write_bytes(place)


def remembered() -> Iterator[Path]:
    return (Path(os.fsdecode(entry.read_bytes())) for entry in _listing().glob("*"))


def refuse_known_records(corpus: Corpus, own: Ledger, others: Iterable[Path]) -> None:
    """Raise if another ledger has charged these records, or has been told to forget one."""
    for path in sorted(filter(os.path.isfile, set(others))):
        if path.samefile(own.path):
            continue
        with Ledger(path) as other:
            # A part of our own is the original, left behind when the data was copied.
            if not other.is_part_of(own) and (known := _what_is_known(corpus, other)):
                raise InputError(
                    f"Nothing was released: {known} in another ledger. Set privacy.ledger to "
                    f"{path}, so that one ledger holds all that is known of them."
                )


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
    # A file's name means nothing from another ledger's folder.
    if ledger.corpora.match(replace(corpus, names=())).possible - {EVERY_CORPUS}:
        return "these records, or edits of them, are"
    return None


def _listing() -> Path:
    return user_data_path("crowdveil") / "ledgers"
