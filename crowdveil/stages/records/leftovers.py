"""Take forgotten texts out of the files that the store does not make: the inbox, archives, copies.

Those come from people and other tools, in any format and perhaps broken. So they are not parsed:
the bytes of each text are replaced where they stand, and every vote and note around them is kept.
"""

import codecs
import csv
import gzip
import html
import io
import json
import logging
import os
import re
import shutil
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from corpus.files import atomic_path
from crowdveil import layout
from crowdveil.model.folder import ARRAYS
from crowdveil.store.ledger.identity import is_telling

logger = logging.getLogger(__name__)

PLACEHOLDER = b"[forgotten]"
_HEADERS = {"item", "text", "worker", "label", "key", "id"}
_WHOLE_CELL = rb"""(?<=")'*%b(?=")|(?<=>)'*%b(?=<)|(?<![^,;\t\n])'*%b(?![^,;\t\r\n])"""
"""Between quotes, tags or separators, after any apostrophe that keeps it from being a formula."""


@dataclass(repr=False)
class TextEraser:
    texts: Collection[str]
    staying: Collection[str]
    """Texts that the files may keep, such as the labels and the other records."""
    encoding: str | None

    def erase_in(self, folder: Path, spare: Collection[Path]) -> None:
        """In every file, at any depth, but for the files and folders that `spare` names."""
        spared = {path.resolve() for path in spare}
        linked_inbox = (folder / "inbox").glob("*")
        for path in {path.resolve() for path in (*_files(folder), *linked_inbox)}:
            if not path.is_file() or path.suffix == ".sqlite" or spared & {path, *path.parents}:
                continue
            try:
                content = path.read_bytes()
                if (cleaned := self._clean(content)) != content:
                    _rewrite(path, cleaned)
            except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error):
                logger.warning("%s cannot be opened. If it quotes these records, delete it.", path)

    def _clean(self, content: bytes) -> bytes:
        if content.startswith(b"PK\3\4"):
            return self._clean_archive(content)
        if content.startswith(b"\x1f\x8b"):
            cleaned = self._clean(plain := gzip.decompress(content))
            return content if cleaned == plain else gzip.compress(cleaned)
        if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            cleaned = self._clean(plain := content.decode("utf-16", "replace").encode())
            return content if cleaned == plain else cleaned.decode().encode("utf-16")
        if b"\0" in content:  # no text file, and a shorter string would break it
            return content
        for spelling, is_whole_cell in self._spellings:
            if not is_whole_cell:
                content = content.replace(spelling, PLACEHOLDER)
            elif spelling in content:
                content = re.sub(_WHOLE_CELL % ((re.escape(spelling),) * 3), PLACEHOLDER, content)
        return content

    def _clean_archive(self, content: bytes) -> bytes:
        """A workbook is one too."""
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = [(member, archive.read(member)) for member in archive.infolist()]
        cleaned = [(member, self._clean(inner)) for member, inner in members]
        if cleaned == members:
            return content
        with zipfile.ZipFile(written := io.BytesIO(), "w") as archive:
            for member, inner in cleaned:
                archive.writestr(member, inner)
        return written.getvalue()

    @cached_property
    def _spellings(self) -> list[tuple[bytes, bool]]:
        """The longest first, each with whether it must fill a cell, as a part of other texts."""
        found = {}
        for text in set(filter(str.strip, self.texts)) - set(self.staying) - _HEADERS:
            if len(text) < 5 and not any(map(str.isalpha, text)):  # as like a count as a text
                continue
            is_common = not is_telling(text) or any(text in other for other in self.staying)
            for spelling in _escaped(text):
                for encoding in {"utf-8", "cp1252", self.encoding or "utf-8"}:
                    with suppress(UnicodeError):
                        found[spelling.encode(encoding)] = is_common
        return sorted(found.items(), key=lambda pair: -len(pair[0]))


def _escaped(text: str) -> Iterator[str]:
    """The text as CSV, JSON, XML and HTML write it, with any line ends."""
    lines = re.split(r"\r\n?|\n", text)
    for form in {text, text.strip(), "\n".join(lines), "\r\n".join(lines)}:
        markup = html.escape(form)
        for plain in (form, markup, markup.replace("&#x27;", "&#39;"), html.escape(form, False)):
            yield from (plain, plain.replace('"', '""'), plain.replace("&quot;", "&#34;"))
            yield plain.encode("ascii", "xmlcharrefreplace").decode()
        for string in (json.dumps(form, ensure_ascii=only)[1:-1] for only in (True, False)):
            yield from (string, string.replace("/", "\\/"), string.replace('"', '""'))


def drop_archived_rows(folder: Path, ids: Collection[str]) -> None:
    """From the labels that `--ask-again` has put aside."""
    for name in (layout.LABELS, layout.PROBABILITIES):
        for path in folder.glob(f"earlier-*/{name}"):
            text = path.read_bytes().decode(errors="surrogateescape")
            header, *rows = list(csv.reader(io.StringIO(text, newline=""))) or [[]]
            kept = [row for row in rows if not (row and row[0].removeprefix("'") in ids)]
            if len(kept) < len(rows):
                csv.writer(written := io.StringIO()).writerows([header, *kept])
                _rewrite(path, written.getvalue().encode(errors="surrogateescape"))


def models_in(folder: Path) -> list[Path]:
    """The folders of exported models. An encoder's vocabulary must not be edited."""
    return [arrays.parent for arrays in folder.rglob(ARRAYS)]


def remove_killed_exports(folders: Iterable[Path]) -> None:
    """An export is put together in a hidden folder beside its place, which a kill leaves behind."""
    for folder in folders:
        for hidden in {path.parents[1] for path in folder.glob(f".*.*/*/{ARRAYS}")}:
            if {child.name for child in hidden.iterdir()} <= {"new", "old"}:
                shutil.rmtree(hidden)


def _files(folder: Path) -> Iterator[Path]:
    """Without those that links lead to, which are outside the folder."""
    paths = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return (path for path in paths if not path.is_symlink())


def _rewrite(path: Path, content: bytes) -> None:
    """The file keeps its time, by which the newer of two copies is known."""
    with atomic_path(path) as scratch:
        scratch.write_bytes(content)
        shutil.copystat(path, scratch)
