"""Files that are one record each: an email, or the `.txt` and `.eml` files of a folder."""

import email.policy
import logging
import os
import re
from collections.abc import Sequence
from email.message import MIMEPart
from html.parser import HTMLParser
from pathlib import Path

from corpus.columns.names import fold
from corpus.errors import InputError
from corpus.tables.decoding import (
    check_encoding,
    decode_text,
    fallback,
    unix_lines,
    unmarked_encoding,
)
from corpus.tables.formats import NumberedCells, RowSource
from corpus.tables.limits import MAX_TEXT
from corpus.tables.streams import extension, open_binary

logger = logging.getLogger(__name__)

_MAX_EMAIL = 2**27  # bytes, with its attachments
_HEADERS = ("subject", "from", "to", "date")


def read(path: Path, expect: Sequence[str], encoding: str | None) -> RowSource:
    """`id` is a file's path within the folder. An email's `text` is its subject and its body.

    Its other parts are columns only if they are asked for, or `redact` would copy them as they are.
    """
    root, files = (path, _files(path)) if path.is_dir() else (path.parent, [path])
    asked = set(map(fold, expect))
    columns = ["id", "text", *(name for name in ("body", *_HEADERS) if name in asked)]
    if "text" not in asked and asked & {"subject", "body"}:
        columns.remove("text")

    def rows() -> NumberedCells:
        for number, file in enumerate(files, 1):
            if extension(file) == ".eml":
                cells = _email(file, encoding)
            else:
                cells = {"body": decode_text(file, encoding=fallback(encoding)).strip()}
            cells["id"] = file.relative_to(root).as_posix()
            cells["text"] = f"{cells.get('subject', '')}\n{cells['body']}".strip()
            if len(cells["text"]) > MAX_TEXT:
                raise InputError(f"{file} is over the limit of {MAX_TEXT:,} characters. Split it.")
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
        raise InputError(
            f"{folder} is a folder with no .txt or .eml file. Name a file, or several with a "
            f"pattern such as {folder / '*.csv'}."
        )
    if others := len(visible) - len(files):
        logger.warning("%s: files that are not .txt or .eml are left out (%d).", folder, others)
    return files


def _email(path: Path, encoding: str | None) -> dict[str, str]:
    with open_binary(path) as file:
        data = file.read(_MAX_EMAIL + 1).removeprefix(b"\xef\xbb\xbf").lstrip(b"\r\n")
    if len(data) > _MAX_EMAIL:
        raise InputError(f"{path} is over the limit of 128 MiB. Remove its attachments.")
    try:
        message = email.message_from_bytes(data, policy=email.policy.default)
        cells = {name: str(message.get(name, "")) for name in _HEADERS}
        if senders := getattr(message["from"], "addresses", ()):
            cells["from"] = senders[0].addr_spec.lower()  # one person, whatever name they show
        body = message.get_body(("plain", "html"))
        is_email = bool(message.keys())
    except Exception:  # of many types, and their messages may quote the email
        is_email = False
    if not is_email:
        raise InputError(f"{path} is not a whole email. Save it again, or as a .txt file.")
    if "\ufffd" in cells["subject"]:
        raise InputError(f"{path}: the subject's encoding is not stated. Save it as UTF-8.")
    return cells | {"body": "" if body is None else _body(path, body, encoding)}


def _body(path: Path, part: MIMEPart, encoding: str | None) -> str:
    data = part.get_payload(decode=True)
    assert isinstance(data, bytes)
    stated = part.get_content_charset()
    # Mail programs that say ASCII or Latin-1 often mean more than that.
    stated = {"us-ascii": None, "iso-8859-1": "cp1252", "gb2312": "gb18030"}.get(
        stated or "", stated
    )
    stated = stated or encoding or unmarked_encoding(path, [data])
    try:
        text = data.decode(check_encoding(stated))
    except ValueError:
        raise InputError(
            f"{path}: the body is not in the encoding that it states. Save it as a .txt file."
        ) from None
    if part.get_content_subtype() == "html":
        text = _Prose.of(text)
    return unix_lines(text).strip()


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
