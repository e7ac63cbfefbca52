"""The user's own patterns, and lists of what is always and never masked."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import regex

from corpus.errors import InputError
from corpus.tables.encodings import decode_text
from pii.languages.language import english
from pii.spans import Span
from pii.text.folding import UNSPACED_SCRIPTS
from pii.text.phrases import Phrases, phrase_key, plain

PATTERN_SECONDS = 10.0
_WORD = regex.compile(rf"[^\W_{UNSPACED_SCRIPTS}]+")
_PIECE = regex.compile(r"\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\d+|\p{Lo}+")  # of "BlueHeron2"
_SHORTEST_PART, _ORDINARY_ZIPF = 4, 3.0
_log = logging.getLogger(__name__)


def read_phrases(path: Path | None, *, encoding: str | None = None) -> list[str]:
    """The phrases of a text file, one a line."""
    lines = decode_text(path, encoding=encoding).splitlines() if path else []
    return [line.strip() for line in lines if line.strip()]


def compile_pattern(kind: str, pattern: str) -> regex.Pattern[str]:
    try:
        compiled = regex.compile(pattern)
    except regex.error as error:
        # The pattern may spell out a secret, so it is not quoted.
        raise InputError(
            f"A pattern for {kind} is not a regular expression: see position {error.pos} of it."
        ) from None
    if compiled.fullmatch(""):
        raise InputError(f"A pattern for {kind} matches the empty text. Make it need a character.")
    return compiled


def find_own_patterns(patterns: Mapping[str, Sequence[str]], text: str) -> Iterator[Span]:
    for kind, alternatives in patterns.items():
        for pattern in alternatives:
            try:
                matches = list(regex.finditer(pattern, text, timeout=PATTERN_SECONDS))
            except TimeoutError:
                raise InputError(
                    f"A pattern for {kind} ran for over {PATTERN_SECONDS:g} s on one record. "
                    "Remove its nested repetition, or make it possessive (++ for +)."
                ) from None
            for match in matches:
                start, end = match.span("value" if match.groupdict().get("value") else 0)
                if start < end:
                    yield Span(start, end, kind, 1.0, "pattern")


class DenyList:
    """A phrase is also found inside a word: "Heron" in "BlueHeron", but not "Ann" in "planning"."""

    def __init__(self, phrases: Mapping[str, Sequence[str]]) -> None:
        keys = {phrase_key(p): kind for kind, listed in phrases.items() for p in listed}
        joined = {k.replace(" ", f" {s} "): kind for k, kind in keys.items() for s in "_-."}
        self._types = joined | keys
        self._phrases = Phrases(self._types)
        self._parts = {key.replace(" ", ""): kind for key, kind in keys.items()}
        self._lengths = sorted(set(map(len, self._parts)))
        self._has_warned = False

    def find(self, text: str) -> Iterator[Span]:
        for start, end, key in self._phrases.find(text):
            yield Span(start, end, self._types[key], 1.0, "deny")
        for word in _WORD.finditer(text) if self._parts else ():
            if kind := self._inside(word[0]):
                yield Span(word.start(), word.end(), kind, 1.0, "deny")

    def _inside(self, word: str) -> str | None:
        key = plain(word)
        parts = (key[i : i + n] for n in self._lengths for i in range(len(key) - n + 1))
        if not (found := [part for part in parts if part in self._parts]):
            return None
        pieces = [plain(piece) for piece in _PIECE.findall(word)]
        is_ordinary = len(pieces) == 1 and english().lexicon.usage(key).zipf >= _ORDINARY_ZIPF
        for part in found:
            if part in (key, *pieces) or (len(part) >= _SHORTEST_PART and not is_ordinary):
                return self._parts[part]
        if not self._has_warned:
            self._has_warned = True
            _log.warning(
                "A denied phrase is part of a longer word that was left standing, because the word "
                "is an everyday one or the phrase has under %d letters. To mask it, deny the word.",
                _SHORTEST_PART,
            )
        return None


class AllowList:
    def __init__(self, phrases: Iterable[str]) -> None:
        self._phrases = Phrases(map(phrase_key, phrases))

    def find(self, text: str) -> list[Span]:
        return [Span(start, end, "") for start, end, _ in self._phrases.find(text)]
