"""Values that only the words before them give away: "PIN 4471", `"user_name": "tamsin"`."""

from collections.abc import Callable

from pii.lexicon import load_lexicon
from pii.rules.base import CONTENT, Rule, any_of, count_digits

_NUMBER = any_of("number num no nr nbr id code identifier ref reference")
_MARKS = r"""[\s*"'`:=\#>|(\[.,_-]"""
_LINKING = any_of(
    "is was are be being reads of as to it it's now still set changed reset ends ending in with "
    "the my your his her new"
)
_LINK = rf"""(?:[ ]\(\w{{2,8}}\))? {_MARKS}{{0,8}}+
    (?:(?:{_LINKING}|{_NUMBER})\b {_MARKS}{{1,8}}+){{0,4}}"""
# "password: x" and "password is x" say more than "password x" does.
_OWNER = r"(?:[ ](?:for|on|to|of)(?:[ ][\w.@'-]{1,40}){1,4}?)?"
_ASSIGNED = rf"""[*"'`]{{0,3}} (?: [ ]?[:=>][=>]? | {_OWNER} [ ](?:is|was)(?:[ ]now|[ ]still)?\b:?
    | (?:[ ]is|[ ]was)?(?:[ ](?:set|reset|changed))?[ ]to\b ) [ \t*]{{0,6}}+"""

_CODE = r"""(?-i:[A-Z]{1,4}[ ])? (?=[\w/.-]{0,24}\d) \w{1,64}+ (?:[-/.]\w{1,64}+){0,8}+
    (?:[ ](?:\d{2,10}|(?-i:[A-Z]{1,4}\d{1,8}))\b(?:-\w{1,10}){0,4}){0,6} (?!%|,\d\d\d\b)"""
_PLATE = (
    r"""(?=[a-z -]{0,8}\d) (?: (?-i:[A-Z\d]{1,8}(?:[ -][A-Z\d]{1,5}){0,3})\b (?<!\ I)
    | [a-z\d]{2,8} (?:[ -]"""
    + CONTENT
    + r"""[a-z\d]{2,4}\b)? )"""
)
_TOKEN = r"""[^\s"'`<]{2,500} [^\s"'`<.,;:)*]"""
_QUOTED = r"""(?<=["'`]) [^"'`\n]{1,500} (?=["'`])"""
_QUOTE = r"""["'`]?"""

_HOLDERS = """
    account acct a/c customer cust client member membership subscriber student pupil employee emp
    staff patient user policy claim case file application order invoice booking reservation
    confirmation tracking ticket transaction loan contract licence license permit certificate
    serial device badge card routing reference ref registration enrolment enrollment matriculation
    medical_record health_plan beneficiary insurance medicare medicaid record chart docket vehicle
    loyalty frequent_flyer id identifier identification"""
_SELF_NAMING = "mrn npi vin imei iban bban bic swift aba bsb ifsc sort_code uuid pnr vat ein"
_NATIONAL = """
    ssn social_security national_insurance nino nhs passport national_id identity_card id_card
    tax_id tax_file tin itin driver'?s?_licen[cs]e driving_licen[cs]e aadhaar"""
_PASSWORD = "password passwd passphrase passcode pass_word pwd pw"
_USERNAME = "user_name user_id login logon screen_name gamer_tag nick_name handle skype discord"
_SECRET = "api_key access_key secret_key client_secret secret token bearer cookie session_id"
_PIN = """
    pin cvv2? cvc2? otp passcode security_code verification_code access_code door_code gate_code
    alarm_code one_time_code 2fa_code sms_code"""


def _is_unusual(value: str) -> bool:
    """Not a word that could simply continue the sentence, as in "my password is wrong"."""
    parts = value.rstrip("!?").replace("'", "-").replace("/", "-").split("-")
    return not all(load_lexicon().is_familiar(part) for part in parts if len(part) > 1)


def _is_not_a_state(value: str) -> bool:
    """After "my password is", even a familiar word is the password unless it describes one."""
    return _is_unusual(value) or load_lexicon().is_only_a_noun(value.rstrip("!?"))


def _digits(least: int) -> Callable[[str], bool]:
    return lambda value: count_digits(value) >= least


def _after(
    labels: str,
    link: str,
    value: str,
    kind: str,
    check: Callable[[str], bool] | None = None,
    *,
    needs: str = "",
    score: float = 0.95,
) -> Rule:
    pattern = rf"(?<![a-z]) {any_of(labels)} (?![a-z]) {link} (?P<value> {value} )"
    return Rule(f"labelled_{kind.lower()}", kind, pattern, score, check, needs)


def _free_form(labels: str, kind: str, needs: str) -> tuple[Rule, ...]:
    """Rules for a value of any shape: the plainer the value, the firmer the link must be."""
    field = r"""[*"'`]{0,3} [ ]?[:=] [ \t*]{0,6}+"""
    return (
        _after(labels, rf"(?:{_ASSIGNED}|[ ]) {_QUOTE}", _QUOTED, kind, needs=needs),
        _after(labels, field + _QUOTE, CONTENT + _TOKEN, kind, needs=needs),
        _after(labels, _ASSIGNED + _QUOTE, _TOKEN, kind, _is_not_a_state, needs=needs),
        _after(labels, r"[*:,(]{0,4} \s{1,4} [*-]{0,2}", _TOKEN, kind, _is_unusual, needs=needs),
    )


RULES = (
    *_free_form(_PASSWORD, "PASSWORD", "pass|pw"),
    *_free_form(_USERNAME, "USERNAME", "user|log[io]n|name|tag|handle|skype|discord"),
    *_free_form(_SECRET, "SECRET", "key|secret|token|bearer|cookie|session"),
    _after("pass", _ASSIGNED + _QUOTE, _TOKEN, "PASSWORD", _is_unusual, needs="pass"),
    _after("user", _ASSIGNED + _QUOTE, _TOKEN, "USERNAME", _is_unusual, needs="user", score=0.6),
    _after(_PIN, _OWNER + _LINK, r"\d(?:[ -]?\d){2,9}\b", "PIN", needs=r"\d"),
    _after(_NATIONAL, _LINK, _CODE, "NATIONAL_ID", _digits(4), needs=r"\d", score=0.97),
    _after("card visa mastercard amex", _LINK, _CODE, "CARD", _digits(4), needs=r"\d", score=0.96),
    _after(
        "phone telephone tel mobile cell fax whatsapp ext extension",
        _LINK,
        r"\d{3,15} (?:[ ./-]\d{2,10}){0,6} \b",
        "PHONE",
        needs=r"\d",
    ),
    _after(
        "plates? number_plate (?:car|vehicle)_reg(?:istration)? reg rego",
        _LINK,
        _PLATE,
        "PLATE",
        lambda value: len(value) >= 5 and count_digits(value) > 0,
        needs="plate|reg",
        score=0.96,
    ),
    _after(
        "lat latitude lon lng longitude",
        r"""[\s*"':=>]{0,6}+ (?:(?:is|of)[ ])?""",
        r"[-+]?\d{1,3}\.\d{2,16}",
        "COORDINATES",
        needs=r"\d\.\d",
    ),
    _after(
        "zip zip_code post_code postal_code",
        _LINK,
        r"\d{3,6}(?:[ -]\d{2,4})?\b | [a-z]{1,2}\d[a-z\d]?(?:[ ]?\d[a-z\d]{2})?\b",
        "POSTCODE",
        needs="zip|post",
        score=0.96,
    ),
    Rule(
        "labelled_id",
        "ID",
        rf"\b (?:nos?|nr)\.[ ]? (?P<value> {_CODE} (?:(?:,|[ ]and)[ ]\d[\w/]{{1,20}}){{0,20}} )",
        score=0.6,
        check=_digits(3),
        needs=r"n[or]s?\.",
    ),
    _after(_SELF_NAMING, _LINK, _CODE, "ID", _digits(2), needs=r"\d"),
    _after("bic swift swift_bic", _LINK, r"(?-i:[A-Z]{6}[A-Z\d]{2,6})\b", "ID", needs="bic|swift"),
    Rule(
        "labelled_id",
        "ID",
        rf"(?<![a-z]) {any_of(_HOLDERS)} [ _-]?(?:{_NUMBER}\b|\#) {_LINK} (?P<value> {_CODE} )",
        score=0.95,
        check=_digits(2),
        needs=r"\d",
    ),
    Rule(
        "labelled_id",
        "ID",
        rf"(?<![a-z]) {any_of(_HOLDERS)} (?![a-z]) {_LINK} (?P<value> {_CODE} )",
        score=0.7,
        check=_digits(4),
        needs=r"\d{3}",
    ),
    _after(
        "booking confirmation reservation reference locator pnr",
        _LINK,
        r"(?-i:[A-Z\d]{5,10})\b",
        "ID",
        _is_unusual,
        needs="booking|confirm|reserv|reference|locator|pnr",
    ),
)
