"""Complete what the detectors began: whole names, whole addresses, and later mentions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pii.lexicon import WORD, load_lexicon
from pii.phrases import Phrases, phrase_key
from pii.rules.addresses import FEATURE, POSTCODE, UNIT, US_STATE_CODE
from pii.rules.base import CAPITAL, CONTENT, LETTER
from pii.rules.names import PARTICLE, TITLE
from pii.spans import Span, coverage, unite

_FLAGS = re.VERBOSE | re.IGNORECASE
_LOOK_BACK = 40
_MOST_STEPS = 6

_NAME_PART = rf"(?P<word>{CONTENT}{LETTER}{{2,30}}+(?:'(?!s\b){LETTER}{{2,30}}+)?)"
_INITIALS = rf"(?:{CAPITAL}\.[ -]?|(?![AI]\b){CAPITAL}[ ]){{1,3}}"
_AFTER_NAME = re.compile(
    rf""",?[ ](?:jr|sr|(?-i:II|III|IV))\b
       | (?:[-_]|[ ](?P<link>(?:{PARTICLE}[ -]){{1,2}}|{_INITIALS}|[a-z]\.[ ])?) {_NAME_PART} \b
       | [ ]{CAPITAL}(?:\.(?!\w)|(?<![AI])(?![\w'/&-]))""",
    _FLAGS,
)
_BEFORE_NAME = re.compile(
    rf"""(?<![\w'.]) (?: (?-i:(?!miss|ms|MS)){TITLE}\.?[ ] | {_INITIALS} | {PARTICLE}[ -]
                       | {_NAME_PART}[ _-] ) \Z""",
    _FLAGS,
)
_AFTER_PLACE = re.compile(
    rf"""[ ](?:(?:international|national|state|regional)[ ])?{FEATURE}\b
       | ,?[ ]{US_STATE_CODE}\b(?<!\ IN|\ OR|\ ME|\ OK|\ HI) | ,[ ]{US_STATE_CODE}\b
       | [ ]d\.?c\b | [ -](?:(?:upon|am|au|en|sur|de|del|do|da)[ -])?{_NAME_PART}\b""",
    _FLAGS,
)
_BEFORE_PLACE = re.compile(
    rf"""(?<![\w']) (?: (?:(?:north|south|east|west)(?:ern)?|saint|st\.?|fort|ft\.|port|mount|lake)[ ]
                      | (?-i:New|Upper|Lower)[ ] | {_NAME_PART}[ -] ) \Z""",
    _FLAGS,
)


def complete(text: str, spans: Sequence[Span]) -> list[Span]:
    """The spans, with names, places and addresses widened and their other mentions added."""
    others = [span for span in spans if span.type not in ("NAME", "LOCATION")]
    taken = coverage(len(text), (span for span in others if span.type != "ORGANIZATION"))
    named = [
        _widen(text, span, taken)
        for kind in ("NAME", "LOCATION")
        for span in unite(span for span in spans if span.type == kind)
    ]
    found = others + named
    found += _mentions(text, found)
    return found + list(_addresses(text, found))


def _widen(text: str, span: Span, taken: bytearray) -> Span:
    before, after = (
        (_BEFORE_NAME, _AFTER_NAME) if span.type == "NAME" else (_BEFORE_PLACE, _AFTER_PLACE)
    )
    start, end = span.start, span.end
    if taken[start]:
        return span
    for _ in range(_MOST_STEPS):
        part = after.match(text, end)
        if not part or taken[part.end() - 1] or not _belongs(part, text[start:end], span.type):
            break
        end = part.end()
    for _ in range(_MOST_STEPS):
        part = before.search(text, max(0, start - _LOOK_BACK), start)
        if not part or taken[part.start()] or not _belongs(part, text[start:end], span.type):
            break
        start = part.start()
    return replace(span, start=start, end=end)


def _belongs(part: re.Match[str], name: str, kind: str) -> bool:
    word = part["word"]
    if word is None:
        return True
    lexicon = load_lexicon()
    if word.islower():
        return name.islower() and (lexicon.is_name(word) or lexicon.usage(word).zipf < 2)
    if kind == "LOCATION":
        return lexicon.usage(word).zipf < 3 and lexicon.is_proper(word)
    follows = part.re is _AFTER_NAME
    return lexicon.is_name(word) or (
        follows and word.istitle() and (lexicon.is_listed_name(word) or lexicon.is_proper(word))
    )


_REPEATABLE = ("NAME", "LOCATION", "ORGANIZATION", "USERNAME", "PASSWORD", "PIN", "ID", "PLATE")


def _mentions(text: str, spans: Sequence[Span]) -> list[Span]:
    """Other places in the record where a value, or one word of a person's name, appears."""
    lexicon = load_lexicon()
    origins: dict[str, Span] = {}
    for span in spans:
        if span.type in _REPEATABLE and span.end - span.start <= 80:
            value = text[span.start : span.end]
            for part in [value, *(WORD.findall(value) if span.type == "NAME" else ())]:
                if len(part) > 2 and not re.fullmatch(f"{TITLE}|{PARTICLE}", part, _FLAGS):
                    origins.setdefault(phrase_key(part), span)
    covered = coverage(len(text), (span for span in spans if span.type != "ORGANIZATION"))
    mentions = []
    for start, end, key in Phrases(origins).find(text):
        written, origin = text[start:end], origins[key]
        # "Will" is a mention of Will Turner and "will" is not, unless he was written that way.
        if not lexicon.could_be_entity(written) and lexicon.usage(written).zipf >= 5:
            if not (origin.type == "NAME" and lexicon.is_listed_name(written)):
                continue
        is_plain_word = written.islower() and written.isalpha() and not lexicon.is_proper(written)
        if is_plain_word and (
            written not in text[origin.start : origin.end] or lexicon.usage(written).zipf >= 5.5
        ):
            continue
        if not all(covered[start:end]):
            mentions.append(Span(start, end, origin.type, origin.score, "mention"))
    return mentions


_ADDRESS_CUE = re.compile(
    r"""\b (?: (?<!mail[ ])(?<!ip[ ])(?<!mac[ ]) address [*"]{0,2} (?:[ ]?[:=>]|[ ]is:?|[ ]to:?)
             | (?:lives?|living|lived|resides?|residing|located|situated)[ ](?:at|on)
             | (?:ship|bill|deliver|mail)(?:ped|ed)?(?:[ ]it)?[ ]to:? | moved[ ]to ) [\s*"]{1,6}+""",
    _FLAGS,
)
_PIECE = re.compile(
    rf"""(?P<gap> \.?[ ]?,?[ ]{{0,2}}\r?\n[ \t>,]{{0,12}} | \)?[ ]\(? (?<![^()][ ]) | \.?[ ]?,[ ]{{0,2}}
                | (?:(?<=\b\w\w)\.|(?<=\bave|\bstr)\.|(?<=\bblvd)\.)?[ ]{{1,2}} | )
         (?: (?P<sure> {UNIT} | {POSTCODE}(?![-/.:]\d) | {US_STATE_CODE}\b(?![ ][a-z]) )
           | (?P<number> \d{{1,4}}[a-z]?(?:[-/]\d{{1,4}})?\b(?![.:)]\d|%) )
           | (?P<particle> {PARTICLE}\b )
           | (?P<word> {CONTENT}{LETTER}[\w'-]{{0,40}}+ (?![*]{{0,2}}:) ) )""",
    _FLAGS,
)
_PART_ENDS = re.compile(r"""[ ]?(?:[,.;?!)"<\r\n]|\Z)""")
_BEFORE_ADDRESS = re.compile(rf"(?<![\w$.:/-]) (?:{UNIT}|\d{{1,6}}[a-z]?) ,?[ ] \Z", _FLAGS)
_NUMBER_NEXT = re.compile(
    rf"""(?!,?[ ](?:19|20)\d\d\b) (?: ,?[ ]{POSTCODE} | [ ]\d{{1,3}}[a-z]?(?=,|\r?\n) ) (?![-/.:,]?\d)""",
    _FLAGS,
)
_NUMBER_BEFORE = re.compile(r"(?<![\w$€£.,:/-]) (?!(?:19|20)\d\d\b) \d{3,6} [ ] \Z", _FLAGS)
_MOST_PIECES = 24


def _addresses(text: str, spans: Sequence[Span]) -> Iterator[Span]:
    places = coverage(
        len(text), (s for s in spans if s.type in ("LOCATION", "ADDRESS", "POSTCODE"))
    )
    barred = coverage(
        len(text),
        (s for s in spans if s.type in ("DATE", "TIME", "EMAIL", "URL", "IP") and s.score > 0.6),
    )
    for span in spans:
        start = span.start
        look_back = max(0, start - _LOOK_BACK)
        if span.type == "LOCATION":
            number = _NUMBER_BEFORE.search(text, look_back, start)
            if not number and not _NUMBER_NEXT.match(text, span.end):
                continue
        elif span.type == "ADDRESS":
            number = _BEFORE_ADDRESS.search(text, look_back, start)
        else:
            continue
        if number and not barred[number.start()]:
            start = number.start()
        end = _end_of_address(text, span.end, places, barred)
        if (start, end) != (span.start, span.end):
            yield Span(start, end, "ADDRESS", span.score, "rule:address")
    for cue in _ADDRESS_CUE.finditer(text):
        end = _end_of_address(text, cue.end(), places, barred)
        value = text[cue.end() : end]
        if re.search(r"\d", value) and re.search(rf"{LETTER}{{3}}", value):
            yield Span(cue.end(), end, "ADDRESS", 0.7, "rule:address")


def _end_of_address(text: str, start: int, places: bytearray, barred: bytearray) -> int:
    """Walk over capitalised words and numbers, and stop after the last that is surely a part.

    That is a flat, a postcode, a known place, or the end of a line or clause with a proper noun.
    """
    lexicon = load_lexicon()
    position = end = start
    has_proper_noun = False
    for _ in range(_MOST_PIECES):
        piece = _PIECE.match(text, position)
        if piece is None or barred[piece.end() - 1]:
            break
        if "," in piece["gap"] or "\n" in piece["gap"]:
            if end < position and "\n" in piece["gap"]:
                break
            has_proper_noun = False
        word, position = piece["word"], piece.end()
        is_place = places[position - 1]
        if word and word.islower() and not is_place and not lexicon.is_proper(word):
            break
        has_proper_noun |= bool(is_place or (word and lexicon.could_be_entity(word)))
        if piece["number"] and position - start <= 5:
            has_proper_noun = True  # a house number after its street
        if piece["sure"] or is_place or (has_proper_noun and _PART_ENDS.match(text, position)):
            end = position
    return end
