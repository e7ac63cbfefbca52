"""Complete what the detectors began: whole names, whole addresses, and later mentions."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from pii.languages.language import Language
from pii.rules.address_extent import find_whole_addresses
from pii.rules.street_addresses import FEATURE, US_STATE_CODE
from pii.spans import Span, coverage, unite
from pii.text.folding import OTHER_SCRIPT
from pii.text.patterns import CAPITAL, CONTENT, LETTER, PARTICLE, any_word
from pii.text.phrases import Phrases, phrase_key
from pii.words.lexicon import WORD, NameLexicon

_FLAGS = re.VERBOSE | re.IGNORECASE
_LOOK_BACK = 40
_MOST_STEPS = 6
_DOUBTFUL = 0.3  # an ordinary word that scored less is not masked elsewhere on that account
_REPEATABLE = ("NAME", "LOCATION", "ORGANIZATION", "USERNAME", "PASSWORD", "PIN", "ID", "PLATE")

_NAME_PART = rf"(?P<word>{CONTENT}{LETTER}{{2,30}}+(?:'(?!s\b){LETTER}{{2,30}}+)?)"
_INITIALS = rf"(?:{CAPITAL}\.[ -]?|(?![AI]\b){CAPITAL}[ ]){{1,3}}"
_AFTER_NAME = re.compile(
    rf""",?[ ](?:jr|sr|(?-i:II|III|IV))\b
       | (?:[-_]|[ ](?P<link>(?:{PARTICLE}[ -]){{1,2}}|{_INITIALS}|[a-z]\.[ ])?) {_NAME_PART} \b
       | [ ]{CAPITAL}(?:\.(?!\w)|(?<![AI])(?![\w'/&-]))""",
    _FLAGS,
)
_AFTER_PLACE = re.compile(
    rf"""[ ](?:(?:international|national|state|regional)[ ])?{FEATURE}\b
       | ,?[ ]{US_STATE_CODE}\b(?<!\ IN|\ OR|\ ME|\ OK|\ HI) | ,[ ]{US_STATE_CODE}\b
       | [ ]d\.?c\b | [ -](?:(?:upon|am|au|en|sur|de|del|do|da)[ -])?{_NAME_PART}\b""",
    _FLAGS,
)
_BEFORE_PLACE = re.compile(
    rf"""(?<![\w']) (?: (?:north|south|east|west)(?:ern)?[ ]
                      | (?:saint|st\.?|fort|ft\.|port|mount|lake)[ ]
                      | (?={CAPITAL}) (?:{FEATURE}|republic|kingdom|state) [ ]of[ ]
                      | (?-i:New|Upper|Lower)[ ] | {_NAME_PART}[ -] ) \Z""",
    _FLAGS,
)


@cache
def _before_name(language: Language) -> re.Pattern[str]:
    """Outside English, a "de" or a "von" before a name is mostly just a preposition."""
    title = any_word(language.cues.titles)
    particle = PARTICLE if language.code == "en" else f"(?={CAPITAL}){PARTICLE}"
    return re.compile(
        rf"""(?<![\w'.]) (?: (?-i:(?!miss|ms|MS)){title}\.?[ ] | {_INITIALS}
                           | {particle}[ -] | {_NAME_PART}[ _-] ) \Z""",
        _FLAGS,
    )


@cache
def _not_a_name(titles: str) -> re.Pattern[str]:
    return re.compile(f"{any_word(titles)}|{PARTICLE}", _FLAGS)


def complete(
    text: str, spans: Sequence[Span], language: Language, known: Sequence[tuple[str, str]] = ()
) -> list[Span]:
    """The spans, with names, places and addresses widened and their other mentions added.

    `known` has the types and values that the record holds outside this text.
    """
    others = [span for span in spans if span.type not in ("NAME", "LOCATION")]
    taken = coverage(len(text), (span for span in others if span.type != "ORGANIZATION"))
    named = [
        _widen(text, span, taken, language)
        for kind in ("NAME", "LOCATION")
        for span in unite(span for span in spans if span.type == kind)
    ]
    found = others + named
    found += _mentions(text, found, language, known)
    return found + list(find_whole_addresses(text, found, language.lexicon))


def _widen(text: str, span: Span, taken: bytearray, language: Language) -> Span:
    before, after = _BEFORE_PLACE, _AFTER_PLACE
    if span.type == "NAME":
        before, after = _before_name(language), _AFTER_NAME
    belongs = partial(_belongs, kind=span.type, language=language)
    start, end = span.start, span.end
    if taken[start]:
        return span
    for _ in range(_MOST_STEPS):
        part = after.match(text, end)
        if not part or taken[part.end() - 1] or not belongs(part, text[start:end]):
            break
        end = part.end()
    for _ in range(_MOST_STEPS):
        part = before.search(text, max(0, start - _LOOK_BACK), start)
        if not part or taken[part.start()] or not belongs(part, text[start:end]):
            break
        start = part.start()
    return replace(span, start=start, end=end)


def _belongs(part: re.Match[str], name: str, kind: str, language: Language) -> bool:
    word, lexicon = part["word"], language.lexicon
    if word is None:
        return True
    if bool(re.match(OTHER_SCRIPT, word)) != bool(re.match(OTHER_SCRIPT, name)):
        return False
    if word.islower():
        if lexicon.is_only_a_word(word):
            return False
        return name.islower() and (lexicon.is_name(word) or lexicon.usage(word).zipf < 2)
    if kind == "LOCATION":
        return lexicon.usage(word).zipf < 3 and lexicon.is_proper(word)
    if language.capitalises_nouns:  # so a rare word with a capital is mostly a compound noun
        return lexicon.is_listed_name(word) and lexicon.is_name(word)
    follows = part.re is _AFTER_NAME
    if follows and word.istitle() and _is_particle(part["link"]):
        return True  # "Sanne de Wit"
    return lexicon.is_name(word) or (
        follows and word.istitle() and (lexicon.is_listed_name(word) or lexicon.is_proper(word))
    )


def _is_particle(link: str | None) -> bool:
    return bool(link and re.match(rf"{PARTICLE}[ -]", link))


class _Origin(NamedTuple):
    type: str
    value: str
    score: float


def _mentions(
    text: str, spans: Sequence[Span], language: Language, known: Sequence[tuple[str, str]]
) -> list[Span]:
    """Other places in the record where a value, or one word of a person's name, appears."""
    found = [_Origin(span.type, text[span.start : span.end], span.score) for span in spans]
    origins: dict[str, _Origin] = {}
    for origin in [*(_Origin(kind, value, 1.0) for kind, value in known), *found]:
        if origin.type in _REPEATABLE and len(value := origin.value) <= 80:
            for part in [value, *(WORD.findall(value) if origin.type == "NAME" else ())]:
                if len(part) > 2 and not _not_a_name(language.cues.titles).fullmatch(part):
                    origins.setdefault(phrase_key(part), origin)
    covered = {
        kind: coverage(len(text), (span for span in spans if span.type == kind))
        for kind in {origin.type for origin in origins.values()}
    }
    return [
        Span(start, end, origin.type, origin.score, "mention")
        for start, end, key in Phrases(origins).find(text)
        if not all(covered[(origin := origins[key]).type][start:end])
        and _is_mention(text[start:end], origin, language.lexicon)
    ]


def _is_mention(written: str, origin: _Origin, lexicon: NameLexicon) -> bool:
    """A later "Will" is Will Turner, and a later "will" is not."""
    if origin.score < 0.5 and " " in written and all(map(lexicon.is_only_a_word, written.split())):
        return False  # "Sodium Hydroxide"
    is_jargon = written.islower() and lexicon.is_only_a_word(written)
    if not written.isalpha() or (lexicon.is_proper(written) and not is_jargon):
        return True
    if origin.score < _DOUBTFUL:
        return False
    zipf = lexicon.usage(written).zipf
    if written.islower():
        return written in origin.value and zipf < 5.5
    return zipf < 5 or (origin.type == "NAME" and lexicon.is_listed_name(written))
