"""A date moved by some days, or cut to its year. Each gives None for a date that it cannot read."""

import re
from collections.abc import Iterable
from datetime import date, timedelta

from pii.languages.language import Calendar
from pii.text.folding import fold
from pii.text.phrases import plain

_PART = re.compile(r"\d+|[^\W\d_]+")
_TIME_OF_DAY = re.compile(r"(?<=\d)T\d\d.*")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)")
_NUMERIC = re.compile(r"(\d\d?)[-/. ]+(\d\d?)[-/. ]+\d{2,4}")
_YEAR = re.compile(r"(?<!\d)(?:1[89]|20)\d\d(?!\d)|\A(?:19|20)\d\d(?=[01]\d[0-3]\d)")
_LEAP_YEAR = 2000  # stands in for a year that is not written, so that 29 February can be read

Fields = dict[str, re.Match[str]]  # where the "day", "month", "year" and the day's "ending" stand


def year_of(written: str) -> str | None:
    years = _YEAR.findall(fold(written).text)
    return years[0] if len(years) == 1 else None


def is_day_first(dates: Iterable[str], *, otherwise: bool) -> bool:
    """A record's 25/12/2020 tells how to read its 03/04/2021."""
    for written in dates:
        if (found := _NUMERIC.fullmatch(written)) and (int(found[1]) > 12) != (int(found[2]) > 12):
            return int(found[1]) > 12
    return otherwise


def shifted(written: str, days: int, calendar: Calendar, *, day_first: bool) -> str | None:
    """In the form that it was written in, less any time of day. A month moves from its middle."""
    text = _TIME_OF_DAY.sub("", fold(written).text)
    if compact := _COMPACT.fullmatch(text):
        moved = shifted("-".join(compact.groups()), days, calendar, day_first=day_first)
        return moved and moved.replace("-", "")
    months = {plain(w): n for n, forms in enumerate(calendar.months, 1) for w in forms.split()}
    fields = _fields(text, calendar, months, is_day_first([text], otherwise=day_first))
    if fields is None:
        return None
    value = {name: part[0] for name, part in fields.items()}
    year = int(value.get("year", _LEAP_YEAR))
    month = value.get("month", "7")
    try:
        old = date(
            year + 2000 * (year < 100),
            months.get(plain(month)) or int(month),
            int(value.get("day", 15 if "month" in value else 1)),
        )
        new = old + timedelta(days)
    except (ValueError, OverflowError):
        return None
    for name, part in sorted(fields.items(), key=lambda field: -field[1].start()):
        text = text[: part.start()] + _spell(name, value, new, calendar) + text[part.end() :]
    return text


def _fields(
    text: str, calendar: Calendar, months: dict[str, int], day_first: bool
) -> Fields | None:
    """Every part must be understood, or some of the true date would be left in the result."""
    fields: Fields = {}
    numbers = []
    for part in _PART.finditer(text):
        word = plain(part[0])
        if word.isdecimal():
            numbers.append(part)
        elif word in months and "month" not in fields:
            fields["month"] = part
        elif word in calendar.ordinals.split() and "ending" not in fields:
            fields["ending"] = part
        elif word not in calendar.joining.split():
            return None
    widths = "".join("Y" if len(number[0]) == 4 else "n" for number in numbers)
    if "month" in fields:
        orders = {"n": "day", "Y": "year", "nY": "day year"}
        orders |= {"nn": "day year"} if re.fullmatch(r"\d+\W?[^\W\d]+\W?\d\d", text) else {}
    else:
        whole = "day month year" if day_first else "month day year"
        orders = {"Y": "year", "nY": "month year", "Ynn": "year month day"}
        orders |= {"nnY": whole, "nnn": whole}
    if widths not in orders or any(len(number[0]) not in (1, 2, 4) for number in numbers):
        return None
    return fields | dict(zip(orders[widths].split(), numbers, strict=True))


def _spell(name: str, old: dict[str, str], new: date, calendar: Calendar) -> str:
    """Padding and short forms are made uniform: "05" or "May" would tell of the true date."""
    in_digits = old.get("month", "").isdecimal()
    if name == "year":
        return f"{new.year:04}"[-len(old[name]) :]
    if name == "ending":
        english = {1: "st", 2: "nd", 3: "rd"}.get(new.day % 20 if new.day < 31 else 1, "th")
        return english if english in calendar.ordinals.split() else ""
    if name == "day" or in_digits:
        return f"{getattr(new, name):0{1 + in_digits}}"
    month = calendar.months[new.month - 1].split()[0]
    return month.lower() if old[name].islower() else month
