"""Values that only the words before them give away: "PIN 4471", `"user_name": "tamsin"`."""

from collections.abc import Callable, Iterator
from functools import partial

from pii.languages.language import Cues, Language
from pii.rules.base import Rule
from pii.text.patterns import CONTENT, any_word, count_digits

_SYMBOL = r"""[\s*"'`:=\#>|(\[.,_-]"""
_OWNER = r"""(?: [ ](?:for|on|to|of|i|we)(?:[ ][\w.@'-]{1,40}){1,4}?
                | ,[ ](?:which|that)[ ][^,.\n]{1,60}+, )?"""
_CODE = r"""(?-i:[A-Z]{1,4}[ ])? (?=[\w/.-]{0,24}\d) \w{1,64}+ (?:[-/.]\w{1,64}+){0,8}+
    (?:[ ](?:\d{2,10}|(?-i:[A-Z]{1,4}\d{1,8}))\b(?:-\w{1,10}){0,4}){0,6} (?!%|,\d\d\d\b)"""
_PLATE = rf"""(?=[a-z -]{{0,8}}\d)
    (?: (?-i:[A-Z\d]{{1,8}}(?:[ -][A-Z\d]{{1,5}}){{0,3}})\b (?<!\ I)
      | [a-z\d]{{2,8}} (?:[ -]{CONTENT}[a-z\d]{{2,4}}\b)? )"""
_POSTCODE = r"\d{3,6}(?:[ -]\d{2,4})?\b | [a-z]{1,2}\d[a-z\d]?(?:[ ]?\d[a-z\d]{2})?\b"
_TOKEN = r"""(?!\w{2,6}n't\b) (?:[^\s"'`<]|\b'\b){2,500} [^\s"'`<.,;:)*]"""
_QUOTED = r"""(?<=["'`]) [^"'`\n]{1,500} (?=["'`])"""
_QUOTE = r"""["'`]?"""


def _is_unusual(language: Language, value: str) -> bool:
    """Not a word that could simply continue the sentence, as in "my password is wrong"."""
    parts = value.rstrip("!?").replace("'", "-").replace("/", "-").split("-")
    return not all(language.lexicon.is_familiar(part) for part in parts if len(part) > 1)


def _is_not_a_state(language: Language, value: str) -> bool:
    """After "my password is", even a familiar word is the password unless it describes one."""
    return _is_unusual(language, value) or language.lexicon.is_only_a_noun(value.rstrip("!?"))


def _digits(least: int) -> Callable[[str], bool]:
    return lambda value: count_digits(value) >= least


def _after(
    labels: str,
    link: str,
    value: str,
    kind: str,
    check: Callable[[str], bool] | None = None,
    *,
    score: float = 0.95,
) -> Rule:
    label = any_word(labels)
    pattern = rf"(?<![a-zà-ÿ]) {label} (?![a-zà-ÿ]) {link} (?P<value> {value} )"
    return Rule(f"labelled_{kind.lower()}", kind, pattern, score, check, needs=label)


def _link(cues: Cues) -> str:
    words = any_word(f"{cues.linking} {cues.number_words} {cues.fillers}")
    return rf"(?:[ ]\(\w{{2,8}}\))? {_SYMBOL}{{0,8}}+ (?:{words}(?!\w) {_SYMBOL}{{1,8}}+){{0,5}}"


def free_form_rules(language: Language) -> Iterator[Rule]:
    """Rules for a value of any shape: the plainer the value, the firmer the link must be."""
    cues = language.cues
    unusual, not_a_state = partial(_is_unusual, language), partial(_is_not_a_state, language)
    # "password: x" and "password is x" say more than "password x" does.
    assigned = rf"""[*"'`]{{0,3}}
        (?: [ ]?[:=>][=>]? | {_OWNER} [ ]{any_word(cues.assigning)}\b:?
          | (?:[ ]is|[ ]was)?(?:[ ](?:set|reset|changed))?[ ]to\b ) [ \t*]{{0,6}}+"""
    field = r"""[*"'`]{0,3} [ ]?[:=] [ \t*]{0,6}+"""
    for kind in ("PASSWORD", "USERNAME", "SECRET"):
        labels = cues.labels[kind]
        yield _after(labels, rf"(?:{assigned}|[ ]) {_QUOTE}", _QUOTED, kind)
        yield _after(labels, field + _QUOTE, CONTENT + _TOKEN, kind)
        yield _after(labels, assigned + _QUOTE, _TOKEN, kind, not_a_state)
        yield _after(labels, r"[*:,(]{0,4} \s{1,4}+ (?!--\w) [*-]{0,2}", _TOKEN, kind, unusual)
    yield _after("pass", assigned + _QUOTE, _TOKEN, "PASSWORD", unusual)
    yield _after("user", assigned + _QUOTE, _TOKEN, "USERNAME", unusual, score=0.6)
    link, bookings = _link(cues), "booking confirmation reservation reference locator pnr"
    yield _after("bic swift swift_bic", link, r"(?-i:[A-Z]{6}[A-Z\d]{2,6})\b", "ID")
    yield _after(bookings, link, r"(?-i:[A-Z\d]{5,10})\b", "ID", unusual)


def number_rules(language: Language) -> Iterator[Rule]:
    """Rules for values with digits in them."""
    cues = language.cues
    labels, link, holder = cues.labels, _link(cues), any_word(cues.holders)
    yield _after(labels["PIN"], _OWNER + link, r"\d(?:[ -]?\d){2,9}\b", "PIN")
    yield _after(labels["NATIONAL_ID"], link, _CODE, "NATIONAL_ID", _digits(4), score=0.97)
    yield _after(labels["DATE"], link, r"\d{1,8} (?:[ /.-]\d{1,4}){0,2} \b", "DATE", _digits(4))
    yield _after(labels["CARD"], _OWNER + link, _CODE, "CARD", _digits(4), score=0.96)
    last_four = r"(?!19|20)\d{4}\b(?![.,]\d) (?:(?:,|[ ]and|[ ]or)[ ]\d{4}\b){0,5}"
    verbs = "ends ending typed entered keyed punched"
    yield _after(verbs, r"(?:[ ](?:in|with))?[ ]", last_four, "ID", score=0.6)
    yield _after(labels["PHONE"], link, r"\d{3,15} (?:[ ./-]\d{2,10}){0,6} \b", "PHONE")
    yield _after(labels["PLATE"], link, _PLATE, "PLATE", _is_plate, score=0.96)
    yield _after(labels["POSTCODE"], link, _POSTCODE, "POSTCODE", score=0.96)
    yield _after(labels["ID"], link, _CODE, "ID", _digits(2))
    yield _after(cues.holders, link, _CODE, "ID", _digits(4), score=0.7)
    yield _after(
        "lat latitude lon lng longitude",
        r"""[\s*"':=>]{0,6}+ (?:(?:is|of)[ ])?""",
        r"[-+]?\d{1,3}\.\d{2,16}",
        "COORDINATES",
    )
    yield Rule(
        "labelled_id",
        "ID",
        rf"\b (?:nos?|nr)\.[ ]? (?P<value> {_CODE} (?:(?:,|[ ]and)[ ]\d[\w/]{{1,20}}){{0,20}} )",
        score=0.6,
        check=_digits(3),
        needs=r"n[or]s?\.",
    )
    yield Rule(
        "labelled_id",
        "ID",
        rf"""(?<![a-z]) {holder} [ _-]?(?:{any_word(cues.number_words)}(?!\w)|\#) {link}
             (?P<value> {_CODE} )""",
        score=0.95,
        check=_digits(2),
        needs=holder,
    )


def _is_plate(value: str) -> bool:
    return len(value) >= 5 and count_digits(value) > 0
