"""The second generator: mark the disclosures that carrier text already holds."""

import re
from collections.abc import Iterator, Sequence

from pii.spans import Span, unite
from pii.taggers.p3p.topics import CHOICE, SLOT, DisclosureTopic
from pii.taggers.parts_of_speech import NOUNS, parts_of_speech
from pii.taggers.tags import OUTSIDE
from pii.taggers.units import split_words

_LONGEST = 6  # words in a value
_MODIFIERS = ("ADJ", "NUM")
_ARTICLES = ("a", "an", "the")
_HYPHENS = re.compile(r"(?:-\w+)+")
_TEMPLATE = re.compile(r"[#%?^{]")


def _expression(template: str) -> str:
    """A template's fixed text and choices as a regular expression."""
    return "".join(
        f"(?:{'|'.join(map(re.escape, part.split('|')))})" if index % 2 else re.escape(part)
        for index, part in enumerate(CHOICE.split(template))
    )


def _cue(topic: DisclosureTopic) -> re.Pattern[str] | None:
    """Matches the words that lead up to a value, and for a closed topic a listed value too."""
    halves = [pattern.split(SLOT) for pattern in topic.patterns]
    leads = [_expression(before) for before, _ in halves if len(before.split()) > 1]
    listed = [_expression(value) for value in topic.values if not _TEMPLATE.search(value)]
    if topic.type == OUTSIDE or not leads or not (listed or topic.open):
        return None
    value = "" if topic.open else "|".join(sorted(listed, key=len, reverse=True))
    return re.compile(rf"\b(?:{'|'.join(leads)})({value})\b(?!-\w)", re.IGNORECASE)


def phrase_after(text: str, position: int) -> tuple[int, int] | None:
    """From `position` through the next verb, or the next noun and any nouns that it joins.

    None if something else comes first, as in "I love how it ends" and "I love you".
    """
    words = split_words(text)
    spelt = [text[start:end] for start, end in words]
    tagged = zip(words, spelt, parts_of_speech(spelt), strict=True)
    following = [entry for entry in tagged if entry[0][0] >= position][:_LONGEST]
    if following and following[0][1].lower() in _ARTICLES:
        following = following[1:]
    end = None
    for (_, stop), word, part in following:
        if part in NOUNS:
            end = stop
        elif end is None and part == "VERB" and word.endswith("ing"):
            return following[0][0][0], stop
        elif end is not None or part not in _MODIFIERS:
            break
    if end is None:
        return None
    hyphenated = _HYPHENS.match(text, end)
    return following[0][0][0], hyphenated.end() if hyphenated else end


class Marker:
    def __init__(self, topics: Sequence[DisclosureTopic]) -> None:
        self._cues = [(topic, cue) for topic in topics if (cue := _cue(topic))]

    def mark(self, text: str) -> list[Span]:
        return unite(self._find(text))

    def _find(self, text: str) -> Iterator[Span]:
        for topic, cue in self._cues:
            for match in cue.finditer(text):
                if found := phrase_after(text, match.end()) if topic.open else match.span(1):
                    yield Span(*found, topic.type)
