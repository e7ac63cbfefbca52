"""Open a text file in whichever encoding it was saved."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

from corpus.errors import InputError
from corpus.limits import MAX_ROW, too_long

_BLOCK = 2**20
_MARKS = (  # UTF-32 first, because its mark begins with that of UTF-16
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
    ((codecs.BOM_UTF8,), "utf-8-sig"),
)
_SIGNATURES = {
    b"PK\x03\x04": "a zip archive or an xlsx workbook",
    b"\x1f\x8b": "compressed with gzip",
    b"PAR1\x15": "a Parquet file",
    b"\xd0\xcf\x11\xe0": "an old Office document",
    b"%PDF-": "a PDF document",
}
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
# UTF-8 for these is not spelt by accident in Windows-1252, as that of other characters can be.
_SURELY_UTF8 = re.compile("[\xa0-\u017f\u2000-\u2fff\U0001f000-\U0001ffff]")
_STRAY_WORD = re.compile(b"[\x80-\xff]{4,}")


def open_binary(path: Path) -> BinaryIO:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is a folder or a pipe. Name a file.")
        return path.open("rb")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None


def detect_encoding(path: Path) -> str:
    """By its byte-order mark; else UTF-16 by its zeros, UTF-8 if all is valid, or Windows-1252."""
    with open_binary(path) as file:
        start = file.read(4096)
    for marks, encoding in _MARKS:
        if start.startswith(marks):
            return encoding
    for signature, kind in _SIGNATURES.items():
        if start.startswith(signature):
            raise InputError(
                f"{path} is {kind}, not text. Unpack it, correct its extension, or save it as CSV."
            )
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if max(even, odd) > max(len(start) / 4, 4 * min(even, odd)):
        return "utf-16-le" if odd > even else "utf-16-be"
    return _eight_bit_encoding(path)


def _eight_bit_encoding(path: Path) -> str:
    # Text decoded wrongly would hide names from the detectors, so a doubtful file is refused.
    stray = stray_in_words = lines = first_stray = 0
    has_utf8 = False
    with io.TextIOWrapper(open_binary(path), "utf-8", "surrogateescape") as file:
        while block := file.read(_BLOCK):
            has_utf8 = has_utf8 or (not block.isascii() and bool(_SURELY_UTF8.search(block)))
            if not block.isascii() and (found := _STRAY_BYTE.search(block)):
                stray += len(_STRAY_BYTE.findall(block))
                raw = block.encode("utf-8", "surrogateescape")
                stray_in_words += sum(map(len, _STRAY_WORD.findall(raw)))
                first_stray = first_stray or lines + block.count("\n", 0, found.start()) + 1
            lines += block.count("\n")
    if not stray:
        return "utf-8"
    if has_utf8 or stray_in_words > max(stray / 2, 8):
        raise InputError(
            f"{path}, line {first_stray}: not UTF-8, and the file is not Windows-1252 either. "
            "It mixes encodings or uses another. Save it as UTF-8."
        )
    return "cp1252"


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[TextIO]:
    """Open with line ends as they are. A decoding error, which would quote bytes, is replaced."""
    try:
        with io.TextIOWrapper(open_binary(path), encoding, newline="") as file:
            yield file
    except UnicodeError:
        raise InputError(
            f"{path} looks like {encoding.removesuffix('-sig')} text, but holds bytes that are "
            "not. It may be cut short, or not text at all. Save it as UTF-8."
        ) from None


def numbered_lines(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    """Each line with its line end, numbered from 1."""
    with open_text(path, encoding) as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_ROW + 1), ""), 1):
            if len(line) > MAX_ROW:
                raise too_long(path, number, MAX_ROW)
            yield number, line


def decode_text(path: Path) -> str:
    """The whole of a small file, such as a project file, with every line ending in a line feed."""
    path = Path(path)
    with open_text(path, detect_encoding(path)) as file:
        text = file.read(MAX_ROW + 1)
    if len(text) > MAX_ROW:
        raise InputError(
            f"{path} is over the limit of {MAX_ROW:,} characters. "
            "Check the path, or save the file in parts."
        )
    return unix_lines(text)


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
