"""Numbers, spellings and e-mail addresses as speech-to-text writes them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from pii.languages.language import Cues
from pii.rules.base import Rule, apply_rules
from pii.rules.emails_urls_phones import PLAIN_ENDING, PROVIDER
from pii.rules.id_and_key_formats import is_card
from pii.rules.street_addresses import NAMED_STREET
from pii.spans import Span
from pii.text.patterns import CONTENT, any_of, any_word
from pii.text.phrases import plain

_FLAGS = re.VERBOSE | re.IGNORECASE
_RADIO_ALPHABET = any_of(
    """alpha alfa bravo charlie delta echo foxtrot golf hotel india juliett? kilo lima mike november
    oscar papa quebec romeo sierra tango uniform victor whiske?y x-?ray yankee zulu"""
)
_FEWEST_DIGITS = 7  # of a number that no label announces
_FEWEST_SIGNS = 5  # of a code that mixes letters and numbers
_LOOK_BACK = 80
_SOURCE = "rule:spoken_number"
_GAP = r"[ ,.—-]{1,5}+"
_NOTE = r"[(\[] (?:inaudible|unintelligible|crosstalk|pause|silence|laugh|cough|noise)\w{0,3} [)\]]"
_NEW_TURN = r"[ ,.-]{0,4}+ (?:\r?\n){1,2} [^\W\d]\w{0,20} (?:[ ]\w{1,20})? [ ]?:[ ]"


def _compact(words: str) -> str:
    return re.sub(r"[ _-]", "", plain(words))


class Speech:
    """`labelled` are the rules for digits after a label, which apply to spoken digits too."""

    def __init__(self, cues: Cues, labelled: list[Rule]) -> None:
        self._labelled = labelled
        self._digits = {_compact(words): digits for words, digits in cues.numbers.items()}
        self._repeats = {_compact(word): times for word, times in cues.repeats.items()}
        repeat, word = any_word(" ".join(cues.repeats)), any_word(" ".join(cues.numbers))
        filler = rf"(?:{any_word(cues.fillers)}\b | {_NOTE})"
        pause = rf"(?:{_GAP} (?:{filler} {_GAP}){{0,3}})"
        # The listener says "okay" between two groups of digits.
        assent = any_word(f"{cues.fillers} {cues.replies}")
        interruption = rf"{_NEW_TURN} (?:{assent}\b [ ,.-]{{0,4}}+){{1,3}} {_NEW_TURN}"
        self._interruption = re.compile(interruption, _FLAGS)
        between = rf"(?:{pause} | [ ]{any_word(cues.dot)}[ ] | {interruption})"
        number = rf"(?:{repeat}[ ])? (?:{word}|\d{{1,4}}) (?![\w']|[.,:/]\d)"
        self.number = rf"{number} (?:{pause} {number}){{0,40}}"
        self._part = re.compile(rf"\b (?:({repeat})[ ])? ({word}|\d+) \b", _FLAGS)
        self._run = re.compile(
            rf"(?<![\w'$€£]) (?<!\d[.,:/]) (?<!last[ ]) {number} (?:{between} {number}){{1,40}}",
            _FLAGS,
        )
        letter = rf"""(?: (?:(?:capital|{repeat})[ ])? [a-z] (?![\w'/])
                          (?:,?[ ]{any_word(cues.spelling)}[ ][a-z]{{3,12}}\b)?
                        | {_RADIO_ALPHABET}\b )"""
        self._letter = re.compile(rf"\b {letter}", _FLAGS)
        self._spelling = re.compile(
            rf"(?<![\w'./-]) {letter} (?:(?!\.\w) {pause} {letter}){{2,40}}", _FLAGS
        )
        self._about_names = re.compile(rf"spel|{any_word(cues.labels['NAME'])}", _FLAGS)
        self._number_alone = re.compile(rf"\b {number}", _FLAGS)
        sign = rf"(?:{number}|{letter})"
        self._code = re.compile(
            rf"(?<![\w'$€£./-]) {sign} (?:(?!\.\w) {pause} {sign}){{{_FEWEST_SIGNS - 1},40}}",
            _FLAGS,
        )
        street = Rule(
            "street",
            "ADDRESS",
            rf"""\b (?!one[ -]way) (?:{word}[ -]){{1,6}} (?![\w-]{{0,8}}lane[ ]) {NAMED_STREET}
                 (?:,?[ ](?:apartment|flat|suite|unit) (?:[ -]{word}\b){{1,4}} (?:[ ][a-h]\b)?)?""",
            score=0.7,
            needs=r" (?:st|road|rd|av|b\w*d|lane|terrace|cres|drive|court|close|place|way|square)",
        )
        self._rules = [_email_rule(cues, word), street]

    def find(self, text: str) -> Iterator[Span]:
        yield from self._numbers(text)
        yield from self._spellings(text)
        yield from self._codes(text)
        yield from apply_rules(self._rules, text)

    def _codes(self, text: str) -> Iterator[Span]:
        """Letters and numbers in turn, as in "x k seven two q"."""
        for run in self._code.finditer(text):
            letters = self._letter.findall(self._number_alone.sub(" ", run[0]))
            has_numbers = any(len(said) > 1 for said in self._number_alone.findall(run[0]))
            is_said = re.search(r"[^\W\d]{3}", run[0])
            if has_numbers and is_said and {said.lower() for said in letters} - {"a", "i"}:
                yield Span(*run.span(), "ID", 0.6, "rule:spelling")

    def _numbers(self, text: str) -> Iterator[Span]:
        for run in self._run.finditer(text):
            for span in self._identifiers(text, run):
                start = span.start
                for turn in self._interruption.finditer(text, run.start(), span.end):
                    yield replace(span, start=start, end=turn.start())
                    start = turn.end()
                yield replace(span, start=start)

    def _identifiers(self, text: str, run: re.Match[str]) -> Iterator[Span]:
        groups = self._read(self._interruption.sub(" ", run[0]))
        digits = "".join(groups)
        # Digits in groups, with no word among them, are for the other rules.
        is_said = any(map(str.isalpha, run[0])) or not re.search(r"\d\d|\d[.-]\d", run[0])
        if not is_said or len(digits) < 3:
            return
        is_amount = any(group.startswith("00") for group in groups)  # "two hundred"
        before = text[max(0, run.start() - _LOOK_BACK) : run.start()]
        for span in apply_rules(self._labelled, before + digits):
            if span.end > len(before) and not (is_amount and span.score <= 0.7):
                start = run.start() - max(0, len(before) - span.start)
                yield replace(span, start=start, end=run.end())
        if len(digits) >= _FEWEST_DIGITS:
            yield Span(*run.span(), "CARD" if is_card(digits) else "PHONE", 0.7, _SOURCE)
        elif len(digits) > 3 and len(groups) > 2 and not is_amount:
            in_words = not re.search(r"\d", run[0])
            if in_words and groups != sorted(groups, key=lambda g: (len(g), g)):  # not counting
                yield Span(*run.span(), "ID", 0.6, _SOURCE)

    def _read(self, run: str) -> list[str]:
        return [
            self._digits.get(_compact(said), said) * self._repeats.get(_compact(repeat), 1)
            for repeat, said in self._part.findall(run)
        ]

    def _spellings(self, text: str) -> Iterator[Span]:
        for run in self._spelling.finditer(text):
            said = self._letter.findall(run[0])
            letters = [ord(letter[0].lower()) for letter in said]
            if {right - left for left, right in pairwise(letters)} in ({0}, {1}):
                continue  # "a, b, c" and "x x x"
            look_back = max(0, run.start() - _LOOK_BACK)
            if (
                len(said) > 3
                or all(len(letter) > 1 for letter in said)
                or self._about_names.search(text, look_back, run.start())
            ):
                yield Span(*run.span(), "NAME", 0.6, "rule:spelling")


def _email_rule(cues: Cues, number: str) -> Rule:
    """As in "dana underscore firth eighty two at example dot com"."""
    at, dot = any_word(cues.at), any_word(cues.dot)
    mark = rf"[ ]{any_word(f'{cues.dot} {cues.other_symbols}')}[ ]"
    word = r"[\w.+-]{1,40}+"
    before = any_word(" ".join([cues.linking, cues.labels["EMAIL"], "address"]))
    stop = rf"(?!{before}\b) {CONTENT}"
    return Rule(
        "spelled_email",
        "EMAIL",
        rf"""(?<![\w.+'-]) {stop} {word}
             (?: {mark} {word} | [ ] (?:{number}|\d{{1,4}}|[a-z]) \b | (?<=\b\w)[ ] {stop} {word}
             ){{0,20}} ,? (?:[ ]{any_word(cues.fillers)},?)? [ ]{at}[ ]
             (?: {CONTENT} {word} (?:[ ]mail|{mark} {word}){{0,3}} [ ]{dot}[ ] [a-z]{{2,24}}
               | {PROVIDER} \. {PLAIN_ENDING} ) \b""",
        needs=rf" {at} (?:.{{1,80}} {dot} |{PROVIDER})",
    )
