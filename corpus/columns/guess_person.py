"""Guess which column of a table says whose each record is, by its name and by its values."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cache
from importlib import import_module

from corpus.columns.names import ID_WORDS, STAFF_WORDS, fold, words
from corpus.columns.nested_fields import fields
from corpus.tables.table import Table

_PEOPLE = (
    *("customer", "cust", "client", "user", "person", "patient", "member", "subscriber", "student"),
    *("employee", "requester", "requestor", "reporter", "author", "sender", "from", "caller"),
    *("speaker", "reviewer", "respondent", "participant", "contact", "buyer", "guest", "account"),
    *("applicant", "candidate", "claimant", "consumer", "donor", "passenger", "poster", "tenant"),
    *("submitter", "commenter", "visitor", "player", "createdby", "submittedby", "postedby"),
)
# Best first: an id tells people apart better than an address does, and that better than a name.
_HANDLES = (
    *ID_WORDS,
    *("num", "hash", "email", "emailaddress", "mail", "login", "handle", "screenname", "phone"),
    *("phonenumber", "", "fullname", "name"),
)
_ALONE = ("mrn", "ssn", "email", "emailaddress", "login", "screenname", "phone", "phonenumber")
# These often name a person, and often a thing or the staff.
_MAYBE = re.compile(
    r"((full|first|last|sur|nick|display|profile|given|family)?name|owner|creator|handle|who|"
    r"writer|uid|ip|ipaddress|iban|mobile|household|family|conversation|thread|session|"
    r"(subject|owner|creator)(id|name))"
)
_NOT_PEOPLE = frozenset(
    "label gold class category intent topic tag type kind status state priority severity queue "  # noqa: SIM905
    "sentiment rating star score target split channel source platform language lang locale date "
    "time timestamp ts day week month year at age count length size price amount cost total "
    "quantity duration version product item sku asin model brand plan tier store shop hotel "
    "business app project component department group city country region zip postcode airline "
    "movie book course subject title summary reason code error file batch question subreddit "
    "segment method level genre subcategory domain urgency resolution outcome stage currency sex "
    "gender browser os area form flag dataset variant mode timezone sector industry".split()
)
_EMAIL = re.compile(r"[^@]*\w@\w[\w.-]*\.\w+>?")
_MEASURE = re.compile(  # a small or decimal number, a year, a date, or a time
    r"[-+$€£]?(\d{1,3}|\d*[.,]\d+)%?|(19|20)\d\d([01]\d[0-3]\d)?|1\d{9}(\d{3})?|"
    r"(\d{1,4}[-/. ](\d\d?|[A-Za-z]{3,9})[-/. ]\d{2,4}|\d{4}-[QW]?\d\d?|"
    r"[A-Za-z]{3,9} \d\d?,? \d{4})([T ,].*)?|\d\d?:\d\d.*"
)
_IDENTIFIER = re.compile(r"@\w+|\+?[\d ().-]{7,}|(?=(\D*\d){3})\S+")
_YES_OR_NO = {"true", "false", "yes", "no", "y", "n", "0", "1"}
_LOCALES = ("en", "es_ES", "de_DE", "fr_FR", "it_IT", "pt_BR", "nl_NL", "pl_PL", "en_IN")
_MANY = 20  # distinct values; a column of categories seldom has more
_MISSING = {"", "-", "n/a", "na", "nan", "none", "null", "unknown", "[]", "{}"}


@dataclass(frozen=True)
class PersonColumn:
    name: str
    most_records: int  # that share one of its values
    is_sure: bool  # whether its name alone says that it names persons


def person_columns(
    tables: Iterable[Table], *, besides: Iterable[str | None] = (), labels: Iterable[str] = ()
) -> list[PersonColumn]:
    """The likeliest first. One whose values never repeat comes last, and only if it is sure.

    `besides` are the columns that have another role. A column of the task's `labels` is none.
    """
    taken = {fold(name) for name in besides if name}
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for table in tables:
        columns = [c for c in table.columns if c not in table.repeated and fold(c) not in taken]
        for row in table if columns else ():
            for name, text in (field for c in columns for field in fields(c, row.cells[c])):
                if (value := text.strip()[:200]).casefold() not in _MISSING:
                    counts[name][value] += 1
    names: dict[str, str] = {}
    for name in list(counts):  # files may spell a column differently
        if names.setdefault(fold(name), name) != name:
            counts[names[fold(name)]] += counts.pop(name)
    answers, found = set(map(fold, labels)), []
    for name, values in counts.items():
        column = PersonColumn(name, max(values.values()), _rank(name) is not None)
        if column.most_records == 1 and words(name)[:1] == ["contact"]:
            continue  # a help desk calls each call or message a contact
        repeats = column.most_records > 1 and not answers.issuperset(map(fold, values))
        if column.is_sure or (repeats and _may_name_persons(column.name, values)):
            found.append(column)
    return sorted(found, key=lambda c: (c.most_records == 1, not c.is_sure, _rank(c.name) or ()))


def _rank(name: str) -> tuple[int, ...] | None:
    """Small for names like `customer_id` or `Customer Email`; None for one that is not sure."""
    joined = "".join(words(name))
    for place, person in enumerate(_PEOPLE):
        if joined.startswith(person) and (handle := joined.removeprefix(person)) in _HANDLES:
            return 0, max(_HANDLES.index(handle), len(ID_WORDS) - 1), place
    return (1, _ALONE.index(joined)) if joined in _ALONE else None


def _may_name_persons(name: str, values: Counter[str]) -> bool:
    """Persons are many, with a few records each, or have an address, a code or a name."""

    def share(fits: Callable[[str], object]) -> float:
        return sum(bool(fits(value)) for value in values) / len(values)

    parts = words(name) or [""]
    stems = {*parts, *(part.removesuffix("s") for part in parts)}
    if _MAYBE.fullmatch("".join(parts)):
        return True
    if len(values) == 1 or not STAFF_WORDS.isdisjoint(stems):
        return False
    if _YES_OR_NO.issuperset(map(str.casefold, values)):
        return False
    endings = (" ".join(parts[start:]) for start in range(len(parts)))
    if share(_EMAIL.fullmatch) > 0.5 or any(_rank(end) for end in endings if end != "from"):
        return True  # as `app_user_id` does, whatever an app is
    if not _NOT_PEOPLE.isdisjoint(stems):
        return False
    if parts[-1] in (*ID_WORDS, "by") or _is_numbering(values):
        return True
    if share(_MEASURE.fullmatch) > 0.5 or share(lambda value: len(value.split()) > 4) > 0.5:
        return False
    return (
        len(values) >= max(_MANY, values.total() / 20)
        or share(_IDENTIFIER.fullmatch) > 0.5
        or share(lambda value: _names("first") & {*words(value)}) >= max(0.4, 2 / len(values))
        or share(_may_be_a_handle) >= 0.5
    )


def _may_be_a_handle(value: str) -> bool:
    """A category is mostly called by everyday words, with spaces between them."""
    if value.isascii() and len(value) <= 3:  # a code, such as P1
        return False
    pieces = re.findall(r"[^\W\d_]+|\d+", " ".join(words(value)))
    return (
        (len(pieces) > 1 and " " not in value)
        or _names("last").issuperset(pieces)
        or not all(piece.isdecimal() or _is_everyday(piece) for piece in pieces)
    )


def _is_everyday(word: str) -> bool:
    from wordfreq import get_frequency_dict

    return any(word in get_frequency_dict(locale[:2], "small") for locale in _LOCALES)


def _is_numbering(values: Collection[str]) -> bool:
    """Whether these are 1, 2, 3, ... with hardly a gap, and go further than a score does."""
    numbers = [int(value) for value in values if value.isdecimal()]
    return len(numbers) == len(values) > 101 and max(numbers) < 1.1 * len(numbers)


@cache
def _names(part: str) -> frozenset[str]:
    """The "first" names or the "last" ones."""
    providers = (import_module(f"faker.providers.person.{x}").Provider for x in _LOCALES)
    return frozenset(name.casefold() for p in providers for name in getattr(p, f"{part}_names"))
