"""Take forgotten texts out of the files that the store does not make: the inbox, archives, copies.

Those come from people and other tools, in any format and perhaps broken. So they are not parsed:
the bytes of each text are replaced where they stand, and every vote and note around them is kept.
"""

import bz2
import codecs
import csv
import gzip
import html
import io
import json
import logging
import lzma
import os
import re
import shutil
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from corpus.progress import tracked
from corpus.safe_writing import atomic_path
from crowd.escaping import legal
from crowdveil import run_files
from crowdveil.exported_model.runtime.files import ARRAYS
from crowdveil.store.ledger.text_fingerprints import is_telling

logger = logging.getLogger(__name__)

PLACEHOLDER = b"[forgotten]"
_PIECE = re.compile(r"[A-Za-z0-9]+|[\s\x00-\x1f\x7f-\x9f]+|\S")
_HEADERS = {"item", "text", "worker", "label", "key", "id"}
_UNREADABLE = (
    *(OSError, EOFError, RuntimeError, ValueError, ImportError),
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError),
)
_PACKERS = {b"\x1f\x8b": gzip, b"BZh9": bz2, b"\xfd7zXZ": lzma}
_TAG = re.compile(rb"</?[A-Za-z][^<>]*>")
_ANY_TAGS = b"(?:%b)*?" % _TAG.pattern
"""A page or a document may have these between any two words, where their look changes."""
_WHOLE_CELL = rb"""(?<=")'*%b(?=")|(?<=>)'*%b(?=<)|(?<![^,;\t\n])'*%b(?![^,;\t\r\n])"""
"""Between quotes, tags or separators, after any apostrophe that keeps it from being a formula."""


@dataclass(repr=False)
class TextEraser:
    texts: Collection[str]
    staying: Collection[str]
    """Texts that the files may keep, such as the labels and the other records."""
    encoding: str | None
    _has_met_binary: bool = field(default=False, init=False)
    _met: set[str] = field(default_factory=set, init=False)

    def erase_in(self, folder: Path, spare: Collection[Path]) -> None:
        """Erase the texts from every file under `folder`, except in the paths of `spare`."""
        for path in tracked(_searched(folder, spare), "Erasing from the run folder", "files"):
            if not self._erase(path):
                logger.warning(
                    "%s cannot be searched in full. If it shows these records, delete it.", path
                )

    def found_in(self, folder: Path, spare: Collection[Path]) -> dict[Path, set[str]]:
        """The texts that `erase_in` would meet, in each file that has any. No file is changed."""
        found: dict[Path, set[str]] = {}
        for path in tracked(_searched(folder, spare), "Searching the run folder", "files"):
            self._met = found[path] = set()
            with suppress(*_UNREADABLE):
                self._clean(path.read_bytes())
        return {path: texts for path, texts in found.items() if texts}

    def _erase(self, path: Path) -> bool:
        """Erase the texts from one file, and return whether all of it could be read as text."""
        if path.name.endswith("-wal") or path.with_name(f"{path.name}-wal").exists():
            return False  # a database that another program has open
        self._has_met_binary = False
        try:
            content = path.read_bytes()
            if (cleaned := self._clean(content)) != content:
                _rewrite(path, cleaned)
        except _UNREADABLE:
            return False
        return not self._has_met_binary

    def _clean(self, content: bytes) -> bytes:
        if content.startswith(b"PK\3\4"):
            return self._clean_archive(content)
        if content.startswith(b"PAR1") and content.endswith(b"PAR1"):
            return self._clean_parquet(content)
        for start, packer in _PACKERS.items():
            if content.startswith(start):
                cleaned = self._clean(plain := packer.decompress(content))
                return content if cleaned == plain else packer.compress(cleaned)
        if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            cleaned = self._clean(plain := content.decode("utf-16", "replace").encode())
            return content if cleaned == plain else cleaned.decode().encode("utf-16")
        if b"\0" in content or content.startswith((b"%PDF", b"\x80")):  # the last is a pickle
            return self._clean_binary(content)
        for text, anywhere, as_cell in self._patterns:
            if anywhere.search(content):  # which is far quicker than a search for whole cells
                self._met.add(text)
                content = re.sub(as_cell or anywhere, partial(_placeholder, text), content)
        return content

    def _clean_binary(self, content: bytes) -> bytes:
        """Keep the length, so that the file still opens. Short texts stay: a match may be luck."""
        self._has_met_binary = True
        for text, anywhere, as_cell in self._patterns:
            if not as_cell:
                before = content
                content = anywhere.sub(lambda found: PLACEHOLDER.ljust(len(found[0])), content)
                for encoding in ("utf-16-le", "utf-32-le"):
                    wide = text.strip().encode(encoding, "replace")
                    filler = PLACEHOLDER.decode().ljust(len(wide)).encode(encoding)
                    content = content.replace(wide, filler[: len(wide)])
                if content != before:
                    self._met.add(text)
        return content

    def _clean_archive(self, content: bytes) -> bytes:
        """Clean each member of a zip archive, such as an Excel workbook."""
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = [(member, archive.read(member)) for member in archive.infolist()]
        cleaned = [(member, self._clean(inner)) for member, inner in members]
        if cleaned == members:
            return content
        with zipfile.ZipFile(written := io.BytesIO(), "w") as archive:
            for member, inner in cleaned:
                archive.writestr(member, inner)
        return written.getvalue()

    def _clean_parquet(self, content: bytes) -> bytes:
        from pyarrow import Table, parquet

        def clean(value: object) -> object:
            if isinstance(value, dict):
                return {key: clean(inner) for key, inner in value.items()}
            if isinstance(value, list | tuple):
                return type(value)(map(clean, value))
            return self._clean(value.encode()).decode() if isinstance(value, str) else value

        table = parquet.ParquetFile(io.BytesIO(content)).read()
        if (cleaned := clean(columns := table.to_pydict())) == columns:
            return content
        parquet.write_table(Table.from_pydict(cleaned, table.schema), written := io.BytesIO())
        return written.getvalue()

    @cached_property
    def _patterns(self) -> list[tuple[str, re.Pattern[bytes], bytes | None]]:
        """Patterns for the texts, longest first. One that may be in others must fill a cell."""
        texts = {text for text in self.texts if legal(text).strip()} - {*self.staying, *_HEADERS}
        patterns = []
        for text in sorted(texts, key=len, reverse=True):
            if len(text) < 5 and not any(map(str.isalpha, text)):  # as like a count as a text
                continue
            pieces = _PIECE.findall(text.strip())
            pattern = _ANY_TAGS.join(_however_written(piece, self.encoding) for piece in pieces)
            is_part = not is_telling(text) or any(text.strip() in other for other in self.staying)
            cell = _WHOLE_CELL % ((b" *%b *" % pattern,) * 3)
            patterns.append((text, re.compile(pattern), cell if is_part else None))
        return patterns


def _placeholder(text: str, found: re.Match[bytes]) -> bytes:
    """The placeholder, then any tags that the file had inside the text, so that they pair up."""
    own = text.encode(errors="replace")
    return PLACEHOLDER + b"".join(tag for tag in _TAG.findall(found[0]) if tag not in own)


def _however_written(piece: str, encoding: str | None) -> bytes:
    """A pattern for a word, a run of spaces or one character, as CSV, JSON or HTML has it."""
    if piece.isascii() and piece.isalnum():
        return piece.encode()
    is_blank = legal(piece).isspace()
    forms: set[str] = set()
    for char in piece + " \r\n" * is_blank:
        code = ord(char)
        forms |= {char, legal(char), html.escape(char), f"&#{code};", f"&#x{code:x};"}
        forms |= {
            json.dumps(char)[1:-1],
            char.replace("/", "\\/"),
            f"\\u{code:04x}",
            char.replace('"', '""'),
        }
    encodings = {"utf-8", "cp1252", encoding or "utf-8"}
    written = {form.encode(name, "xmlcharrefreplace") for form in forms for name in encodings}
    choice = b"|".join(map(re.escape, sorted(written, key=len, reverse=True)))
    return (
        b"(?:%b)++(?:(?:%b)+?(?:%b)++)*" % (choice, _TAG.pattern, choice)
        if is_blank
        else b"(?:%b)" % choice
    )


def drop_archived_rows(folder: Path, ids: Collection[str]) -> None:
    """Drop the rows with these ids from the labels that `--ask-again` has put aside."""
    for name in (run_files.LABELS, run_files.PROBABILITIES):
        for path in folder.glob(f"earlier-*/{name}"):
            text = path.read_bytes().decode(errors="surrogateescape")
            header, *rows = list(csv.reader(io.StringIO(text, newline=""))) or [[]]
            kept = [row for row in rows if not (row and row[0].removeprefix("'") in ids)]
            if len(kept) < len(rows):
                csv.writer(written := io.StringIO()).writerows([header, *kept])
                _rewrite(path, written.getvalue().encode(errors="surrogateescape"))


def remove_topic_pages(folder: Path) -> None:
    """Delete the pages of `explore`. They hold excerpts, which a search for whole texts misses."""
    for path in _files(folder):
        if path.suffix.lower() in (".html", ".htm"):
            with path.open("rb") as file:
                start = file.read(1024)
            if run_files.TOPICS_MARK.encode() in start:
                path.unlink()


def models_in(folder: Path) -> list[Path]:
    """The folders of exported models. An encoder's vocabulary must not be edited."""
    return [arrays.parent for arrays in folder.rglob(ARRAYS)]


def remove_killed_exports(folders: Iterable[Path]) -> None:
    """An export is put together in a hidden folder beside its place, which a kill leaves behind."""
    for folder in folders:
        for hidden in {path.parents[1] for path in folder.glob(f".*.*/*/{ARRAYS}")}:
            if {child.name for child in hidden.iterdir()} <= {"new", "old"}:
                shutil.rmtree(hidden)


def _searched(folder: Path, spare: Collection[Path]) -> list[Path]:
    spared, linked_inbox = {path.resolve() for path in spare}, (folder / "inbox").glob("*")
    paths = {path.resolve() for path in (*_files(folder), *linked_inbox)}
    return [path for path in paths if path.is_file() and not spared & {path, *path.parents}]


def _files(folder: Path) -> Iterator[Path]:
    """Every file under the folder, except symbolic links, which may lead out of it."""
    paths = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return (path for path in paths if not path.is_symlink())


def _rewrite(path: Path, content: bytes) -> None:
    """Replace the content but keep the modification time, which tells the newer of two copies."""
    with atomic_path(path) as scratch:
        scratch.write_bytes(content)
        shutil.copystat(path, scratch)
