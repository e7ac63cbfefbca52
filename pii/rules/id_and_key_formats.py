"""Numbers and codes that their form gives away: cards, accounts, network addresses, keys."""

import ipaddress
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from stdnum import bic, get_cc_module, iban, luhn

from pii.languages.language import english
from pii.rules.base import Rule
from pii.spans import Span
from pii.text.patterns import any_of, count_digits

# python-stdnum's country and module for each personal number that we name as such. One that is
# not listed, or has a wrong check digit, is still masked as an ID.
_NATIONAL_SCHEMES = """
    au.tfn be.nn br.cpf ca.sin ch.ssn cl.rut cn.ric cz.rc de.idnr es.dni es.nie fi.hetu fr.nir
    gb.nhs ie.pps in_.aadhaar in_.pan it.codicefiscale kr.rrn mx.curp nl.bsn no.fodselsnummer
    pl.pesel ro.cnp se.personnummer tr.tckimlik us.itin za.idnr"""
_MEASURE = re.compile(
    rf"""\d+(?:[.,]\d+)? -? {
        any_of(
            "st nd rd th s k m bn [kmgt]i?b [kmg]hz [kmg]bps [kmc]?m [km]?g m?l lbs? oz mph kph "
            "mah kwh? px p ms fps rpm bit hours? days? weeks? months? years? usd eur gbp"
        )
    } | \d+x\d+ | \d+\.\d+ | v?\d{{1,2}}(?:\.\d{{1,3}}){{1,2}} | \d{{1,3}}-\d{{1,3}}
      | \d{{1,3}}(?:\.\d{{3}})+ | [1-9]\d?0000* | (?:usd|eur|gbp|cad|aud|chf|jpy)\d+(?:\.\d\d)?""",
    re.VERBOSE | re.IGNORECASE,
)


def is_card(value: str) -> bool:
    digits = re.sub(r"\D", "", value)
    return 12 <= len(digits) <= 19 and luhn.is_valid(digits)


def _is_national_id(value: str) -> bool:
    if count_digits(value) < 4 or sum(map(str.isalnum, value)) < 8:
        return False
    return any(scheme.is_valid(value) for scheme in _national_schemes())


@cache
def _national_schemes() -> list[Any]:
    modules = (get_cc_module(*scheme.split(".")) for scheme in _NATIONAL_SCHEMES.split())
    return [module for module in modules if module]


def _is_ip_address(value: str) -> bool:
    try:
        ipaddress.ip_address(value)
    except ValueError:
        return False
    return count_digits(value) > 0


def _is_code(value: str) -> bool:
    """Too specific to be a count, a measure, a version or a product's name."""
    digits = count_digits(value)
    if digits < 3 or _MEASURE.fullmatch(value):
        return False
    return digits >= 5 or sum(character.isalnum() for character in value) >= 7


def _looks_random(value: str) -> bool:
    """Changes between digits, capitals and small letters far more often than words do."""
    runs = re.findall(r"\d+|[A-Z]?[a-z]+|[A-Z]", value)
    if count_digits(value) >= 2:
        return len(runs) >= len(value) / 3
    return len(runs) >= len(value) / 2.4 and len(re.findall(r"[a-z][A-Z]", value)) >= 4


def _is_gibberish(value: str) -> bool:
    """Words make up less than half of it. The shorter a piece, the commoner it must be to count."""
    pieces, usage = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", value), english().lexicon.usage
    words = (p for p in pieces if len(p) > 1 and usage(p.lower()).zipf > max(0, 6.5 - len(p)))
    return sum(map(len, words)) < len(value) / 2


# Three changes between digits, capitals and small letters, in 14 characters or in padded Base64.
_SHORT_KEY = r"""(?<![\w.~-]) (?=[\w.~-]{14}|\w{10,13}=(?![\w"']))
    (?>[\w.~-]*? (?-i:[a-z](?=[A-Z\d]) | [A-Z](?=\d|[A-Z][a-z]) | \d(?=[A-Za-z]))){3} [\w.~-]*\w"""
_CALLED_A_KEY = r"""(?: \b(?=sk_) | (?:(?<![a-z])key|(?-i:Key)|auth(?:orization)?|creds)
    (?:[ ]is|[ ]was|["']?[ ]?[:=](?!:)) [ ]?["']? ) (?![a-z_.]{1,200}\()
    (?P<value> [^\s"'`]{11,200} [^\s"'`.,;:)] )"""
_DEGREES = r"""\d{1,3}(?:\.\d{1,12})? [ ]?[°o] (?:[ ]?\d\d?(?:\.\d{1,8})?[ ]?['′])?
    (?:[ ]?\d\d?(?:\.\d{1,8})?[ ]?(?:"|''|′′))? [ ]?(?-i:[NSEW])\b"""
# These include detect-secrets' prefixes. That library itself is made for source code, and misses
# passwords in prose and commands: benchmarks/pii/secrets_peer.py compares the two.
_KEY_PREFIX = r"""(?-i: [spr]k[-_](?:live|test|proj|ant)[-_] | sk- | gh[pousr]_ | github_pat_
    | gl(?:pat|dt|ft|ffct|rt|soat|cbt|imt|ptt|agent|oas)- | GR1348941 | xox[abeprs]- | sq0csp-
    | SG\. | A[BKS]IA | ACCA | A3T | AIza | ya29\. | hf_ | npm_ | pypi- | eyJ )"""

RULES = (
    Rule(
        "card",
        "CARD",
        r"(?<![\w+.]) (?: \d{12,19} | \d{4}([ .-])\d{4,6}(?:\1\d{3,5}){1,2} ) (?!\w)",
        score=1.0,
        check=is_card,
        needs=r"\d{4}",
    ),
    Rule(
        "card",
        "CARD",
        r"(?<![\w*]) (?:\d{4}[ -]?)? (?:[x*•]{4}[ -]?){1,3} \d{4} \b",
        needs=r"[x*•]{4}",
    ),
    Rule(
        "card",  # mistyped, and so with a wrong check digit
        "CARD",
        r"(?<![\w+.-]) (?<!\d[ ]) [3-6]\d{3} ([ -]?) \d{4} \1 \d{4} \1 \d{4} (?![\w-])",
        score=0.62,
        needs=r"\d{4}",
    ),
    Rule(
        "iban_shape",
        "IBAN",
        r"\b (?-i: [A-Z]{2}\d\d (?:[ ][A-Z\d]{4}){2,7} (?:[ ]\d{1,3})? ) \b",
        score=0.7,
        check=lambda value: count_digits(value) >= 8,
        needs=r"[a-z]\d\d ",
    ),
    Rule(
        "bic",
        "ID",
        r"\b (?-i: [A-Z]{6} [A-Z\d]{2} (?:[A-Z\d]{3})? ) \b",
        score=0.7,
        check=lambda value: bic.is_valid(value) and (not value.isalpha() or "XXX" in value),
        needs=r"\d|xxx",
    ),
    Rule("ssn", "NATIONAL_ID", r"(?<![\w-]) \d{3}([- ])\d\d\1\d{4} (?![\w-])", needs=r"\d{4}"),
    Rule(
        "national_insurance",
        "NATIONAL_ID",
        r"\b (?!at|in|on|to|is|of) [a-z]{2} [ ]?\d\d [ ]?\d\d [ ]?\d\d [ ]?[a-d] \b",
        needs=r"\d\d",
    ),
    Rule(
        "national_id",
        "NATIONAL_ID",
        r"\b (?![a-z]++\s) (?: \d{3,4}(?:[ ]\d{3,4}){2} | [a-z\d][a-z\d./+-]{6,20}[a-z\d] ) \b",
        score=0.65,
        check=_is_national_id,
        needs=r"\d{3}",
    ),
    Rule(
        "ip",
        "IP",
        r"""(?a: (?<![\w.]) (?:(?:25[0-5]|2[0-4]\d|[01]?\d?\d)\.){3} \d{1,3} (?:[:/]\d{1,5})?
                 (?!\w|\.\d) )""",
        score=1.0,
        needs=r"\d\.\d",
    ),
    Rule(
        "ip",
        "IP",
        r"""(?<!\w) (?:[\da-f]{1,4}:|::) (?:[\da-f]{0,4}:){0,6}
            (?:(?:\d{1,3}\.){3}\d{1,3}|[\da-f]{0,4})""",
        score=1.0,
        check=_is_ip_address,
        needs=r":\w*:",
    ),
    Rule(
        "mac",
        "MAC",
        r"\b (?: [\da-f]{2}(?:[:-][\da-f]{2}){5,7} | [\da-f]{4}(?:\.[\da-f]{4}){2} ) \b",
        score=1.0,
        needs=r"[:.-][\da-f]{2}",
    ),
    Rule(
        "coordinates",
        "COORDINATES",
        rf"""(?<![\w.$]) (?: [-+]?\d\d?\.\d{{3,16}} °?(?:[ ]?[ns])? (?:[,;/][ ]?|[ ])
                             [-+]?\d{{1,3}}\.\d{{3,16}} °?(?:[ ]?[ew]\b)?
                           | {_DEGREES} (?:,?[ ]?{_DEGREES})? )""",
        needs=r"\.\d{3}|°",
    ),
    Rule(
        "plate",
        "PLATE",
        r"""\b (?-i: [A-Z]{2}\d\d[ ]?[A-Z]{3} | \d[A-Z]{3}\d{3} | [A-Z]{2}-\d{3}-[A-Z]{2}
                   | [A-Z]{1,3}-[A-Z]{1,2}[ ]\d{2,4} ) \b""",
        score=0.6,
        needs=r"\d\d",
    ),
    Rule(
        "crypto",
        "CRYPTO",
        r"""\b (?: 0x[\da-f]{40} | (?:bc|ltc|tb|addr)1[\da-z]{25,110}
                 | (?-i: [13LMDTr][1-9A-HJ-NP-Za-km-z]{25,34}
                       | [48][1-9A-HJ-NP-Za-km-z]{94} ) ) \b""",
        check=lambda value: count_digits(value) > 0,
        needs=r"\w{26}",
    ),
    Rule(
        "key",
        "SECRET",
        rf"(?<![\w./+-]) {_KEY_PREFIX} [\w./+-]{{13,}} [\w=]{{1,3}}",
        score=1.0,
        needs=r"[\w-]{12}",
    ),
    Rule(
        "private_key",
        "SECRET",
        r"""-----BEGIN[ A-Z]{0,30}PRIVATE[ ]KEY[ A-Z]{0,10}----- (?:(?!-----)[\s\S])*+
            (?:-----END[ A-Z]{1,50}-----)?""",
        score=1.0,
        needs="-----begin",
    ),
    Rule(
        "random_string",
        "SECRET",
        r"(?<![\w+/-]) (?a:[\w+/-]{20,}+) ={0,2}",
        score=0.55,
        check=_looks_random,
        needs=r"[\w+/-]{20}",
    ),
    Rule("random_string", "SECRET", _SHORT_KEY, 0.45, _is_gibberish, needs=r"[\w-]{12}|[~=]"),
    Rule("random_string", "SECRET", _CALLED_A_KEY, 0.45, _is_gibberish, needs="key|sk_|auth|cred"),
    Rule("uuid", "ID", r"\b [\da-f]{8} (?:-[\da-f]{4}){3} -[\da-f]{12} \b", needs=r"-\w{4}-"),
    Rule(
        "code",
        "ID",
        r"(?<![\w$€£¥])(?<![\w$€£¥][-/.])(?<!\d,)(?![a-z]++\s)(?a:\w++(?:[-/.]\w++)*+)(?!%|,\d\d\b)",
        score=0.5,
        check=_is_code,
        needs=r"\d",
    ),
)

_IBAN_START = re.compile(r"\b(?=([A-Za-z]{2}\d\d(?:[ -]?[A-Za-z\d]){11,30}))")
_WORD_END = re.compile(r"\w\b")


def find_ibans(text: str) -> Iterator[Span]:
    """An IBAN may be grouped in any way, so only its check digits tell where it ends."""
    for match in _IBAN_START.finditer(text):
        for end in _WORD_END.finditer(match[1], 14):
            if iban.is_valid(match[1][: end.end()], check_country=False):
                yield Span(match.start(), match.start() + end.end(), "IBAN", 1.0, "rule:iban")
                break
