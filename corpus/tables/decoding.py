"""Open a text file in whichever encoding it was saved.

Only UTF-8 and Windows-1252 are ever assumed, and a file that holds both is refused. So a record can
get its file refused, but cannot change what another record says, as it could by tipping a guess.
"""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from corpus.errors import InputError
from corpus.tables import legacy
from corpus.tables.limits import MAX_ROW, too_long
from corpus.tables.streams import open_binary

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
# No passage holds parts of two records: a line break or a JSON string's quote lies between them.
_PASSAGE = re.compile(rb'[\x80-\xff][^\r\n"]*')
_WIDE_LINE_END = re.compile(rb"\0\n|\n\0")
_SAMPLE_WORDS = 2000
_REMEDY = "Save it as UTF-8, or name its encoding with --encoding or data.encoding."


class _Fallback(str):
    """See `fallback`."""


def fallback(encoding: str | None) -> str | None:
    """This encoding, for a file that goes with the data and may be UTF-8 though the data is not."""
    return encoding and _Fallback(encoding)


def check_encoding(name: str) -> str:
    try:
        "a".encode(name).decode(name)
    except (LookupError, ValueError):
        raise InputError(
            f"{name!r} is not an encoding. Name one such as windows-1250, mac-roman or big5."
        ) from None
    return name


def detect_encoding(path: Path, stated: str | None = None) -> str:
    """By its byte-order mark, or as `stated`; else UTF-16 by its zeros, UTF-8, or Windows-1252."""
    with open_binary(path) as file:
        start = file.read(_BLOCK)
    for marks, encoding in _MARKS:
        if start.startswith(marks):
            return encoding
    for signature, kind in _SIGNATURES.items():
        if start.startswith(signature):
            raise InputError(
                f"{path} is {kind}, not text. Unpack it, correct its extension, or save it as CSV."
            )
    if isinstance(stated, _Fallback) and (wide := _wide_encoding(start)):
        return wide
    if stated is not None:
        return _checked(path, stated)
    return _wide_encoding(start) or unmarked_encoding(path, _blocks(path))


def _checked(path: Path, stated: str) -> str:
    """An 8-bit encoding decodes anything, so it would garble a file that was since saved anew."""
    if not codecs.lookup(check_encoding(stated)).name.startswith("utf"):
        utf8, total = 0, 0
        for block in _blocks(path):
            passages = _PASSAGE.findall(block)
            utf8, total = utf8 + sum(map(_is_utf8, passages)), total + len(passages)
        if utf8 == total and isinstance(stated, _Fallback):
            return "utf-8"
        if utf8 == total > 0:
            raise InputError(f"{path} is UTF-8, not {stated}. Leave the encoding unnamed.")
        # In an encoding of two bytes a character, a short passage can be UTF-8 by chance.
        if utf8 > (total / 10 if _is_multibyte(stated) else total / 1000):
            unmarked_encoding(path, _blocks(path))  # refuses the mixture, and gives its line
    return stated


def _is_multibyte(encoding: str) -> bool:
    return len(bytes(range(0xA1, 0xFF)).decode(encoding, "replace")) < 0xFF - 0xA1


def _wide_encoding(start: bytes) -> str | None:
    even, odd = start[0:4096:2].count(0), start[1:4096:2].count(0)
    if max(even, odd) <= max(len(start[:4096]) / 4, 4 * min(even, odd)):
        return None
    # One record may be full of zeros, but cannot put them beside the others' line ends.
    if 2 * start.count(b"\n\0" if odd > even else b"\0\n") <= start.count(b"\n") > 0:
        return None
    return "utf-16-le" if odd > even else "utf-16-be"


def _blocks(path: Path) -> Iterator[bytes]:
    """The file in parts that end where lines do, so that no character is split."""
    with io.TextIOWrapper(open_binary(path), "utf-8", "surrogateescape") as file:
        while block := file.read(_BLOCK):
            yield (block + file.readline(MAX_ROW)).encode("utf-8", "surrogateescape")


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def unmarked_encoding(path: Path, blocks: Iterable[bytes]) -> str:
    """Text decoded wrongly would hide names from the detectors, so a doubtful file is refused."""
    lines, wide_lines, stray_line, has_utf8 = 0, 0, 0, False
    words: dict[bytes, None] = {}
    sample: list[bytes] = []
    for block in blocks:
        if _is_utf8(block):
            has_utf8 = has_utf8 or not block.isascii()
        else:
            for passage in _PASSAGE.finditer(block):
                if _is_utf8(passage[0]):
                    has_utf8 = True
                elif len(sample) < _SAMPLE_WORDS:
                    sample.append(passage[0][:200])
                    stray_line = stray_line or lines + block.count(b"\n", 0, passage.start()) + 1
            if len(words) < _SAMPLE_WORDS:
                words |= dict.fromkeys(word[:100] for word in legacy.WORD.findall(block))
        lines += block.count(b"\n")
        wide_lines += len(_WIDE_LINE_END.findall(block)) if b"\0" in block else 0
    if wide_lines > 1:  # one record in another script can hide the zeros from `_wide_encoding`
        raise InputError(
            f"{path} has zeros beside its line ends, so it may be utf-16-le or utf-16-be. {_REMEDY}"
        )
    if not stray_line:
        return "utf-8"
    where = f"{path}, line {stray_line}: not UTF-8"
    if has_utf8:
        raise InputError(
            f"{where}, though other lines are. It mixes encodings. Retype the accents in such "
            "lines, or export the whole file again as UTF-8."
        )
    if (rival := legacy.rival(list(words)[:_SAMPLE_WORDS], b"\n".join(sample))) is not None:
        guess = f"may be {rival}" if rival else "does not read well as windows-1252"
        raise InputError(f"{where}. The file {guess}. {_REMEDY}")
    return legacy.WESTERN


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[TextIO]:
    """Open with line ends as they are. A decoding error, which would quote bytes, is replaced."""
    try:
        with io.TextIOWrapper(open_binary(path), encoding, newline="") as file:
            yield file
    except UnicodeError:
        raise InputError(
            f"{path} is read as {encoding.removesuffix('-sig')}, but holds bytes that are not. "
            f"It may be cut short, or not text at all. {_REMEDY}"
        ) from None


def numbered_lines(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    """Each line with its line end, numbered from 1."""
    with open_text(path, encoding) as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_ROW + 1), ""), 1):
            if len(line) > MAX_ROW:
                raise too_long(path, number, MAX_ROW)
            yield number, line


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
    return unix_lines(text)


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
