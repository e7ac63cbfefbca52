"""A text with its annotated spans."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from corpus import write_rows
from corpus.errors import InputError
from pii.spans import Span, unite
from pii.taggers.tags import encode
from pii.taggers.units import split_words

TYPE_NAME = re.compile(r"\w{1,200}")


@dataclass(frozen=True)
class Example:
    """`source` names the collection that it came from, for scores by source."""

    text: str = field(repr=False)
    spans: tuple[Span, ...] = ()
    source: str = ""

    def __post_init__(self) -> None:
        for number, span in enumerate(self.spans, 1):
            if not 0 <= span.start < span.end <= len(self.text):
                raise InputError(
                    f"span {number} is empty or lies outside the text's {len(self.text)} "
                    "characters. Offsets count characters from 0, and the end is exclusive."
                )
            if not TYPE_NAME.fullmatch(span.type):
                raise InputError(f"span {number} needs a type of letters, digits and _.")


def type_name(label: str) -> str:
    """One spelling for a label, which can stand in a placeholder: "work-of art" is WORK_OF_ART."""
    return re.sub(r"\W+", "_", unicodedata.normalize("NFKC", label)).strip("_").upper()


def write_examples(path: Path, examples: Iterable[Example]) -> None:
    """Write each annotation twice: as character spans, and as BIO tags on words."""
    write_rows(path, ["text", "spans", "tokens", "tags", "source"], map(_row, examples))


def _row(example: Example) -> dict[str, object]:
    words = split_words(example.text)
    return {
        "text": example.text,
        "spans": [{"start": s.start, "end": s.end, "type": s.type} for s in example.spans],
        "tokens": [example.text[start:end] for start, end in words],
        "tags": encode(words, unite(example.spans), "BIO"),
        "source": example.source,
    }
