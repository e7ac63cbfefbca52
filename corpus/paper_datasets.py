"""ATIS, SNIPS and TripAdvisor as the binary tasks of Mouhammad et al."""

import csv
import hashlib
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from corpus.cache_folder import cache_dir
from corpus.errors import InputError
from corpus.records import Record, Records
from corpus.safe_writing import atomic_path
from corpus.tables.cells import match_label
from corpus.tables.globs_and_gzip import open_binary
from corpus.tables.table import Row, Table, open_table

_UPSTREAM = (
    "https://raw.githubusercontent.com/trusthlt/dp-rewrite/"
    "7a562aacaec3eb55725f4bb1970564a302959401/assets"
)
_SHA256 = {
    "atis_train.csv": "0098b333381f673d36b9ff2029af864dafce541fc5da8da03c2a420f8da450e9",
    "atis_valid.csv": "6cdac8d99ac914f238669afce9c8bf52392a697e9c54b82d96c79904fefe1c2f",
    "atis_test.csv": "e341b28453d5061d2a6419293b970ceb7c156539b66ab85485ae9bfb50dae66a",
    "snips_train.csv": "015e68dbb98ed9088b0e6a0ccbf224fabbeff6d0d82576c5e926a71fd9b9c6e7",
    "snips_valid.csv": "1e34844875440a75dc4534934aef469d598575fe861fd9ded317a7b88c7a0d39",
    "snips_test.csv": "02af3f9f31f7c8c63d9a2656df4047997b4be31c1da78858c29c50e00ed1824b",
}
_LARGEST_FILE = 4 * 2**20
_CROWD_LENGTH = 200  # the crowd's texts are shorter than this
_VALIDATION_SHARE = 0.1


class _DatasetTask(NamedTuple):
    question: str
    target: str
    crowd_size: dict[str, int]
    upstream: str | None


_TASKS = {
    "atis": _DatasetTask(
        "Does this ask for the price of a flight?", "atis_airfare", {"yes": 200, "no": 480}, "atis"
    ),
    "snips": _DatasetTask(
        "Does this ask to add something to a playlist?",
        "AddToPlaylist",
        {"yes": 500, "no": 500},
        "snips_2017",
    ),
    "tripadvisor": _DatasetTask(
        "Is this hotel review title positive?", "positive", {"yes": 500, "no": 500}, None
    ),
}
DATASETS = tuple(_TASKS)


@dataclass(frozen=True)
class Dataset:
    """A task and three splits that share no text. `crowd` stands for the private records."""

    name: str
    question: str
    crowd: Records
    pretrain: Records
    validation: Records
    labels: tuple[str, ...] = ("yes", "no")
    target: str = "yes"


def load_dataset(name: str, *, source: Path | None = None, seed: int = 0) -> Dataset:
    """Load "atis", "snips" or "tripadvisor", split by `seed`.

    For the first two, `source` is a folder that holds the upstream files; without it they are
    downloaded once. For TripAdvisor it is a table of titles, with ratings or labels.
    """
    if name not in _TASKS:
        raise InputError(f"There is no dataset {name!r}. Choose from {', '.join(DATASETS)}.")
    task = _TASKS[name]
    source = None if source is None else Path(source)
    examples = _intents(name, source) if task.upstream else _titles(source)
    records = [
        Record(f"{name}-{number}", text, "yes" if label == task.target else "no")
        for number, (text, label) in enumerate(_distinct(examples), 1)
    ]
    return Dataset(name, task.question, *_split(name, records, seed))


def _distinct(examples: Iterator[tuple[str, str]]) -> list[tuple[str, str]]:
    """The first of the texts that differ only in case and spacing."""
    found: dict[str, tuple[str, str]] = {}
    for text, label in examples:
        if text := " ".join(text.split()):
            found.setdefault(text.casefold(), (text, label))
    return list(found.values())


def _split(name: str, records: list[Record], seed: int) -> tuple[Records, Records, Records]:
    generator = random.Random(seed)
    generator.shuffle(records)
    crowd = []
    for label, size in _TASKS[name].crowd_size.items():
        fitting = [r for r in records if r.gold == label and len(r.text) < _CROWD_LENGTH]
        if len(fitting) <= size:
            raise InputError(
                f"{name} needs over {size} distinct short texts whose answer is {label!r}, and "
                f"its source has {len(fitting)}. Name a larger source."
            )
        crowd += fitting[:size]
    generator.shuffle(crowd)
    taken = set(crowd)
    rest = [record for record in records if record not in taken]
    # Taking the crowd's texts off the front has left few of the rarer class there.
    generator.shuffle(rest)
    cut = round(len(rest) * _VALIDATION_SHARE)
    return (
        Records(crowd, id_column="id"),
        Records(rest[cut:], id_column="id"),
        Records(rest[:cut], id_column="id"),
    )


def _intents(name: str, folder: Path | None) -> Iterator[tuple[str, str]]:
    for split in ("train", "valid", "test"):
        file = f"{name}_{split}.csv"
        url = f"{_UPSTREAM}/{_TASKS[name].upstream}/{file}"
        content = _downloaded(file, url) if folder is None else _read(folder / file, url)
        for label, text in csv.reader(content.decode().splitlines()):
            yield text, label


def _is_intact(file: str, content: bytes) -> bool:
    # Git on Windows changes the line ends of a checkout.
    spellings = (content, content.replace(b"\r\n", b"\n"))
    return any(hashlib.sha256(each).hexdigest() == _SHA256[file] for each in spellings)


def _read(path: Path, url: str) -> bytes:
    if not path.is_file():
        raise InputError(f"{path} is missing. Name a folder that holds it, or get it from {url}")
    with open_binary(path) as file:
        content = file.read(_LARGEST_FILE)
    if not _is_intact(path.name, content):
        raise InputError(f"{path} does not have the published checksum. Get it again from {url}")
    return content


def _downloaded(file: str, url: str) -> bytes:
    import http.client
    import urllib.request

    path = cache_dir("datasets") / file
    if path.exists() and _is_intact(file, content := path.read_bytes()):
        return content
    remedy = "Fetch the train, valid and test files yourself, and name their folder as the source."
    try:
        with urllib.request.urlopen(url, timeout=30) as response:
            content = response.read(_LARGEST_FILE)
    except (OSError, http.client.HTTPException) as error:
        raise InputError(f"{url} could not be downloaded ({error}). {remedy}") from None
    if not _is_intact(file, content):
        raise InputError(f"{url} arrived without the published checksum. {remedy}")
    with atomic_path(path) as scratch:
        scratch.write_bytes(content)
    return content


def _titles(path: Path | None) -> Iterator[tuple[str, str]]:
    if path is None:
        raise InputError(
            "TripAdvisor cannot be downloaded. Name a file as its source, with a column `title` "
            "or `text`, and a column `rating` (1 to 5) or `label` (positive or negative)."
        )
    table = open_table(path, expect=("title", "text", "rating", "overall", "label"))
    title = table.find("title") or table.column("text")
    stars = table.find("rating") or table.find("overall")
    column = stars or table.column("label")
    for row in table:
        if label := (_by_rating if stars else _by_label)(table, row, column):
            yield row.text(title).strip().strip("“”"), label


def _by_rating(table: Table, row: Row, column: str) -> str | None:
    """Four or five stars are positive, one or two negative, and three neither."""
    try:
        stars = float(row.text(column).replace(",", ".") or 3)
    except ValueError:
        stars = 0
    if not 1 <= stars <= 5:
        raise InputError(f"{table.path}, row {row.number}: the rating must be from 1 to 5.")
    return "positive" if stars >= 4 else "negative" if stars <= 2 else None


def _by_label(table: Table, row: Row, column: str) -> str | None:
    label = match_label(row.text(column), ("positive", "negative", "neutral", ""))
    if label is None:
        raise InputError(
            f"{table.path}, row {row.number}: the label must be positive, negative or neutral."
        )
    return None if label == "neutral" else label
