"""Names that a title, a greeting, a sign-off, a mail's header or a form's field announces."""

import re
from collections.abc import Iterator

from pii.languages.language import Language
from pii.spans import Span
from pii.text.patterns import CAPITAL, CAPITALISED, CONTENT, LETTER, PARTICLE, any_word, word_set

_FLAGS = re.VERBOSE | re.IGNORECASE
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
# The model learnt that "X's disease" names an illness, but here it may be X's own.
_PATIENT = re.compile(
    rf"(?<![\w'-]) {CAPITALISED} (?='s[ ](?:disease|syndrome)[ ](?:has|had|is|was|remains)\b)",
    _FLAGS,
)
_WORDS = rf"(?:{LETTER}[\w'.-]{{0,30}}+(?:[ ]{LETTER}[\w'.-]{{0,30}}+){{0,3}})"
# Whatever the phrase, a short line with a comma closes a letter: "Have a nice day,".
_CLOSED = re.compile(
    rf"""\n\r?\n {CAPITAL} (?-i:[a-z']{{0,20}}+ (?:[ ][a-z']{{1,20}}+){{0,6}}) ,[ ]?(?:\r?\n){{1,2}}
         (?P<name> {CAPITALISED} (?:[ ]{CAPITALISED}){{0,2}} ) (?=[ ]*(?:["\r\n]|\Z))""",
    _FLAGS,
)
_DISPLAY_NAME = re.compile(
    rf"""(?:\A|[;,]) [ "']{{0,3}} (?P<name>{_WORDS}(?:,[ ]{_WORDS})?) ["']?[ ]*(?=[;,<(\[\r]|\Z)""",
    _FLAGS,
)


class Names:
    def __init__(self, language: Language) -> None:
        self._language = language
        cues = language.cues
        title, sign_off = any_word(cues.titles), any_word(cues.sign_offs)
        self._word_names = word_set(language.own_cues.word_names)
        roles = set(cues.roles.split())
        surely_names = any_word(" ".join(w for w in cues.labels["NAME"].split() if w not in roles))
        field = r"""[*"]{0,2} [ ]?[:=>] [ *"]{0,4}"""
        # After a sure cue any capitalised word is a name; after the others it must be able to be.
        self._cue = re.compile(
            rf"""(?<![\w']) (?:
                  (?P<sure> (?P<title> (?<!\d[ ]) (?!(?-i:miss|ms[ ]|MS[ ]|sir|rev|prof)) {title}
                                       (?:\.[ ]?|[ ]) )
                          | {any_word(cues.introductions)} [ ] | {surely_names} {field} )
                | (?:{any_word(cues.greetings)}|{title}\.?) ,?[ ]
                | {sign_off} , \s{{1,4}}
                | {any_word(cues.roles)} {field} )""",
            _FLAGS,
        )
        self._greeted = re.compile(
            rf"\b {any_word(cues.greetings)} ,?[ ] (?P<name> {CAPITALISED} ) (?=[,.!:\r\n]|\Z)",
            _FLAGS,
        )
        self._signed = re.compile(
            rf"""(?: \b {sign_off} (?: [,.!]?[ ]*\r?\n\s{{0,8}} | ,[ ] | [ ](?={CAPITAL}) ) [-~]?
                   | (?:^|[.!?][ ]) (?:--?|—|~) (?:[ ]*\n|[ ])? (?={_WORDS}["\s]{{0,8}}\Z) )
                 (?P<name> {_WORDS} ) (?=[ ]*(?:[!"|(,\r\n]|\Z))""",
            _FLAGS | re.MULTILINE,
        )
        self._initialled = re.compile(
            rf"""\b {sign_off} (?:,[ ]|,?[ ]*\r?\n\s{{0,8}}) (?P<name>(?:{CAPITAL}\.?){{2,3}})
                 (?=[ ]*(?:["\r\n]|\Z))""",
            _FLAGS,
        )
        # A given name where no other word would stand: it signs, or says who is spoken to.
        self._given = re.compile(
            rf"""\b {sign_off} (?:,|[ ][-—]) \s{{1,8}} (?P<signing>{CAPITALISED})
                 (?![ ](?!and\b)(?-i:[a-z])|\w)
               | (?: (?<=\n) [ ]{{0,8}} | \b{sign_off}[.!][ ] ) (?P<last>{CAPITALISED})
                 (?=[.!"\s]{{0,8}}\Z|\s{{1,8}}sent[ ]from)
               | (?:^|(?<=[.!?:][ ])) (?P<addressed>{CAPITALISED}) (?=,[ ])""",
            _FLAGS | re.MULTILINE,
        )
        self._mail_header = re.compile(
            rf"^[> *]{{0,8}} {any_word(cues.mail_headers)} \**[ ]?:\** (?P<people>.{{1,2000}})",
            _FLAGS | re.MULTILINE,
        )

    def find(self, text: str) -> Iterator[Span]:
        lexicon = self._language.lexicon
        for name in _INITIALS_AND_SURNAME.finditer(text):
            if name["surname"].istitle() and lexicon.is_name(name["surname"]):
                yield Span(*name.span(), "NAME", 0.7, "rule:name")
        for name in _PATIENT.finditer(text):
            if lexicon.is_name(name[0]):  # a known eponym is dropped later, like any such guess
                yield Span(*name.span(), "NAME", 0.55, "gazetteer")
        for cue in self._cue.finditer(text):
            end = self._end_of_name(text, cue.end(), sure=bool(cue["sure"]))
            if end > cue.end():
                start = cue.start() if cue["title"] else cue.end()
                yield Span(start, end, "NAME", 0.9, "rule:name")
        for name in self._initialled.finditer(text):
            if not lexicon.is_familiar(name["name"]) or len(name["name"]) == 2:
                yield Span(*name.span("name"), "NAME", 0.7, "rule:name")
        for name in self._given.finditer(text):
            place = str(name.lastgroup)
            written = name[place]
            is_short = len(written) == 2 and lexicon.usage(written).zipf < 5  # no list has "Li"
            is_signed = place == "signing" and (is_short or lexicon.is_given_name(written))
            if is_signed or written.lower() in self._word_names:
                yield Span(*name.span(place), "NAME", 0.7, "gazetteer")
        cues = (self._signed, self._greeted, _CLOSED)
        alone = [match.span("name") for cue in cues for match in cue.finditer(text)]
        for header in self._mail_header.finditer(text):
            shift = header.start("people")
            people = _DISPLAY_NAME.finditer(header["people"])
            alone += [(shift + name.start("name"), shift + name.end("name")) for name in people]
        for start, end in alone:
            if self._is_person(written := text[start:end].rstrip(".")):
                yield Span(start, start + len(written), "NAME", 0.9, "rule:name")

    def _is_person(self, written: str) -> bool:
        """Of words that stand where a name would: "Will" is one, and "Customer Care" is not."""
        lexicon = self._language.lexicon
        words = [word for word in re.findall(r"[^\W\d]{2,}", written) if not _is_particle(word)]
        if all(lexicon.is_listed_name(word) or lexicon.is_name(word) for word in words):
            return any(word.istitle() or lexicon.usage(word).zipf < 6.6 for word in words)
        return not any(map(str.islower, words)) and (
            any(map(lexicon.is_name, words)) or lexicon.is_given_name(words[0])
        )

    def _end_of_name(self, text: str, start: int, *, sure: bool) -> int:
        position = end = start
        for _ in range(_MOST_PARTS):
            part = _NEXT.match(text, position)
            if part is None:
                break
            word, position = part["word"], part.end()
            if word is None:
                end = part.end("initial") if sure else end
                continue
            if not self._is_part(word, text[start:end], sure=sure):
                break
            end = part.end("word")
            sure = sure or word.istitle()
        return end

    def _is_part(self, word: str, so_far: str, *, sure: bool) -> bool:
        lexicon = self._language.lexicon
        if lexicon.is_name(word):
            return True
        if word.islower():
            zipf, capitalised = lexicon.usage(word)
            if not sure:
                return lexicon.is_given_name(word) and zipf < 5 and capitalised >= 0.25
            if so_far and (zipf >= 5.7 or not so_far.islower()):
                return lexicon.is_proper(word)
        elif word.istitle() and lexicon.is_given_name(word):
            return True
        capital = word.istitle() and not (so_far and self._language.capitalises_nouns)
        return sure and (capital or lexicon.is_proper(word) or lexicon.is_listed_name(word))


def _is_particle(word: str) -> bool:
    return word.islower() and bool(re.fullmatch(PARTICLE, word))
