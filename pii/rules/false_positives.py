"""Products, diseases, roles, amounts and code, which look like identifiers but identify nobody."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

from pii.languages.language import Language
from pii.rules.harmless_clinical_terms import find_shorthand
from pii.rules.health_records import SEGMENT, find_coded_fields
from pii.rules.quantities import FRACTION, MEASURED, find_quantities
from pii.spans import Span, coverage
from pii.text.patterns import CAPITALISED, PARTICLE, any_of, any_word, count_digits, word_set
from pii.text.phrases import plain
from pii.words.lexicon import NameLexicon
from pii.words.product_names import (
    ACRONYMS,
    EPONYMS,
    GERMS,
    MEDICINES,
    NAMESAKES,
    PRODUCTS,
    PROGRAMS,
    RELATIVES,
    ROLES,
    ROLES_OR_SURNAMES,
)

_FLAGS = re.VERBOSE | re.IGNORECASE
_PRODUCTS = frozenset(f"{PRODUCTS} {MEDICINES} {GERMS} {RELATIVES}".split())
_NAMESAKES = frozenset(NAMESAKES.split())
_ACRONYMS = frozenset(ACRONYMS.split())
_ON_FORMS = word_set("state province region postal zip code latitude longitude yyyy")
_WORD = re.compile(r"(?<![\w@]) [^\W\d]\w{1,60}+ (?!@)", _FLAGS)
_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NEAR = 40
_PRODUCT_BEFORE = re.compile(
    rf"""\b (?: {any_of("my our your the a an new old mein meine mi mon ma using")}
              | {any_of("install pair sync connect upgrade use")}
                (?:s|ed|d|ing)? (?:[ ]it)? (?:[ ](?:with|to|on|in))? ) [ ]
         (?<!connect[ ]with[ ]) (?<!connected[ ]with[ ]) \Z""",
    _FLAGS,
)
_KINDS_OF_PRODUCT = any_of(
    """app device speaker skill account laptop monitor printer camera phone tv car model server
    build job pipeline cluster script code plugin browser dot prime update router install"""
)
# What people are hardly ever said to do, or to fail to do.
_FAULTS = rf"""(?: {any_of("will_not won't does_not doesn't is_not isn't keeps stopped")} [ ]
    {any_of("pair sync boot load crash freez disconnect reboot buffer turn_on turn_off")} (?:ing)?
    | crashes | lags | freezes | reboots )"""
_PRODUCT_AFTER = re.compile(
    rf"[ ] (?: v\d{{1,3}} | \d\d?\.\d\d? (?![.-]?\d{{3}}) | {_KINDS_OF_PRODUCT}s? | {_FAULTS} ) \b",
    _FLAGS,
)
_NEXT_WORD = re.compile(r"[ ]([A-Z][A-Za-z]{1,30}+)\b")
_TERMS = any_word(" ".join(EPONYMS))
# "Did Murphy sign the form?" is about a person.
_MEDICAL = re.compile(
    "|".join(
        rf"""\b (?P<g{index}> {any_word(names.replace("-", "_"))} ) (?:'?s|')? [ ]
             (?:(?:coma|stool|risk|depression|sleepiness|fall)[ ])? {any_word(terms)} \b
             (?![ ](?:the|it|this|that|a|off|up)\b)"""
        for index, (terms, names) in enumerate(EPONYMS.items())
    ),
    _FLAGS,
)
# Without an "'s", as in "Takayasu arteritis", any word is the illness's name and no patient's.
_ANY_ILLNESS = re.compile(
    rf"""(?<![\w'-]) (?:{PARTICLE}[ ])? (?P<name>{CAPITALISED}) [ ] {
        any_of(
            '''disease syndrome disorder palsy lymphoma sarcoma arteritis thyroiditis dystrophy
            ataxia anaemia anemia aphasia encephalopathy diverticulum neuroma virus'''
        )
    } \b (?![ -](?:free|progress|status|history|is|has|was))""",
    _FLAGS,
)
# One is not diagnosed with another patient's disease.
_DIAGNOSIS = re.compile(
    rf"""\b {any_of("diagnosed_with diagnosis_of suffers?_from suffering_from has have known")} [ ]
         (?P<illness> (?:{PARTICLE}[ ])? {CAPITALISED} 's? [ ] (?:disease|syndrome|palsy) )
         (?=[.,;\n]|\Z|[ ](?:and|since|in|of|with)\b)
       | \b {any_of("diagnosed_with diagnosis_of suffers?_from suffering_from")} [ ]
         (?P<eponym> {any_word(" ".join(EPONYMS.values()))} ) \b""",
    _FLAGS,
)
_KNOWN_ALONE = """alzheimer asperger crohn cushing dupuytren hashimoto hodgkin huntington meniere
    parkinson raynaud sjogren sjögren tourette"""
_JOINT_EPONYMS = " ".join(
    name for term in ("disease", "syndrome") for name in EPONYMS[term].split() if "-" in name
)
_AFTER_ILLNESS = any_of("and or is was since for in diagnosis patients? flare[ds]? symptoms")
_AN_ILLNESS_ALONE = re.compile(
    rf"""\b {any_of(_KNOWN_ALONE)} (?: s\b | 's (?=[.,;!?)\n]|\Z|[ ]{_AFTER_ILLNESS}\b) )
       | \b {any_of("has have had")} [ ] {any_word(_JOINT_EPONYMS)} \b""",
    _FLAGS,
)
_VARIABLES = """logger logging log console self this window document process config settings result
    response request res req err error obj item props state args opts options params ctx system sys
    np pd tf"""
_CODE = re.compile(
    rf"""(?<![\w.@/-]) (?:
          0x[\da-f]{{1,8}} | (?:kb|cve-\d{{4}}-|rfc[ ]?|iso[ -]?|ora-)\d{{3,7}}
        | v\d{{1,4}} (?:\.\d{{1,6}}){{1,3}}
        | {any_of(_VARIABLES)}
          (?:\.[a-z_]{{1,30}}){{1,4}} (?<!\.com|\.org|\.net)
        | (?:[a-z_]{{1,30}}\.){{1,4}} [a-z_]{{1,30}} (?=\() | asp\.net | vb\.net | socket\.io
        | swift [ /](?:bic|code)
        | -?(?:aes|sha|rsa) -?(?:128|256|384|512|2048|4096) (?:-[a-z]{{3}})?
        | localhost:\d{{2,5}} (?:/[a-z]{{1,20}}){{0,4}}
        | {any_of(f"{PRODUCTS} office windows")}
          (?: \d\d? | / \d{{1,3}} (?:\.\d{{1,4}}){{1,3}} )
        ) (?![\w@/-]|\.\w)
      | \b {any_of("error errno exception status exit fault")} (?:[ ]code)? :?[ ]\#?
        [a-z_-]{{0,8}}\d{{3,6}} (?![\w-]|[ .]\d)""",
    _FLAGS,
)
_VERSION = re.compile(
    r"(?<![\w.]) (?:0|[1-9]\d{0,2}) \.(?P<minor>0|[1-9]\d?) (?:\.\d{1,6}){1,2} (?!\w|\.\d)", _FLAGS
)
# "My WH-1000XM5" is a product. Its few digits could not number an account.
_MODEL_NUMBER = re.compile(
    rf"""\b {any_of(f"my our the a new {PRODUCTS} {NAMESAKES}")} [ ]
         (?P<code> [a-z]{{1,6}} -? \d[a-z\d-]{{2,10}} ) (?![\w/-]|\.\w)
         (?![ ](?:account|order|booking|invoice|ticket|policy|claim|case|ref|card|plate))""",
    _FLAGS,
)
_OF_SOFTWARE = re.compile(r"version|upgrad|updat|build|releas|firmware|install|\bv\d", _FLAGS)
# The name of an XML vocabulary looks like a link, and is the same in everyone's documents.
_NAMESPACE = re.compile(
    r"""\b (?:xmlns(?::\w{1,30})?|schemaLocation) [ ]?=[ ]? ["'] [^"'<>@?]{1,400}+ ["']""", _FLAGS
)
_PREFIX = re.compile(r"(?:</|\bxmlns:)([\w.-]{1,30}+)[:=]")
_PREFIXED = re.compile(r"(?:(?<=[</\s])|\bxmlns:)([\w.-]{1,30}+)(?::[\w.-]{1,80}+|(?==))")
_UNANNOUNCED = r"(?<!name[ ]is[ ]) (?<!name:[ ])"
_ROLE = re.compile(rf"\b {_UNANNOUNCED} {any_of(ROLES)} s? \b", _FLAGS)
_ROLE_OR_SURNAME = re.compile(rf"\b {_UNANNOUNCED} {any_of(ROLES_OR_SURNAMES)} \b", _FLAGS)
_PEOPLE = word_set(f"{ROLES} {ROLES_OR_SURNAMES} {RELATIVES}")
# Words of grammar that are nobody's name, stray letters, and exclamations.
_NOBODY = re.compile(
    rf"""\b (?: {any_of("the of be to is it and that")} | (?-i:[a-z])
              | (?:lo)+l | lmf?ao+ | a?(?:ha){{2,}}h? | {any_of("yay ugh wt[fh] smh omg hm+ wo+w")}
            ) \b""",
    _FLAGS,
)
_ROLE_OR_LONG_WORD = re.compile(r"[A-Z][a-z]{3,}(?:[eo]r|ee|[ae]nt|ist|ian)|[a-z]{8,}")
_YEAR_OF_A_LAW = re.compile(r"(?<=\bAct )\d{4}\b|(?<=\bRegulations )\d{4}\b|\b\d{4}(?= Act\b)")
_RELATIONSHIP = any_of("BRO CHD DOM EMC FND FTH GRD GRP MTH OTH PAR SEL SIB SIS SPO UNK")
_HL7_STRUCTURE = re.compile(
    rf"{SEGMENT} | (?<=\|) (?: [A-Z](?=[|\r\n]|\Z) | {_RELATIONSHIP}(?=[|^\r\n]|\Z) )", re.VERBOSE
)
_COMMAND = re.compile(
    rf"""\b (?-i:{any_of(PROGRAMS)}) (?:[ ]--?[a-z][a-z-]{{0,20}})* \b
       | \b (?:uid|dsn) (?==)""",
    _FLAGS,
)
_FOLDERS_AND_ENDINGS = re.compile(
    rf"""(?<=[/\\])
         (?-i:{any_of("bin [Cc]aches dev etc lib mnt nas opt pip sbin src srv tmp usr var")}) \b
       | (?<=\w\.) {any_of("cfg conf env ini jsonl? toml tsx xml ya?ml")} \b
       | \b org\.apache (?:\.\w{{1,40}}){{1,8}}""",
    _FLAGS,
)


Find = Callable[[str, Language], Iterable[tuple[int, int]]]
IsGuess = Callable[[Span], bool]
# Only guesses can be dropped. What follows a title or a label, or passes a check, stays.
_OF_NAMES = ("transformer", "gazetteer", "spacy")
_OF_CODES = ("rule:code", "rule:phone", "rule:host", "transformer", "spacy")
_OF_NUMBERS = ("rule:code", "rule:phone", "rule:year")
_IN_NOTES = ("rule:code", "rule:state", "rule:numeric_date", "rule:year", "rule:postcode")


def without_lookalikes(text: str, spans: Sequence[Span], language: Language) -> list[Span]:
    """Drop the guesses that lie wholly in names of products and illnesses, code and the like."""
    kept = _without_runs_into_passwords(text, spans)
    guesses = [span for span in kept if span.type != "ORGANIZATION"]
    harmless: dict[Span, list[bytearray]] = defaultdict(list)
    for is_guess, find in _lookalikes():
        doubted = set(filter(is_guess, guesses))
        if doubted and (places := [Span(start, end, "") for start, end in find(text, language)]):
            covered = coverage(len(text), places)
            for span in doubted:
                harmless[span].append(covered)
    return [span for span in kept if not _lies_in(harmless[span], text, span)]


@cache
def _lookalikes() -> list[tuple[IsGuess, Find]]:
    """Which guesses each finder of harmless text may clear."""
    return [
        (_by(*_OF_NAMES), _find_products_and_illnesses),
        (_is_a_guessed_person_or_place, _find_plain_words),
        (_by(*_OF_CODES), _find_code),
        (_by(*_OF_NUMBERS), find_quantities),
        (_is_a_weakly_labelled_number, _matches(MEASURED)),
        (_by("rule:numeric_date"), _matches(FRACTION)),
        (_by(*_OF_NAMES, "rule:name"), _matches(_ROLE, _NOBODY)),
        (_by("transformer", "spacy"), _find_roles_beside_others),
        (_by("rule:year"), _matches(_YEAR_OF_A_LAW)),
        (_by(*_OF_NAMES), _matches(_HL7_STRUCTURE, _COMMAND, _FOLDERS_AND_ENDINGS)),
        (_by(*_OF_NAMES, "rule:code"), lambda text, language: find_coded_fields(text)),
        (_by(*_OF_NAMES, *_IN_NOTES), find_shorthand),
        (_by("rule:url", *_OF_CODES, "rule:random_string", "rule:year"), _matches(_NAMESPACE)),
        (_by(*_OF_NAMES, *_OF_CODES), _find_xml_names),
    ]


def _by(*sources: str) -> IsGuess:
    return lambda span: span.source in sources


def _is_a_guessed_person_or_place(span: Span) -> bool:
    return span.source in _OF_NAMES and span.type in ("NAME", "LOCATION")


def _is_a_weakly_labelled_number(span: Span) -> bool:
    """As after "order" or "file", with no word such as "number"."""
    return span.source == "rule:labelled_id" and span.score <= 0.7


def _lies_in(harmless: list[bytearray], text: str, span: Span) -> bool:
    """Spaces and marks do not count, since a model may take two harmless words for one name."""
    letters = (i for i in range(span.start, span.end) if text[i].isalnum())
    return bool(harmless) and all(any(each[i] for each in harmless) for i in letters)


def _find_roles_beside_others(text: str, language: Language) -> Iterator[tuple[int, int]]:
    """In "Host emailed Tenant" both are roles, and in "Tenant Guest" the second is a surname.

    In a text that calls anyone by name, each may be a surname.
    """
    ends = {role.end() for role in _ROLE.finditer(text) if role[0].istitle()}
    words = (w for w in _WORD.findall(text) if w.istitle() and w.lower() not in _PEOPLE)
    if ends and not any(map(language.lexicon.is_name, words)):
        others = _ROLE_OR_SURNAME.finditer(text)
        yield from (other.span() for other in others if other.start() - 1 not in ends)


def _without_runs_into_passwords(text: str, spans: Sequence[Span]) -> list[Span]:
    """The model may take "-psunflower", or a command with its password, for one name."""
    passwords = [span for span in spans if span.source == "rule:command"]
    starts = {end: span.start for span in passwords for end in range(span.start, span.end + 1)}

    def runs_in(span: Span) -> bool:
        lead = text[span.start : starts.get(span.end, 0)].rstrip(" '\"")
        return lead == "p" or bool(_COMMAND.fullmatch(lead))

    return [span for span in spans if not (passwords and runs_in(span))]


@cache
def _labels(language: Language) -> frozenset[str]:
    """Words such as "CVV", "um" and "Monsieur", which come before a value and are none."""
    cues = language.cues
    lists = (*cues.labels.values(), cues.holders, cues.fillers, cues.titles, cues.sign_offs)
    labels = word_set(" ".join(lists))
    return _ON_FORMS.union(label for label in labels if not language.lexicon.is_listed(label))


def _find_products_and_illnesses(text: str, language: Language) -> Iterator[tuple[int, int]]:
    lexicon = language.lexicon
    for word in _WORD.finditer(text):
        start, end = word.span()
        key = plain(word[0])
        if key in _PRODUCTS or (key in _NAMESAKES and _is_a_product_here(text, start, end)):
            # "Honda Civic" is one product, but "my Uber Dmitri" and "my brother Twine" name people.
            model = None if key in _PEOPLE else _NEXT_WORD.match(text, end)
            is_model = model and (lexicon.is_only_a_word(model[1]) or plain(model[1]) in _PRODUCTS)
            yield start, model.end() if model and is_model else end
        elif word[0] in _ACRONYMS or _is_identifier(word[0], lexicon):
            yield start, end
    yield from _find_illnesses(text, lexicon)


def _find_plain_words(text: str, language: Language) -> Iterator[tuple[int, int]]:
    lexicon, is_english = language.lexicon, language.code == "en"
    for word in _WORD.finditer(text):
        if plain(word[0]) in _labels(language) or (is_english and _is_plain(word[0], lexicon)):
            yield word.span()


def _is_plain(word: str, lexicon: NameLexicon) -> bool:
    """An English word whose form shows that it is no name: "Adjuster", "stenosis", "Canadian"."""
    if _ROLE_OR_LONG_WORD.fullmatch(word) and lexicon.is_only_a_word(word):
        return word.islower() or lexicon.usage(word).zipf >= 2
    return lexicon.is_nationality(word) or lexicon.is_inflected(word)


def _is_a_product_here(text: str, start: int, end: int) -> bool:
    before = _PRODUCT_BEFORE.search(text, max(0, start - _NEAR), start)
    return bool(before or _PRODUCT_AFTER.match(text, end))


def _find_illnesses(text: str, lexicon: NameLexicon) -> Iterator[tuple[int, int]]:
    lowered = text.lower()
    if re.search(_TERMS, lowered):
        yield from (match.span() for match in _MEDICAL.finditer(text))
    for match in _ANY_ILLNESS.finditer(text):
        if not lexicon.is_given_name(match["name"]):
            yield match.span()
    yield from (match.span(str(match.lastgroup)) for match in _DIAGNOSIS.finditer(text))
    yield from (match.span() for match in _AN_ILLNESS_ALONE.finditer(text))


def _is_identifier(word: str, lexicon: NameLexicon) -> bool:
    """Ordinary words run together, as in "getUser". "johnSmith" and "McKay" are not."""
    parts = _PART.findall(word) if word.isascii() else []
    return len(parts) > 1 and all(
        lexicon.is_familiar(part)
        and not lexicon.is_proper(part)
        and not lexicon.is_given_name(part)
        for part in parts
    )


def _matches(*patterns: re.Pattern[str]) -> Find:
    return lambda text, language: (match.span() for p in patterns for match in p.finditer(text))


def _find_xml_names(text: str, language: Language) -> Iterator[tuple[int, int]]:
    """Such as "xbrli:context", where a declaration or a closing tag shows the prefix to be one."""
    if prefixes := set(_PREFIX.findall(text)):
        yield from (name.span() for name in _PREFIXED.finditer(text) if name[1] in prefixes)


def _find_code(text: str, language: Language) -> Iterator[tuple[int, int]]:
    yield from (match.span() for match in _CODE.finditer(text))
    for match in _VERSION.finditer(text):
        near = max(0, match.start() - _NEAR)
        if len(match["minor"]) == 1 or _OF_SOFTWARE.search(text, near, match.start()):
            yield match.span()
    for match in _MODEL_NUMBER.finditer(text):
        if count_digits(match["code"]) <= 5 and not match["code"][-5:].isdecimal():
            yield match.span("code")
