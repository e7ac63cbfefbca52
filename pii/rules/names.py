"""Names that a title, a greeting or a form's field announces."""

import re
from collections.abc import Iterator

from pii.lexicon import load_lexicon
from pii.rules.base import CAPITAL, CAPITALISED, CONTENT, LETTER, any_of
from pii.spans import Span

TITLE = any_of("mr mrs ms mx miss dr prof professor sir dame rev sgt capt mme mlle herr frau")
PARTICLE = any_of("van von der den de del della di da du dos la le al el bin ibn ben ter mac")
_ROLE = any_of(
    """name surname first_name last_name full_name patient customer client applicant employee tenant
    holder signed signature attn attention contact author cc from to"""
)
# After a sure cue any capitalised word is a name; after the others it must be able to be one.
_CUE = re.compile(
    rf"""(?<![\w']) (?:
          (?P<sure> (?P<title> (?<!\d[ ]) (?!(?-i:miss|ms[ ]|MS[ ]|sir|rev|prof)) {TITLE}
                               (?:\.[ ]?|[ ]) )
                  | (?:my|his|her|first|last|full|maiden)[ ](?:sur)?name(?:[ ]is|[ ]was|'s)[ ] )
        | (?:dear|hi|hello|hey|thanks|named|{TITLE}\.?) ,?[ ]
        | (?:regards|sincerely|faithfully|cheers|thanks|wishes) , \s{{1,4}}
        | {_ROLE} [*"]{{0,2}} [ ]?[:=>] [ *"]{{0,4}} )""",
    re.VERBOSE | re.IGNORECASE,
)
_NEXT = re.compile(
    rf"""(?: (?P<initial> (?:dr|prof)\b\.? | {CAPITAL}(?:\.|\b(?<!I)(?!')) ) -?
           | (?:{PARTICLE}[ -]){{0,2}}
             (?P<word> {CONTENT}{LETTER}{{1,30}}+ (?:(?:-|'(?!s\b)){LETTER}{{1,30}}+){{0,3}} ) \b
         ) [ ]?""",
    re.VERBOSE | re.IGNORECASE,
)
_MOST_PARTS = 6


_INITIALS_AND_SURNAME = re.compile(
    rf"(?<![\w.'-]) (?:{CAPITAL}\.[ -]?){{1,3}} (?P<surname>{CAPITALISED})", re.VERBOSE
)


def find_announced_names(text: str) -> Iterator[Span]:
    for name in _INITIALS_AND_SURNAME.finditer(text):
        if name["surname"].istitle() and load_lexicon().is_name(name["surname"]):
            yield Span(*name.span(), "NAME", 0.7, "rule:name")
    for cue in _CUE.finditer(text):
        end = _end_of_name(text, cue.end(), sure=bool(cue["sure"]))
        if end > cue.end():
            yield Span(cue.start() if cue["title"] else cue.end(), end, "NAME", 0.9, "rule:name")


def _end_of_name(text: str, start: int, *, sure: bool) -> int:
    lexicon = load_lexicon()
    position = end = start
    for _ in range(_MOST_PARTS):
        part = _NEXT.match(text, position)
        if part is None:
            break
        word, position = part["word"], part.end()
        if word is None:
            end = part.end("initial") if sure else end
        elif (
            lexicon.is_name(word)
            or (word.istitle() and lexicon.is_given_name(word))
            or (
                sure and (word.istitle() or lexicon.is_proper(word) or lexicon.is_listed_name(word))
            )
        ):
            end = part.end("word")
            sure = sure or word.istitle()
        else:
            break
    return end
