"""The user's own patterns, and lists of what is always and never masked."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import regex

from corpus import InputError, decode_text
from pii.spans import Span
from pii.text.phrases import Phrases, phrase_key

PATTERN_SECONDS = 10.0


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
    def __init__(self, phrases: Mapping[str, Sequence[str]]) -> None:
        self._types = {phrase_key(p): kind for kind, listed in phrases.items() for p in listed}
        self._phrases = Phrases(self._types)

    def find(self, text: str) -> Iterator[Span]:
        for start, end, key in self._phrases.find(text):
            yield Span(start, end, self._types[key], 1.0, "deny")


class AllowList:
    def __init__(self, phrases: Iterable[str]) -> None:
        self._phrases = Phrases(map(phrase_key, phrases))

    def find(self, text: str) -> list[Span]:
        return [Span(start, end, "") for start, end, _ in self._phrases.find(text)]
