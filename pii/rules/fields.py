"""Values that the name of their field gives away: a table's header, or a key in JSON."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from pii.languages.language import Cues, described, english
from pii.spans import Span
from pii.text.patterns import FUNCTION_WORDS, any_word, word_set

_FLAGS = re.VERBOSE | re.IGNORECASE
_PEOPLE = """agent applicant assignee author buyer caller client cust customer doctor driver emp
    employee guest holder manager member owner passenger patient payee person pt recipient reporter
    requester reviewer sender spouse student tenant"""
_BEFORE_NAME = """first last middle full legal real display preferred nick sur father mother parent
    child guardian"""
# Words that name a field, though in a sentence they announce nothing.
_ONLY_IN_HEADERS = {
    "NAME": """first last middle family real_name_normalized display_name_normalized assigned_to
        next_of_kin emergency_contact guardian initials""",
    "USERNAME": """user uid created_by updated_by modified_by submitted_by completed_by annotator
        worker twitter instagram facebook linked_in git_hub telegram tik_tok snapchat we_chat""",
    "ID": "account acct badge licence license medicaid medicare policy routing",
    "IP": "ip ip_address ip_addr",
    "MAC": "mac_address",
    "EMAIL": "mail emails e_mail_adresse",
    "PHONE": "phones msisdn",
    "ADDRESS": "addr address_line",
    "LOCATION": "location birthplace",
    "COORDINATES": "lat latitude lon lng longitude coordinates",
}
_AMBIGUOUS_KEYS = word_set(f"name from_name to_name first middle last user location {_PEOPLE}")
IN_WORDS = ("NAME", "LOCATION", "ADDRESS", "USERNAME", "PASSWORD", "SECRET", "EMAIL")
_MAY_BE_LONG = ("ADDRESS", "PASSWORD", "SECRET")
_LONGEST_HEADER, _MOST_WORDS = 32, 8
_NOTHING = re.compile(r"n/?a|none|null|nan|unknown|true|false|yes|no|\W*", re.IGNORECASE)
_FUNCTION_WORDS = word_set(FUNCTION_WORDS)
_MEMBER = re.compile(
    r"""(?P<quote>["']) (?P<key>[\w -]{2,32}) (?P=quote) [ ]?:\s{0,9}
        (?P<values> (?:\[\s{0,40})? (?:(?P=quote) (?:(?!(?P=quote)).){1,200}+ (?P=quote)
                                       (?![ ]?:) (?:,\s{0,40})?){1,20} )""",
    _FLAGS,
)


class Headers:
    """Tells the type of a field from its name, such as `homePhone` or `Customer ID`."""

    def __init__(self, cues: Cues) -> None:
        number = any_word(cues.number_words)
        labels = {
            kind: any_word(f"{cues.labels.get(kind, '')} {_ONLY_IN_HEADERS.get(kind, '')}")
            for kind in (*cues.labels, *_ONLY_IN_HEADERS)
        }
        person = any_word(f"{cues.roles} {_BEFORE_NAME} {_PEOPLE}")
        # A "home phone" is a phone, but a "product name" is no name.
        names = rf"(?:{person}[ ]?){{0,2}}{labels.pop('NAME')}s? | {any_word(_PEOPLE)}"
        labels["DATE"] += f"|(?:{labels['DATE']}|birth)[ ](?:day|month|year|mm|yy|yyyy)"
        labels["ID"] += f"|{any_word(f'{cues.holders} {_PEOPLE} contact')}[ ]?{number}"
        others = "|".join(f"(?P<{kind}>{label})" for kind, label in labels.items())
        self._header = re.compile(
            rf"(?: (?P<NAME>{names}) | (?:\w+[ ]){{0,2}}? (?:{others}) (?:[ ]?{number})? ) [ ]?\d?",
            _FLAGS,
        )

    def type_of(self, header: str) -> str | None:
        if len(header) > _LONGEST_HEADER:
            return None
        words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\s_.:#-]+", " ", header).strip()
        label = self._header.fullmatch(words)
        return label and label.lastgroup


@cache
def _in_any_language() -> Headers:
    return Headers(sum((language.own_cues for language in described().values()), Cues()))


@lru_cache(maxsize=1024)
def type_of_field(name: str) -> str | None:
    """In any described language. Of a path such as `user.profile.name`, the last step may tell."""
    headers = _in_any_language()
    return headers.type_of(name) or headers.type_of(name.rpartition(".")[2])


def is_value(kind: str, cell: str) -> bool:
    """As `is_one_value`, where the field's name is only a hint, so a number must have a digit."""
    return is_one_value(kind, cell) and (kind in IN_WORDS or any(map(str.isdigit, cell)))


def is_one_value(kind: str, cell: str) -> bool:
    """Not empty, and no sentence: a field called `customer` may hold the customer's words."""
    if _NOTHING.fullmatch(cell.strip()):
        return False
    words = cell.split()
    is_sentence = len(words) > 2 and not _FUNCTION_WORDS.isdisjoint(words[1:])
    return kind in _MAY_BE_LONG or not (is_sentence or len(words) > _MOST_WORDS)


def find_members(text: str) -> Iterator[Span]:
    """The strings under a telling key in JSON, such as FHIR's `"given": ["Hope", "Ann"]`."""
    for member in _MEMBER.finditer(text):
        if kind := type_of_field(member["key"]):
            string = re.compile(f"{member['quote']}(.+?){member['quote']}")
            for value in string.finditer(text, *member.span("values")):
                if is_value(kind, value[1]) and not _is_plain(member["key"], value[1]):
                    yield Span(*value.span(1), kind, 0.85, "rule:field")


def _is_plain(key: str, value: str) -> bool:
    """A channel or a function has a "name" too, and an "author" may be "assistant"."""
    lexicon = english().lexicon
    return key.lower().replace("_", " ") in _AMBIGUOUS_KEYS and all(
        lexicon.is_familiar(word) and not (word.istitle() and lexicon.is_listed_name(word))
        for word in re.split("[ _-]", value)
    )
