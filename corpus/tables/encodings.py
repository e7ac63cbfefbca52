"""Open a text file in whichever encoding it was saved. chardet names it if it is not UTF-8."""

import codecs
import io
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from corpus.errors import InputError
from corpus.tables.globs_and_gzip import open_binary
from corpus.tables.size_limits import MAX_ROW, too_long

logger = logging.getLogger(__name__)

# What Windows, DOS and macOS save. Choosing among all that it knows, chardet errs more often.
CANDIDATES = (
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be", "mac-roman"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("big5hkscs", "gb18030", "cp932", "euc_jis_2004", "cp949", "cp850", "iso8859-2", "koi8-r"),
)
# A sure guess has this confidence, this many times that of any rival, and so many bytes to go by.
_SURE, _LEAD, _FEWEST_BYTES = 0.2, 1.5, 20
# A byte-order mark, or the signature of a zip, gzip, Parquet, Office or PDF file.
_MARK = re.compile(rb"\xff\xfe|\xfe\xff|\0\0\xfe\xff|PK\x03|\x1f\x8b|PAR1\x15|\xd0\xcf\x11|%PDF-")
# No passage holds parts of two records: a line break or a JSON string's quote lies between them.
_PASSAGE = re.compile(rb'[^\r\n"]+')
_WORD = re.compile(r"[^\s!-@\[-`{-~’“”„«»£€…–—°•®™©\xa0]+")
_LANGUAGES = dict.fromkeys(("cp1252", "mac-roman"), "en fr de es pt it nl da sv fi")
_LANGUAGES |= {"cp1250": "pl cs sk hu sl sh", "cp1254": "tr", "cp1257": "lt lv"}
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
    """The data's encoding, for the other files that are not Unicode. None if it is Unicode."""
    is_legacy = encoding and not codecs.lookup(check_encoding(encoding)).name.startswith("utf")
    return encoding if is_legacy else None


def detect_encoding(path: Path, stated: str | None = None) -> str:
    with open_binary(path) as file:
        return encoding_of(file, path, stated)


def encoding_of(file: BinaryIO, path: Path, stated: str | None) -> str:
    """A file that is plainly Unicode is read as that; any other as `stated`, or as chardet says."""
    legacy, start = fallback(stated), file.read(2**16) + file.readline()
    # UTF-16 has zeros in every line, and beside each line end, where no one record can put them.
    wide_ends = start.count(b"\n\0") + start.count(b"\0\n")
    is_wide = b"\0" in start.split(b"\n")[0] and 2 * wide_ends > start.count(b"\n") - 1
    if is_wide and stated and stated.lower().endswith(("le", "be")):
        return stated
    if _MARK.match(start) or is_wide:
        return _ranked(start, path)[0][0]
    blocks = chain([start], iter(lambda: file.read(2**16) + file.readline(), b""))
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
    if not others:
        return "utf-8" if utf8 else legacy or "utf-8"
    sample = b"\n".join(map(_around_accents, others))
    encoding, is_sure = (legacy, True) if legacy else _guess(sample, path)
    # One stray line must not garble the others. Two bytes a character can be UTF-8 by chance.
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


def _ranked(sample: bytes, path: Path) -> list[tuple[str, float]]:
    """The possible encodings with chardet's confidence in each, the likeliest first."""
    import chardet

    options: Any = {"include_encodings": CANDIDATES, "compat_names": False}
    found = chardet.detect_all(sample, ignore_threshold=True, **options)
    if found[0]["encoding"] is None:
        raise InputError(
            f"{path} is not text, but {found[0]['mime_type']}. "
            "Unpack it, correct its extension, or save it as CSV."
        )
    return [(str(each["encoding"]), each["confidence"]) for each in found]


def _guess(sample: bytes, path: Path) -> tuple[str, bool]:
    """The likeliest encoding, and whether it is sure. A garbled name would slip past PII removal.

    Encodings that give the same text are no rivals. Windows-1252 is the commonest by far, so it
    need only be unbeaten, or give known words where the best gives others. Another needs a clear
    lead, or nothing but known words.
    """
    ranked = _ranked(sample, path)
    texts = {name: sample.decode(name, "replace") for name, _ in ranked}
    (best, confidence), western = ranked[0], texts.get("cp1252", "")
    rival = next((own for name, own in ranked if texts[name] != texts[best]), 0)
    if any(texts[name] == western for name, own in ranked if own == confidence):
        # Turkish and Baltic letters pass for Icelandic ones.
        return "cp1252", set(western).isdisjoint("ÞþÐð") or confidence >= _LEAD * rival
    words, western_words = set(_WORD.findall(texts[best])), set(_WORD.findall(western))
    if _share_known(western_words - words, "cp1252") >= 0.5:
        return "cp1252", True
    is_clear = confidence >= max(_SURE, _LEAD * rival)
    is_enough = sum(byte > 127 for byte in sample) >= _FEWEST_BYTES
    return best, (is_clear and is_enough) or _share_known(words, best) == 1


def _share_known(words: set[str], encoding: str) -> float:
    """Of the accented words, in the encoding's languages. A short one could be known by chance."""
    from wordfreq import word_frequency

    codes = _LANGUAGES.get(encoding, "").split()
    known = [
        word.isalpha() and any(word_frequency(word, code, "small") for code in codes)
        for word in words
        if len(word) > 3 and not word.isascii()
    ]
    return sum(known) / max(len(known), 1)


def _around_accents(passage: bytes) -> bytes:
    """Whole lines of English would drown the few names that tell one encoding from another."""
    words = passage.split()
    near = (b"".join(words[max(n - 3, 0) : n + 4]) for n in range(len(words)))
    return b" ".join(word for word, span in zip(words, near, strict=True) if not span.isascii())


def _is_utf8(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[TextIO]:
    """Open with line ends as they are. A decoding error, which would quote bytes, is replaced."""
    try:
        with io.TextIOWrapper(open_binary(path), encoding, newline="") as file:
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
