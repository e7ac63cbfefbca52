"""Open a text file in whichever encoding it was saved, and refuse one that mixes encodings."""

import codecs
import io
import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import BinaryIO, TextIO

from corpus.errors import InputError
from corpus.tables.globs_and_gzip import open_binary
from corpus.tables.guess_encoding import guess_encoding, ranked_encodings
from corpus.tables.size_limits import MAX_ROW, too_long

logger = logging.getLogger(__name__)

# A byte-order mark, or the signature of a zip, gzip, Parquet, Office or PDF file.
_MARK = re.compile(rb"\xff\xfe|\xfe\xff|\0\0\xfe\xff|PK\x03|\x1f\x8b|PAR1\x15|\xd0\xcf\x11|%PDF-")
# No passage holds parts of two records: a line break or a JSON string's quote lies between them.
_PASSAGE = re.compile(rb'[^\r\n"]+')
_SAMPLE = 5000  # passages
_REMEDY = "Save it as UTF-8, or name its encoding with --encoding or data.encoding."


def check_encoding(name: str) -> str:
    try:
        "a".encode(name).decode(name)
    except (LookupError, ValueError):
        raise InputError(
            f"{name!r} is not an encoding. Name one such as windows-1250, mac-roman or big5."
        ) from None
    return name


def fallback(encoding: str | None) -> str | None:
    """The encoding in which to read a file that turns out not to be Unicode; None for a UTF."""
    is_legacy = encoding and not codecs.lookup(check_encoding(encoding)).name.startswith("utf")
    return encoding if is_legacy else None


def detect_encoding(path: Path, stated: str | None = None) -> str:
    with open_binary(path) as file:
        return encoding_of(file, path, stated)


def encoding_of(file: BinaryIO, path: Path, stated: str | None) -> str:
    """A file that is plainly Unicode is read as that; any other as `stated`, or as chardet says."""
    blocks = iter(lambda: file.read(2**16) + file.readline(), b"")
    legacy, start = fallback(stated), next(blocks, b"")
    if _is_wide(start) and stated and stated.lower().endswith(("le", "be")):
        return stated
    if _MARK.match(start) or _is_wide(start):
        return ranked_encodings(start, path)[0][0]
    utf8, others, first_other = _sort_passages(chain([start], blocks))
    if not others:
        return "utf-8" if utf8 else legacy or "utf-8"
    encoding, is_sure = (legacy, True) if legacy else guess_encoding(others, path)
    # One stray line must not garble a file of UTF-8. But some passages pass for UTF-8 by chance,
    # and many more do in an encoding with two bytes for a character.
    is_double = len(bytes(range(0xA1, 0xFF)).decode(encoding, "replace")) < 0xFF - 0xA1
    where = f"{path}, line {first_other}: not UTF-8"
    if utf8 > len(others) / (10 if is_double else 1000):
        raise InputError(
            f"{where}, though other lines are. It mixes encodings. Retype the accents in such "
            "lines, or export the whole file again as UTF-8."
        )
    if stated and not legacy:
        raise InputError(f"{where}. It is to be read as {stated}, and may be {encoding}. {_REMEDY}")
    if not is_sure:
        raise InputError(f"{where}. It may be {encoding}, but that is not sure. {_REMEDY}")
    if not stated:
        logger.warning("%s, so it is read as %s. Is that wrong? %s", where, encoding, _REMEDY)
    return encoding


def _is_wide(start: bytes) -> bool:
    """UTF-16 has zeros in every line, and beside each line end, where no record can put them."""
    wide_ends = start.count(b"\n\0") + start.count(b"\0\n")
    return b"\0" in start.split(b"\n")[0] and 2 * wide_ends > start.count(b"\n") - 1


def _sort_passages(blocks: Iterable[bytes]) -> tuple[int, list[bytes], int]:
    """Of the passages that are not ASCII: how many are UTF-8, the others, and their first line."""
    utf8, others, first_other = 0, list[bytes](), 0
    for number, line in enumerate(chain.from_iterable(map(bytes.splitlines, blocks)), 1):
        for passage in () if line.isascii() else _PASSAGE.findall(line):
            if _is_utf8(passage):
                utf8 += not passage.isascii()
            else:
                others.append(passage)
                first_other = first_other or number
        if len(others) > _SAMPLE:
            break
    return utf8, others, first_other


def _is_utf8(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[TextIO]:
    """Open with line ends as they are. A decoding error, which would quote bytes, is replaced."""
    try:
        with open_binary(path) as raw, io.TextIOWrapper(raw, encoding, newline="") as file:
            yield file
    except UnicodeError:
        raise InputError(
            f"{path} is read as {encoding}, but holds bytes that are not. "
            f"It may be cut short, or not text at all. {_REMEDY}"
        ) from None


def numbered_lines(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    """Each line with its line end, numbered from 1, and without the file's byte-order mark."""
    with open_text(path, encoding) as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_ROW + 1), ""), 1):
            if len(line) > MAX_ROW:
                raise too_long(path, number, MAX_ROW)
            yield number, line if number > 1 else line.removeprefix("\ufeff")


def decode_text(path: Path, *, encoding: str | None = None) -> str:
    """The whole of a small file, such as a project file, with every line ending in a line feed."""
    path = Path(path)
    with open_text(path, detect_encoding(path, encoding)) as file:
        text = file.read(MAX_ROW + 1)
    if len(text) > MAX_ROW:
        raise InputError(
            f"{path} is over the limit of {MAX_ROW:,} characters. "
            "Check the path, or save the file in parts."
        )
    return unix_lines(text.removeprefix("\ufeff"))


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
