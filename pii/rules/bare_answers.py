"""A bare answer, which only its question gives away: "And your surname?" "Long.\""""

import re
from collections.abc import Iterator
from functools import cached_property

from pii.languages.language import Language
from pii.spans import Span
from pii.text.patterns import CAPITALISED, FUNCTION_WORDS, LETTER, any_word, count_digits, word_set
from pii.text.phrases import plain

_FLAGS = re.VERBOSE | re.IGNORECASE
_IN_WORDS = ("NAME", "LOCATION")
_OF_ANY_SHAPE = ("PASSWORD", "USERNAME")
_IN_DIGITS = ("PIN", "CARD", "NATIONAL_ID", "ID", "PHONE", "POSTCODE", "PLATE", "DATE", "AGE")
_REST_OF_SENTENCE = re.compile(r"([^.?!\n]{0,60}+)([.?!\n])")
_REST_OF_LINE = re.compile(r".{0,200}+\n")
# What a transcript or a chat's export puts before a turn: its fields, its time and its speaker.
_TURN = re.compile(
    r"""[\s"]{0,8}+
        (?: "?(?:role|speaker|author|from|sender|type|id|time\w{0,6}|ts|date|\w{3,9}_at)"?:
            .{0,60}+ \n [\s"]{0,40}+ ){0,5}
        (?: [\[(]? \d\d?:\d\d [\d:.]{0,8} (?:[ ]?[ap]m)? [\])]? [ -]{0,3} )?
        (?: [*\[]{0,2} [^\W\d][\w.]{0,20} (?:[ ][\w.]{1,20})? (?:[ ]\([^()\n]{1,20}\))?
            ["*]{0,2} [ ]?[:\]>] (?!\d) )? [ *"':-]{0,6}+""",
    _FLAGS,
)
_WORD = re.compile(rf"({LETTER}{{1,30}}+(?:['-]{LETTER}{{1,30}}+){{0,3}})\b[ ]?")
_WORD_ALONE = re.compile(rf"""{CAPITALISED} (?=[.!]?[ ]*(?:["\r\n]|\Z))""", _FLAGS)
_TOKEN = re.compile(r"""([^\s"]{2,60}[^\s".,])[.,]?[ ]*(?:["\n]|\Z|(?<=[.,][ ]))""")
_ENDS = re.compile(r"""[.,!;"\n]|\Z""")
_MOST_WORDS = 5
_KEY = re.compile(r"""\n[ ]{0,40}("\w{1,30}"[ ]?:)""")
_LONGEST_MESSAGE = 2000


def _after(pattern: re.Pattern[str], text: str, position: int) -> int:
    return found.end() if (found := pattern.match(text, position)) else position


def _next_under_the_same_key(text: str, position: int) -> list[int]:
    """In a chat's JSON, a question under "content" has its answer under the next "content"."""
    keys = _KEY.findall(text, max(0, position - _LONGEST_MESSAGE), position)
    found = text.find(keys[-1], position, position + _LONGEST_MESSAGE) if keys else -1
    return [found] if found >= 0 else []


class Answers:
    def __init__(self, language: Language, spoken_number: str) -> None:
        self._language, self._spoken_number = language, spoken_number
        cues = language.cues
        labels = {k: any_word(cues.labels[k]) for k in (*_IN_WORDS, *_OF_ANY_SHAPE, *_IN_DIGITS)}
        labels["ID"] += f"|{any_word(cues.holders)}[ -]?{any_word(cues.number_words)}"
        asked = "|".join(f"(?P<{kind}>{label})" for kind, label in labels.items())
        self._asked = re.compile(rf"\b(?:{asked})\b(?![ ]of[ ](?:the|this|that|your))", _FLAGS)
        self._request = re.compile(rf"\?|\b{any_word(cues.requests)}\b", _FLAGS)
        leading = f"{cues.fillers} {cues.replies} {cues.linking} {cues.introductions} this_is"
        self._lead_in = re.compile(rf"(?:{any_word(leading)}[ ,.]{{1,4}}+(?=\w)){{0,6}}", _FLAGS)
        self._replies = word_set(f"{cues.fillers} {cues.replies}")
        self._not_values = word_set(f"{leading} {FUNCTION_WORDS}")

    @cached_property
    def _number(self) -> re.Pattern[str]:
        """Slow to compile, and most files never ask for a number."""
        part = rf"(?:{self._spoken_number}|(?=[a-z/-]{{0,4}}\d)[\w/-]{{1,40}}+)"
        return re.compile(rf"{part} (?:[ ]{part}){{0,6}}", _FLAGS)

    def find(self, text: str) -> Iterator[Span]:
        if not self._request.search(text):
            return
        for label in self._asked.finditer(text):
            rest = _REST_OF_SENTENCE.match(text, label.end())
            if rest is None or not (rest[2] == "?" or self._is_request(text, label, rest)):
                continue
            starts = [rest.end()]
            if line := _REST_OF_LINE.match(text, rest.end()):  # the speaker may have gone on
                starts.append(line.end())
            starts += _next_under_the_same_key(text, label.start())
            for start in starts:
                yield from self._answer(text, start, str(label.lastgroup))

    def _is_request(self, text: str, label: re.Match[str], rest: re.Match[str]) -> bool:
        opening = re.split(r"[.?!\n]", text[max(0, label.start() - 40) : label.start()])[-1]
        return len(rest[1]) <= 30 and bool(self._request.search(f"{opening} {rest[1]}"))

    def _answer(self, text: str, start: int, kind: str) -> Iterator[Span]:
        turn = _after(_TURN, text, start)
        start = end = _after(self._lead_in, text, turn)
        if kind in _IN_DIGITS and _after(self._number, text, turn) > start:
            start = end = turn  # its "oh" is a zero
        alone = _WORD_ALONE.match(text, turn)
        if kind == "NAME" and alone and plain(alone[0]) not in self._replies:
            start, end = alone.span()  # even "Do" or "Still"
        elif kind in _IN_WORDS:
            end = self._end_of_words(text, start)
        elif kind in _OF_ANY_SHAPE:
            if (token := _TOKEN.match(text, start)) and plain(token[1]) not in self._not_values:
                end = token.end(1)
        elif number := self._number.match(text, start):
            is_whole = _ENDS.match(text, number.end())
            if is_whole or count_digits(number[0]) > 2 or number[0].count(" ") > 1:
                end = number.end()
        if end > start:
            yield Span(start, end, kind, 0.8, "rule:answer")

    def _end_of_words(self, text: str, start: int) -> int:
        """Words that may be a name, and no sentence: "Long" but not "Long story"."""
        lexicon = self._language.lexicon
        position = end = start
        is_proper = False
        for _ in range(_MOST_WORDS):
            word = _WORD.match(text, position)
            if word is None or plain(word[1]) in self._not_values:
                break
            proper = lexicon.is_proper(word[1]) and len(word[1]) > 1
            if not (proper or word[1].istitle() or lexicon.is_listed(word[1])):
                break
            position, end, is_proper = word.end(), word.end(1), is_proper or proper
        return end if is_proper or _ENDS.match(text, end) else start
