"""Read annotated text: character spans, tags on tokens, inline XML, or CoNLL's columns."""

import html
import json
import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from corpus.columns.names import fold
from corpus.errors import InputError
from corpus.tables.cells import as_text
from corpus.tables.encodings import decode_text
from corpus.tables.table import Row, open_table
from pii.spans import Span
from pii.taggers.examples import Example, type_name
from pii.taggers.tags import OUTSIDE, runs
from pii.taggers.units import is_inside_word

# The names that public data sets give to each column, and to the keys of a span.
_COLUMNS = {
    "text": ("text", "full_text", "source_text", "generated_text"),
    "spans": ("spans", "entities", "pii_spans", "privacy_mask"),
    "tokens": ("tokens", "words"),
    "tags": ("tags", "ner_tags", "labels"),
    "spaces": ("trailing_whitespace",),
    "source": ("source",),
}
_SPAN_KEYS = (
    ("start", "start_position"),
    ("end", "end_position"),
    ("type", "label", "entity_type"),
)
_VALUE_KEYS = ("value", "text", "entity_value")
_TAG = re.compile(r"([BIESLU])[-_](.+)", re.IGNORECASE)
_XML_TAG = re.compile(r"<(/?)([^\W\d][\w.-]*)(?:\s[^<>]*)?>")
_NUMBER = re.compile(r"\s*-?[0-9]{1,12}(?:\.0+)?\s*")
_RAGGED_SHARE = 0.05

Annotated = tuple[str, list[Span]]
logger = logging.getLogger(__name__)


def read_examples(
    path: Path, *, tag_names: Sequence[str] = (), encoding: str | None = None
) -> list[Example]:
    """Read a file in whichever form its columns show. Integer tags index `tag_names`."""
    path = Path(path)
    read = _read_conll if path.suffix.lower() in (".conll", ".bio", ".iob") else _read_table
    found = read(path, tag_names, encoding)
    rows = [(number, example) for number, example in found if example.text.strip()]
    examples = [example for _, example in rows]
    if not any(example.spans for example in examples):
        raise InputError(
            f"{path} holds no annotations. It needs the columns text and spans, or tokens and "
            "tags, or a text with tags such as <NAME>Ana</NAME>."
        )
    ragged = [number for number, e in rows for span in e.spans if _is_ragged(e.text, span)]
    if len(ragged) > _RAGGED_SHARE * sum(len(example.spans) for example in examples):
        logger.warning(
            "%s: %d spans start or end at a space or inside a word, the first in row %d. If the "
            "text was changed after it was annotated, the offsets are wrong.",
            *(path, len(ragged), ragged[0]),
        )
    return examples


def _is_ragged(text: str, span: Span) -> bool:
    value = text[span.start : span.end]
    return value != value.strip() or any(is_inside_word(text, at) for at in (span.start, span.end))


@contextmanager
def _naming(path: Path, row: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}, row {row}: {error}") from None


def _read_table(
    path: Path, tag_names: Sequence[str], encoding: str | None
) -> Iterator[tuple[int, Example]]:
    table = open_table(
        path, expect=[name for names in _COLUMNS.values() for name in names], encoding=encoding
    )
    columns = {
        role: found
        for role, names in _COLUMNS.items()
        if (found := next(filter(None, map(table.find, names)), None))
    }
    if "tokens" in columns and "spans" not in columns:
        columns["tags"] = columns.get("tags") or table.column("tags")
    else:
        columns["text"] = columns.get("text") or table.column("text")
    for row in table:
        with _naming(path, row.number):
            text, spans = _annotated(row, columns, tag_names)
            source = row.text(columns["source"]).strip() if "source" in columns else ""
            example = Example(text, tuple(dict.fromkeys(spans)), source or path.stem)
        yield row.number, example


def _annotated(row: Row, columns: dict[str, str], tag_names: Sequence[str]) -> Annotated:
    def listed(role: str) -> list[Any]:
        return _as_list(row.cells[columns[role]], role) if role in columns else []

    text = row.text(columns["text"]) if "text" in columns else ""
    if "spans" in columns:
        return text, [_span(entry, text, n) for n, entry in enumerate(listed("spans"), 1)]
    if "tokens" not in columns:
        return from_xml(text)
    tokens = [as_text(token) for token in listed("tokens")]
    tags = [_tag(tag, tag_names) for tag in listed("tags")]
    return from_tags(tokens, tags, text or _join(tokens, listed("spaces")))


def _as_list(cell: Any, role: str) -> list[Any]:
    """A list, or the JSON of one, as a CSV or spreadsheet holds it."""
    if isinstance(cell, str):
        with suppress(ValueError, RecursionError):
            cell = json.loads(cell) if cell.strip() else None
    if cell is None or isinstance(cell, list):
        return cell or []
    raise InputError(f"its {role} are not a list. Write them as JSON, with double quotes.")


def _whole_number(value: Any) -> int | None:
    return int(float(text)) if _NUMBER.fullmatch(text := as_text(value)) else None


def _span(entry: Any, text: str, number: int) -> Span:
    value = None
    if isinstance(entry, dict):
        keys = {fold(key): inner for key, inner in entry.items()}
        *entry, value = (
            next((keys[fold(name)] for name in names if fold(name) in keys), None)
            for names in (*_SPAN_KEYS, _VALUE_KEYS)
        )
    if isinstance(entry, list) and len(entry) == 3:
        start, end = _whole_number(entry[0]), _whole_number(entry[1])
        if start is not None and end is not None and isinstance(entry[2], str):
            if isinstance(value, str) and text[start:end].strip() != as_text(value).strip():
                raise InputError(
                    f"span {number} has a value that is not the text at its offsets. "
                    "Count characters, not bytes, and leave line ends as they were annotated."
                )
            return Span(start, end, type_name(entry[2]))
    raise InputError(f"span {number} needs a whole-number start and end, and a type.")


def _tag(tag: Any, tag_names: Sequence[str]) -> str:
    if (index := _whole_number(tag)) is not None:
        if not 0 <= index < len(tag_names):
            raise InputError(
                f"it has an integer tag outside the {len(tag_names)} tag names given. "
                "List them all in order, as in --tag-names O,B-PER,I-PER."
            )
        tag = tag_names[index]
    tag = as_text(tag).strip()
    if tag.upper() == OUTSIDE:
        return OUTSIDE
    if not (match := _TAG.fullmatch(tag)):
        raise InputError("it has a tag that is neither O nor like B-NAME or I-NAME. Correct it.")
    return f"{match[1].upper()}-{type_name(match[2])}"


def _join(tokens: Sequence[str], spaces: Sequence[Any]) -> str:
    if not spaces:
        return " ".join(tokens)
    if len(spaces) != len(tokens):
        raise InputError(f"it has {len(tokens)} tokens but {len(spaces)} trailing_whitespace.")
    return "".join(token + " " * bool(space) for token, space in zip(tokens, spaces, strict=True))


def from_tags(tokens: Sequence[str], tags: Sequence[str], text: str) -> Annotated:
    if len(tokens) != len(tags):
        raise InputError(f"it has {len(tokens)} tokens but {len(tags)} tags. Give each token one.")
    offsets, position = [], 0
    for number, token in enumerate(map(str.strip, tokens), 1):
        start = text.find(token, position)
        if start < 0 or text[position:start].strip():
            raise InputError(f"token {number} is not what comes next in the text. Correct either.")
        position = start + len(token)
        offsets.append((start, position))
    if text[position:].strip():
        raise InputError("its text goes on after the last token. Tag all of it.")
    spans = []
    for first, stop, kind in runs(tags):
        if filled := [(start, end) for start, end in offsets[first:stop] if start < end]:
            spans.append(Span(filled[0][0], filled[-1][1], kind))
    return text, spans


def from_xml(marked: str) -> Annotated:
    """Text with tags such as <NAME>Ana</NAME>. Running text is rarely XML that a parser accepts."""
    pieces: list[str] = []
    spans: list[Span] = []
    opened: list[tuple[str, int]] = []
    length = position = 0
    for match in _XML_TAG.finditer(marked):
        pieces.append(html.unescape(marked[position : match.start()]))
        length, position, kind = length + len(pieces[-1]), match.end(), type_name(match[2])
        if not match[1]:
            opened.append((kind, length))
        elif opened and opened[-1][0] == kind:
            spans.append(Span(opened.pop()[1], length, kind))
        else:
            raise InputError(f"the tag at character {match.start()} closes no open tag. Pair them.")
    if opened:
        raise InputError("a tag is never closed. Close it, or write a literal < as &lt;.")
    text = "".join(pieces) + html.unescape(marked[position:])
    return text, sorted(spans, key=lambda span: span.start)


def _read_conll(
    path: Path, tag_names: Sequence[str], encoding: str | None
) -> Iterator[tuple[int, Example]]:
    """A token and its tag a line, first and last; a blank line ends a sentence."""
    tokens: list[str] = []
    tags: list[str] = []
    content = decode_text(path, encoding=encoding)
    for number, line in enumerate([*re.split(r"\r\n?|\n", content), ""], 1):
        with _naming(path, number):
            if (cells := line.split()) and cells[0] != "-DOCSTART-":
                if len(cells) < 2:
                    raise InputError("a line needs a token and a tag, with a space between.")
                tokens.append(as_text(cells[0]))
                tags.append(_tag(cells[-1], tag_names))
            elif tokens:
                text, spans = from_tags(tokens, tags, " ".join(tokens))
                yield number - len(tokens), Example(text, tuple(spans), path.stem)
                tokens, tags = [], []
