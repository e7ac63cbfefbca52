"""E-mail addresses and phone numbers."""

import re

from pii.rules.base import Rule, count_digits

EMAIL = Rule(
    "email",
    "EMAIL",
    r"(?<![\w.%+-]) [\w.%+-]++ (?:'[\w.%+-]++)? @ [\w-]++ (?:\.[\w-]++)++",
    score=1.0,
    needs="@",
)

_NOT_A_PHONE = re.compile(
    r"""(?:19|20)\d\d ([-./]) \d\d? \1 \d\d? (?:[ ]\d\d)?     # dates
      | \d\d? ([-./]) \d\d? \2 (?:19|20)\d\d (?:[ ]\d\d)?
      | (?:19|20)\d\d [ ]?-?[ ]? (?:19|20)\d\d                # a range of years
      | \d+ \. \d+ | [1-9]\d? (?:[ .]\d{3})* [ .]000          # amounts""",
    re.VERBOSE,
)


def _is_phone_shaped(value: str) -> bool:
    return count_digits(value) >= 7 and not _NOT_A_PHONE.fullmatch(value)


PHONE = Rule(
    "phone",
    "PHONE",
    r"""(?<![\w$€£]) (?<!\d[.,]) (?:\+[ ]?\d{1,3}[ .-]?)? (?:\(\+?\d{1,5}\)[ .-]?)?
        \d{1,15} (?:[ .-]\d{2,10}|-\d){0,7} (?:[ ]?(?:x|ext\.?)[ ]?\d{1,6})? (?!\w)""",
    score=0.6,
    check=_is_phone_shaped,
    needs=r"\d\d",
)
