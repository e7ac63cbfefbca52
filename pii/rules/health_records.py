"""People in the formats that hospitals exchange: HL7 v2, and what FHIR's keys alone do not tell."""

import re
from collections.abc import Iterator

from pii.rules.base import Rule
from pii.spans import Span
from pii.text.patterns import any_of
from pii.words.lexicon import NameLexicon

# The numbers of the fields that identify, by segment and type (HL7 v2.5).
_FIELDS: dict[str, dict[str, tuple[int, ...]]] = {
    "PID": {
        "ID": (2, 3, 4, 18, 19, 20, 21),
        "NAME": (5, 6, 9),
        "ADDRESS": (11, 12, 23),
        "PHONE": (13, 14),
    },
    "NK1": {"NAME": (2, 26, 30), "ADDRESS": (4, 32), "PHONE": (5, 6, 31), "ID": (12, 33, 37)},
    "GT1": {"ID": (2, 12, 19), "NAME": (3, 4, 16), "ADDRESS": (5, 17), "PHONE": (6, 7, 18)},
    "IN1": {"NAME": (6, 16), "ADDRESS": (19,), "ID": (8, 36, 49)},
    "MRG": {"ID": (1, 2, 3, 4, 5), "NAME": (7,)},
    "PV1": {"NAME": (7, 8, 9, 17, 52), "ID": (5, 19, 50)},
    "PD1": {"NAME": (4,)},
    "EVN": {"NAME": (5,)},
    "ORC": {"NAME": (10, 11, 12, 19)},
    "OBR": {"NAME": (10, 16, 28, 32, 33, 34, 35)},
    "OBX": {"NAME": (16, 25)},
    "ROL": {"NAME": (4,)},
    "RXA": {"NAME": (10,)},
    "AIP": {"NAME": (3,)},
    "SCH": {"NAME": (12, 16, 20)},
    "TXA": {"NAME": (5, 9, 10, 11, 22)},
}
_TYPES = {
    (segment, number): kind
    for segment, kinds in _FIELDS.items()
    for kind, numbers in kinds.items()
    for number in numbers
}
# The fields that say which message, test, diagnosis or allergy it is. MSH counts its first bar.
_CODED = {"MSH": 8, "OBX": 3, "OBR": 4, "DG1": 3, "AL1": 3}
SEGMENT = rf"(?<![\w|^]) (?-i:{any_of(' '.join(_FIELDS) + ' MSH MSA AL1 DG1 NTE PV2 IN2')}) (?=\|)"
_SEGMENT = re.compile(rf"({SEGMENT}) ((?:(?!{SEGMENT})[^\r\n])*+)", re.VERBOSE)
_FIELD = re.compile(r"\|([^|]*+)")
_COMPONENT = re.compile(r"[^\s^~&\"]++(?:[ ][^\s^~&\"]++){0,4}")
# A pasted message may have lost a bar. A code has digits or its table's name, and a name has none.
_NAME_SHAPED = re.compile(r"(?:\d+\^)?[^\W\d][^\d^]+\^[^\W\d][^\d^]+(?:\^[^\d^]*)*")
_JOINED = re.compile(r"(?<![\w^])(?:\d+\^)?(?P<family>[^\W\d]{2,40})\^(?P<given>[^\W\d]{3,40})\b")
_ABOUT_PEOPLE = ("PID", "NK1", "GT1", "IN1", "MRG", "PV1", "PD1", "ORC")


def find_in_hl7(text: str) -> Iterator[Span]:
    for segment in _SEGMENT.finditer(text) if "|" in text else ():
        for number, field in enumerate(_FIELD.finditer(text, *segment.span(2)), 1):
            kind = _TYPES.get((segment[1], number))
            is_relationship = (segment[1], number) == ("NK1", 3)
            may_be_name = segment[1] in _ABOUT_PEOPLE and kind != "ADDRESS" and not is_relationship
            if may_be_name and _NAME_SHAPED.fullmatch(field[1]):
                kind = "NAME"
            for part in _COMPONENT.finditer(text, *field.span(1)) if kind else ():
                if kind in ("NAME", "ADDRESS") or re.search(r"\d", part[0]):
                    yield Span(*part.span(), str(kind), 0.95, "rule:hl7")


def find_joined_names(text: str, lexicon: NameLexicon) -> Iterator[Span]:
    """HL7's "STONE^RIVER", in a field that `_FIELDS` lacks or outside its message."""
    for name in _JOINED.finditer(text) if "^" in text else ():
        family, given = name["family"], name["given"]
        is_named = lexicon.is_listed_name(family) or lexicon.is_name(family)
        if is_named and lexicon.is_listed_name(given):
            for part in _COMPONENT.finditer(text, *name.span()):
                yield Span(*part.span(), "NAME", 0.8, "rule:hl7")


def find_coded_fields(text: str) -> Iterator[tuple[int, int]]:
    for segment in _SEGMENT.finditer(text) if "|" in text else ():
        for number, field in enumerate(_FIELD.finditer(text, *segment.span(2)), 1):
            if number == _CODED.get(segment[1]):
                yield field.span(1)


_STRING = r"""\s{0,9}:\s{0,9} " (?P<value> [^"\n]{1,200} ) " """
_OTHER_MEMBERS = r"""[\s\[{,]{0,60}
    (?:"(?:use|reference|type)" \s?:\s? "[^"\n]{0,200}" [\s,]{0,60}){0,2}"""
_REFERS_TO_PERSON = any_of(
    "subject patient performer requester recorder asserter author individual actor beneficiary "
    "subscriber practitioner generalPractitioner policyHolder participant informant enterer sender "
    "recipient member provider who onBehalfOf assessor informationSource"
)

RULES = (
    Rule("fhir", "NAME", rf""" "name"\s?: {_OTHER_MEMBERS} "text" {_STRING}""", needs='"text"'),
    Rule(
        "fhir",
        "NAME",
        rf""" (?: "{_REFERS_TO_PERSON}"\s?:
                | "(?:Patient|Practitioner|RelatedPerson)/[^"\n]{{1,80}}" )
              {_OTHER_MEMBERS} "display" {_STRING}""",
        needs='"display"',
    ),
    Rule(
        "fhir",
        "NAME",
        rf"""MaidenName" [\s,]{{0,60}} "valueString" {_STRING}""",
        needs="maidenname",
    ),
    Rule(
        "fhir",
        "ID",
        rf""" "identifier"\s?: [^\]]{{0,400}}? "value" {_STRING}""",
        needs='"identifier"',
    ),
    Rule(
        "fhir",
        "ADDRESS",
        r""" "line"\s?:\s{0,9}\[\s{0,60} " (?P<value> [^"\n]{1,200} ) " """,
        needs='"line"',
    ),
    Rule(
        "fhir",
        "NAME",
        r"""<(?:\w{1,10}:)? (?:family|given) (?:[ ]qualifier="\w{1,9}")? (?:[ ]value="|>)
            (?P<value> [^"<>\n]{1,100} )""",
        needs="family|given",
    ),
)
