"""Spend the model's time only around the words that rules and word lists leave in doubt."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pii.lexicon import WORD, load_lexicon
from pii.ner.transformer import Reader, Reading, join
from pii.phrases import plain
from pii.spans import Span, coverage

_BEFORE, _AFTER = 3, 2  # words of context
_CHUNK = re.compile(r"\S{1,40}")
_READINGS_OF_A_WORD = 3


def find_doubtful(reader: Reader, text: str, settled: Sequence[Span]) -> Iterator[Span]:
    for start, end in _passages(text, settled):
        readings = reader.read(text, start, end)
        yield from _accept(text, readings, 1.0)


def find_everywhere(reader: Reader, text: str, *, leniency: float) -> Iterator[Span]:
    """Read the whole text, with every threshold multiplied by `leniency`."""
    return _accept(text, reader.read(text, 0, len(text)), leniency)


def _accept(text: str, readings: Sequence[Reading], leniency: float) -> Iterator[Span]:
    return join(text, (_retype(text, w) for w in readings if _is_entity(text, w, leniency)))


def _retype(text: str, word: Reading) -> Reading:
    """Where the model barely prefers a place to a person, the lists of names know better."""
    unsure = word.type == "LOCATION" and word.probability < 0.5
    if unsure and load_lexicon().is_only_a_name(text[word.start : word.end]):
        return replace(word, type="NAME")
    return word


def _is_entity(text: str, word: Reading, leniency: float) -> bool:
    """An uncased model cannot see capitals, so a word that looks like a name needs less."""
    if word.named < 0.02 * leniency:
        return False
    written = text[word.start : word.end]
    lexicon = load_lexicon()
    # Trained on news, it takes towns for their teams and surnames for firms.
    if word.named >= 0.5 and written.isalpha() and lexicon.is_proper(written):
        is_unheard_of = len(written) > 4 and lexicon.usage(written).zipf < 2
        if is_unheard_of or lexicon.is_listed(written):
            return True
    if not written.isalpha():
        threshold = 0.5
    elif written.islower():
        threshold = 0.2 if lexicon.is_name(written) else 0.6
    elif lexicon.is_name(written):
        threshold = 0.03 if lexicon.usage(written).zipf < 4.5 else 0.2
    else:
        threshold = 0.2 if lexicon.could_be_entity(written) else 0.5
    return word.probability >= threshold * leniency


def _doubts(text: str, settled: Sequence[Span]) -> list[tuple[int, int]]:
    lexicon = load_lexicon()
    covered = coverage(len(text), settled)
    doubts = [(span.start, span.end) for span, sure in lexicon.find_places(text) if not sure]
    seen: dict[str, int] = {}
    for word in WORD.finditer(text):
        if not covered[word.start()] and lexicon.could_be_entity(word[0]):
            key = plain(word[0])
            seen[key] = seen.get(key, 0) + 1
            if seen[key] <= _READINGS_OF_A_WORD:
                doubts.append(word.span())
    return sorted(doubt for doubt in doubts if not all(covered[slice(*doubt)]))


def _passages(text: str, settled: Sequence[Span]) -> list[tuple[int, int]]:
    """Each doubt with its context on the same line; passages that meet are read as one."""
    doubts = _doubts(text, settled)
    if not doubts:
        return []

    chunks = list(_CHUNK.finditer(text))
    ends = [chunk.end() for chunk in chunks]

    def reach(index: int, step: int, count: int) -> int:
        for _ in range(count):
            beside = index + step
            if not 0 <= beside < len(chunks) or _is_noise(chunks[beside][0]):
                break
            left, right = sorted((index, beside))
            if "\n" in text[ends[left] : chunks[right].start()]:
                break
            index = beside
        return index

    passages: list[tuple[int, int]] = []
    for start, end in doubts:
        first, last = bisect_left(ends, start + 1), bisect_left(ends, end)
        if not _is_noise(chunks[first][0]):
            start = chunks[reach(first, -1, _BEFORE)].start()
        if not _is_noise(chunks[last][0]):
            end = ends[reach(last, 1, _AFTER)]
        if passages and start <= passages[-1][1] + 1:
            passages[-1] = (min(start, passages[-1][0]), max(end, passages[-1][1]))
        else:
            passages.append((start, end))
    return passages


def _is_noise(chunk: str) -> bool:
    """Links and codes split into many pieces and say nothing about their neighbours."""
    return sum(not character.isalpha() for character in chunk) > 5
