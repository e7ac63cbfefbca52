"""A record for each document: an email, a message in an mbox, or a file in a folder."""

import email.policy
import io
import logging
import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from email.headerregistry import HeaderRegistry, UnstructuredHeader
from html.parser import HTMLParser
from pathlib import Path
from statistics import mode
from typing import Any

from corpus.columns.names import fold
from corpus.errors import InputError
from corpus.progress import tracked
from corpus.tables.encodings import check_encoding, decode_text, encoding_of, fallback, unix_lines
from corpus.tables.formats import Hints, NumberedCells, RowSource
from corpus.tables.globs_and_gzip import extension, open_binary
from corpus.tables.size_limits import MAX_TEXT

logger = logging.getLogger(__name__)

_MAX_EMAIL = 2**27  # bytes, with its attachments
_ENDS_IN_CR = re.compile(rb"[^\r\n]*\r+[^\r\n]")  # the first line does, as on old Macs
_ESCAPED_FROM = re.compile(rb">+From ")
_HEADERS = ("subject", "from", "to", "date")
# Mail programs that say ASCII or Latin-1 often mean more than that.
_SUPERSETS = {"us-ascii": None, "iso-8859-1": "cp1252", "gb2312": "gb18030"}
# Python's strict parser cuts an unquoted boundary short at "=", and then finds no body.
_REGISTRY = HeaderRegistry()
_REGISTRY.map_to_type("content-type", UnstructuredHeader)  # type: ignore[arg-type]
_POLICY = email.policy.default.clone(header_factory=_REGISTRY)


def read(path: Path, hints: Hints) -> RowSource:
    """`id` is a file's path within the folder. An email's `text` is its subject and its body.

    Its other parts are columns only if they are asked for, or `redact` would copy them as they are.
    """
    is_mbox, encoding = path.is_file() and extension(path) == ".mbox", fallback(hints.encoding)
    root, files = (path, _files(path)) if path.is_dir() else (path.parent, [path])
    asked = set(map(fold, hints.expect))
    columns = ["id", "text", *(name for name in ("body", *_HEADERS) if name in asked)][is_mbox:]
    if "text" not in asked and asked & {"subject", "body"}:
        columns.remove("text")

    def rows() -> NumberedCells:
        counted = tracked(files, "Reading a folder", "files") if len(files) > 1 else files
        each = (_document(f, encoding) | {"id": f.relative_to(root).as_posix()} for f in counted)
        for number, cells in enumerate(_mailbox(path, encoding) if is_mbox else each, 1):
            cells["text"] = f"{cells.get('subject', '')}\n{cells['body']}".strip()
            if len(cells["text"]) > MAX_TEXT:
                place = f"{path}, message {number}," if is_mbox else files[number - 1]
                raise InputError(f"{place} is over the limit of {MAX_TEXT:,} characters. Split it.")
            yield number, {name: cells.get(name, "") for name in columns}

    return RowSource(columns, rows)


def _files(folder: Path) -> list[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}. Get access to it.")

    visible = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        visible += [Path(parent, name) for name in names if not name.startswith(".")]
    visible = sorted(filter(Path.is_file, visible))
    files = [path for path in visible if extension(path) in (".txt", ".eml")]
    if not files:
        usual = mode([path.suffix for path in visible if path.suffix] or [".csv"])
        raise InputError(
            f"{folder} is a folder with no .txt or .eml file. Name a file, or several with a "
            f"pattern such as {folder / ('*' + usual)}."
        )
    if others := len(visible) - len(files):
        logger.warning("%s: files that are not .txt or .eml are left out (%d).", folder, others)
    return files


def _document(path: Path, encoding: str | None) -> dict[str, str]:
    if extension(path) != ".eml":
        return {"body": decode_text(path, encoding=encoding).strip()}
    with open_binary(path) as file:
        return _email(path, file.read(_MAX_EMAIL + 1), encoding)


def _mailbox(path: Path, encoding: str | None) -> Iterator[dict[str, str]]:
    for number, data in enumerate(_messages(path), 1):
        yield _email(Path(f"{path}, message {number}"), data, encoding)


def _messages(path: Path) -> Iterator[bytes]:
    """Python's `mailbox` takes a file with CR line ends for one empty message."""
    with open_binary(path) as file:
        start = file.read(4096).removeprefix(BOM_UTF8).lstrip()
    if not start.startswith(b"From "):
        raise InputError(f'{path} is no mbox: it must start with "From ". Unpack or export it.')
    # The first line decides, so that a stray CR in a body starts no message.
    line_end = "\r" if _ENDS_IN_CR.match(start) else "\n"
    with open_binary(path) as file, io.TextIOWrapper(file, "latin-1", newline=line_end) as text:
        lines, message = (line.encode("latin-1") for line in text), bytearray()
        next(line for line in lines if b"From " in line)
        for line in lines:
            if line.startswith(b"From "):
                yield bytes(message)
                message.clear()
            else:
                message += line[1:] if _ESCAPED_FROM.match(line) else line
        yield bytes(message)


def _email(path: Path, data: bytes, encoding: str | None) -> dict[str, str]:
    if len(data) > _MAX_EMAIL:
        raise InputError(f"{path} is over the limit of 128 MiB. Remove its attachments.")
    try:
        data = data.removeprefix(BOM_UTF8).lstrip(b"\r\n")
        if _ENDS_IN_CR.match(data):  # quoted-printable would lose all that follows a soft break
            data = re.sub(rb"\r\n?", b"\n", data)
        message = email.message_from_bytes(data, policy=_POLICY)
        cells = {name: str(message.get(name, "")) for name in _HEADERS}
        if senders := getattr(message["from"], "addresses", ()):
            cells["from"] = senders[0].addr_spec.lower()  # one person, whatever name they show
        body = _body(path, message, encoding) if message.keys() else None
    except InputError:
        raise
    except Exception:  # of many types, and their messages may quote the email
        body = None
    if body is None:
        raise InputError(f"{path} is not a whole email. Save it again, or as a .txt file.")
    if "\ufffd" in cells["subject"]:
        raise InputError(f"{path}: the subject's encoding is not stated. Save it as UTF-8.")
    return cells | {"body": body}


def _body(path: Path, part: Any, encoding: str | None) -> str:
    """All the text that a mail program would show, which an attachment may cut in two."""
    kind = part.get_content_type()
    if part.get_content_disposition() == "attachment":
        return ""
    if part.is_multipart():
        texts = filter(None, (_body(path, inner, encoding) for inner in part.get_payload()))
        return next(texts, "") if kind == "multipart/alternative" else "\n".join(texts)
    if kind.startswith("multipart/"):
        raise InputError(f"{path}: its MIME boundary is missing. Save it again, or as a .txt file.")
    if kind not in ("text/plain", "text/html"):
        return ""
    data, stated = part.get_payload(decode=True), part.get_content_charset()
    stated = _SUPERSETS.get(stated, stated) or encoding_of(io.BytesIO(data), path, encoding)
    try:
        text = data.decode(check_encoding(stated))
    except ValueError:
        raise InputError(
            f"{path}: the body is not in the encoding that it states. Save it as a .txt file."
        ) from None
    return unix_lines(_Prose.of(text) if kind == "text/html" else text).strip()


class _Prose(HTMLParser):
    """The text that a page shows."""

    _BREAKS = frozenset(("br", "p", "div", "li", "tr", "td", "th", "h1", "h2", "h3", "blockquote"))
    _HIDDEN = ("script", "style", "title")

    def __init__(self) -> None:
        super().__init__()
        self._parts: list[str] = []
        self._is_hidden = False

    @classmethod
    def of(cls, html: str) -> str:
        parser = cls()
        parser.feed(html)
        parser.close()
        return "\n".join(filter(None, map(str.strip, "".join(parser._parts).split("\n"))))

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)
        self._is_hidden = tag in self._HIDDEN

    def handle_endtag(self, tag: str) -> None:
        self._is_hidden = False
        if tag in self._BREAKS:
            self._parts.append("\n")

    def handle_data(self, data: str) -> None:
        if not self._is_hidden:
            self._parts.append(re.sub(r"\s+", " ", data))
