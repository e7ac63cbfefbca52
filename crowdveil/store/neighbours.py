"""Other ledgers that may know the same records.

Each way of naming the data has its default ledger: beside a file, above a glob or a folder, and in
the user's data folder for a DataFrame. No change of spelling may give a corpus a second budget.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from corpus import InputError
from corpus.records import find_files
from crowdveil.store.ledger import Ledger

SAME_CORPUS = 0.2
"""The share of texts that another ledger must know for these to count as the same records."""
BY_CHANCE = 2
"""So many shared texts show nothing, however few the records are."""
TELLING_LENGTH = 30
"""In characters. Two corpora share shorter texts, such as "thank you very much", by chance."""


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


def refuse_known_texts(texts: set[str], own: Ledger, others: Iterable[Path]) -> None:
    """Raise if another ledger has charged these records, or has been told to forget one."""
    telling = [text for text in texts if len(text) >= TELLING_LENGTH]
    for path in sorted(filter(os.path.isfile, set(others))):
        if path.samefile(own.path):
            continue
        with Ledger(path) as other:
            if other.is_part_of(own):  # the original, left behind when the data was copied
                continue
            known, marks = other.count_charged_texts(texts), other.marks()
            is_same = known > max(SAME_CORPUS * len(texts), BY_CHANCE) or (
                known > BY_CHANCE and other.count_charged_texts(telling) > BY_CHANCE
            )
        forgotten = sum(bool(marks("text", text)) for text in telling)
        if is_same or forgotten:
            count, done = (known, "charged") if is_same else (forgotten, "forgotten")
            raise InputError(
                f"Nothing was released: {count:,} of these {len(texts):,} texts have been {done} "
                f"in another ledger. Set privacy.ledger to {path}, so that one ledger holds all "
                "that is known of them."
            )


def _listing() -> Path:
    return user_data_path("crowdveil") / "ledgers"
