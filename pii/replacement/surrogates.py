"""Invented values of the right type, drawn afresh for each record from the system's randomness.

A surrogate takes only its type and letter case from the value that it replaces, and for a name the
number of words. Addresses on the internet and phone numbers come from ranges kept for examples.
"""

from __future__ import annotations

import random
import re
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

from pii.languages.language import Calendar, Language, english
from pii.replacement.values import Value, identity

if TYPE_CHECKING:
    from faker import Faker

_MAKERS: dict[str, Callable[[Faker], object]] = {
    "LOCATION": lambda fake: fake.city(),
    "ORGANIZATION": lambda fake: fake.company(),
    "ADDRESS": lambda fake: f"{fake.street_address()}, {fake.city()}",
    "POSTCODE": lambda fake: fake.postcode(),
    "COORDINATES": lambda fake: f"{fake.latitude()}, {fake.longitude()}",
    "TIME": lambda fake: fake.time("%H:%M"),
    "AGE": lambda fake: fake.random_int(18, 90),
    "EMAIL": lambda fake: fake.safe_email(),
    "PHONE": lambda fake: fake.numerify("$#%-555-01##"),
    "URL": lambda fake: f"https://{fake.safe_domain_name()}/{fake.uri_path()}",
    "HANDLE": lambda fake: f"@{fake.user_name()}",
    "USERNAME": lambda fake: fake.user_name(),
    "IP": lambda fake: f"203.0.113.{fake.random_int(1, 254)}",
    "MAC": lambda fake: fake.mac_address(),
    "CARD": lambda fake: fake.credit_card_number(),
    "IBAN": lambda fake: fake.iban(),
    "CRYPTO": lambda fake: fake.hexify("0x" + "^" * 40),
    "NATIONAL_ID": lambda fake: fake.ssn("INVALID_SSN"),
    "PLATE": lambda fake: fake.license_plate(),
    "ID": lambda fake: fake.numerify("%#######"),
    "PASSWORD": lambda fake: fake.password(special_chars=False),
    "PIN": lambda fake: fake.numerify("####"),
    "SECRET": lambda fake: fake.hexify("^" * 32),
}
_WORDS = ("NAME", "LOCATION", "ORGANIZATION", "ADDRESS", "DATE")
_LOCAL = (*_WORDS, "POSTCODE")  # the other types come from ranges that only en_US keeps
_TRIES = 20


@cache
def _faker(locale: str) -> Faker:
    from faker import Faker  # slow to import, and most runs invent nothing

    fake = Faker(locale, use_weighting=False)
    fake.random = random.SystemRandom()
    return fake


def _date(calendar: Calendar, fake: Faker) -> str:
    day = fake.date_object()
    month = calendar.months[day.month - 1].split()[0]
    return calendar.date_format.format(day=day.day, month=month, year=day.year)


def _duration(calendar: Calendar, fake: Faker) -> str:
    return f"{fake.random_int(2, 11)} {fake.random_element(calendar.periods).split()[0]}"


def invent(values: Sequence[Value], language: Language) -> list[str]:
    """Within a record, a value or a word of a name always gets the same surrogate."""
    calendar = language.calendar or english().calendar
    assert calendar is not None
    makers = _MAKERS | {"DATE": partial(_date, calendar), "DURATION": partial(_duration, calendar)}
    keys = [(kind, identity(kind, written)) for kind, written in values]
    taken = {key for _, key in keys} | {word for kind, key in keys for word in key.split()}
    drawn: dict[Value, str] = {}

    def draw(kind: str, key: str, make: Callable[[Faker], object]) -> str:
        if (kind, key) not in drawn:
            fake = _faker(language.locale if kind in _LOCAL else "en_US")
            for _ in range(_TRIES):  # an age can run out of unused values
                drawn[kind, key] = str(make(fake))
                if identity(kind, drawn[kind, key]) not in taken:
                    break
            taken.add(identity(kind, drawn[kind, key]))
        return drawn[kind, key]

    def name(key: str) -> str:
        *given, last = re.findall(r"\w+", key) or [key]
        words = [draw("NAME", word, lambda fake: fake.first_name()) for word in given]
        end = draw("NAME", last, lambda fake: fake.last_name() if given else fake.first_name())
        return " ".join([*words, end])

    # Full names first, so that a surname that also stands alone is replaced by a surname.
    for kind, key in keys:
        if kind == "NAME" and " " in key:
            name(key)
    result = []
    for (kind, key), (_, written) in zip(keys, values, strict=True):
        if kind == "NAME":
            result.append(_in_case_of(written, name(key)))
        elif kind not in makers:
            result.append(f"<{kind}>")
        else:
            surrogate = draw(kind, key, makers[kind])
            result.append(_in_case_of(written, surrogate) if kind in _WORDS else surrogate)
    return result


def _in_case_of(written: str, surrogate: str) -> str:
    if written.islower():
        return surrogate.lower()
    return surrogate.upper() if written.isupper() else surrogate
