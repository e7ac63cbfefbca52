"""Where an address begins and ends, given a part of it that another detector found."""

import re
from collections.abc import Iterator, Sequence

from pii.rules.street_addresses import POSTCODE, UNIT, US_STATE_CODE
from pii.spans import Span, coverage
from pii.text.patterns import CONTENT, LETTER, PARTICLE
from pii.words.lexicon import NameLexicon

_FLAGS = re.VERBOSE | re.IGNORECASE
_LOOK_BACK = 40
_ADDRESS_CUE = re.compile(
    r"""\b (?: (?<!mail[ ])(?<!ip[ ])(?<!mac[ ]) address [*"]{0,2} (?:[ ]?[:=>]|[ ]is:?|[ ]to:?)
             | (?:lives?|living|lived|resides?|residing|located|situated)[ ](?:at|on)
             | (?:ship|bill|deliver|mail)(?:ped|ed)?(?:[ ]it)?[ ]to:? | moved[ ]to )
         [\s*"]{1,6}+""",
    _FLAGS,
)
_PIECE = re.compile(
    rf"""(?P<gap> \.?[ ]?,?[ ]{{0,2}}\r?\n[ \t>,]{{0,12}} | [ ]\( | \)[ ]
                | \.?[ ]?,[ ]{{0,2}}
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
    rf"""(?!,?[ ](?:19|20)\d\d\b)
         (?: ,?[ ]{POSTCODE} | [ ]\d{{1,3}}[a-z]?(?=,|\r?\n|\.?[ ]st(?:reet)?\b) )
         (?![-/.:,]?\d)""",
    _FLAGS,
)
_NUMBER_BEFORE = re.compile(r"(?<![\w$€£.,:/-]) (?!(?:19|20)\d\d\b) \d{3,6} [ ] \Z", _FLAGS)
_MOST_PIECES = 24


def find_whole_addresses(text: str, spans: Sequence[Span], lexicon: NameLexicon) -> Iterator[Span]:
    """Extend each street, each place beside a number, and what follows "address:"."""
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
        end = _end_of_address(text, span.end, places, barred, lexicon)
        if (start, end) != (span.start, span.end):
            yield Span(start, end, "ADDRESS", span.score, "rule:address")
    for cue in _ADDRESS_CUE.finditer(text):
        end = _end_of_address(text, cue.end(), places, barred, lexicon)
        value = text[cue.end() : end]
        if re.search(r"\d", value) and re.search(rf"{LETTER}{{3}}", value):
            yield Span(cue.end(), end, "ADDRESS", 0.7, "rule:address")


def _end_of_address(
    text: str, start: int, places: bytearray, barred: bytearray, lexicon: NameLexicon
) -> int:
    """Walk over capitalised words and numbers, and stop after the last that is surely a part.

    That is a flat, a postcode, a known place, or the end of a line or clause with a proper noun.
    """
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
