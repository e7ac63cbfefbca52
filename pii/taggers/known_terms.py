"""Known terms: find them in a text, and label unannotated text with them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from corpus.errors import InputError
from corpus.tables.table import open_table
from pii.spans import Span
from pii.taggers.examples import TYPE_NAME, Example, type_name
from pii.taggers.units import is_inside_word, plain_characters, split_passages

UNTYPED = "SENSITIVE"
PASSAGE = 100


class KnownTerms:
    """Terms and their types. Case and width are ignored, and a match never splits a Latin word."""

    def __init__(self, types: Mapping[str, str]) -> None:
        self.types = {plain_characters(term): kind for term, kind in types.items()}
        self._prefixes = {term[:end] for term in self.types for end in range(1, len(term) + 1)}

    def matches(self, text: str) -> Iterator[Span]:
        """Every occurrence, overlapping ones too, by start and then by length."""
        text = plain_characters(text)
        for start in range(len(text)):
            end = start + 1
            while end <= len(text) and (term := text[start:end]) in self._prefixes:
                if term in self.types and not any(is_inside_word(text, at) for at in (start, end)):
                    yield Span(start, end, self.types[term])
                end += 1

    def label(self, text: str) -> list[Span]:
        """From left to right, the longest term that starts at each free position."""
        spans: list[Span] = []
        for span in {match.start: match for match in self.matches(text)}.values():
            if not spans or span.start >= spans[-1].end:
                spans.append(span)
        return spans


def annotated_terms(examples: Iterable[Example]) -> dict[str, Counter[str]]:
    """For each annotated term, in how many examples it has each type."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for example in examples:
        terms = ((plain_characters(example.text[s.start : s.end]), s.type) for s in example.spans)
        for term, kind in dict.fromkeys(terms):
            counts[term][kind] += 1
    return counts


def label_texts(
    texts: Iterable[str], lexicon: KnownTerms, *, source: str = ""
) -> Iterator[Example]:
    """CPS-LSTM's data construction: passages of about 100 characters, labelled by a lexicon."""
    for text in texts:
        spans = lexicon.label(text)
        by_start = {span.start: span for span in spans}
        for start, end in split_passages(text, PASSAGE, whole=spans):
            inside = (by_start[at] for at in range(start, end) if at in by_start)
            moved = tuple(replace(s, start=s.start - start, end=s.end - start) for s in inside)
            if text[start:end].strip():
                yield Example(text[start:end], moved, source)


def read_lexicon(path: Path, *, encoding: str | None = None) -> dict[str, str]:
    """A table with the columns `term` and, if wanted, `type`; or a .txt file of terms."""
    table = open_table(path, expect=("term", "type"), encoding=encoding)
    terms, kinds = table.find("text") or table.column("term"), table.find("type")
    types: dict[str, str] = {}
    for row in table:
        term = plain_characters(row.text(terms).strip())
        kind = type_name(row.text(kinds) if kinds else "") or UNTYPED
        if not term or not TYPE_NAME.fullmatch(kind):
            raise InputError(f"{path}, row {row.number}: needs a term, and a short type or none.")
        if types.setdefault(term, kind) != kind:
            raise InputError(f"{path}, row {row.number}: an earlier row gives it another type.")
    if not types:
        raise InputError(f"{path} lists no terms. Put one on each row.")
    return types
