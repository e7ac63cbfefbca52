"""Dates, times, ages and durations in words, for any language that describes its calendar."""

from collections.abc import Iterator

from pii.languages.language import Language
from pii.rules.base import Rule
from pii.text.patterns import any_word


def calendar_rules(language: Language) -> Iterator[Rule]:
    if (calendar := language.calendar) is None:
        return
    month = any_word(" ".join(calendar.months).lower())
    full_month = any_word(" ".join(forms.split()[0] for forms in calendar.months))
    number = rf"(?:\d{{1,3}}|{any_word(' '.join(language.own_cues.numbers))})"
    # In most languages "one" is also "a", and "a day" is no length of time.
    one = any_word(" ".join(word for word, n in language.own_cues.numbers.items() if n == "1"))
    day = rf"(?:[0-3]?\d (?:\.|\.?{any_word(calendar.ordinals)})?)"
    gap = rf"\s (?:{any_word(calendar.joining)}[ ])?"
    year = r"(?:1\d|20)\d\d"
    clock = r"(?:[01]?\d|2[0-4]) (?:[:.][0-5]\d)?"
    yield Rule(
        "date",
        "DATE",
        rf"""\b (?: (?:{day}[ ]?-[ ]?)? {day} {gap} {month} \b (?:\.?,?{gap}{year})?
                  | {number} {gap} {full_month} (?:,?{gap}{year})?
                  | {month} \.? {gap} {year} ) \b""",
        needs=month,
    )
    # Without a day or a year, "Julio" and "Mars" are left to the detectors of names.
    alone = full_month if language.capitalises_nouns else f"(?-i:{full_month})"
    yield Rule("month", "DATE", rf"\b {alone} \b", 0.6, needs=month)
    yield Rule("weekday", "DATE", rf"\b {any_word(calendar.weekdays)} s? \b", 0.7)
    yield Rule(
        "time",
        "TIME",
        rf"(?<![\w.,]) {clock} [ ]? {any_word(calendar.after_times)} (?:[ ]?[0-5]\d)? (?![\w'])",
        needs=r"\d",
    )
    yield Rule(
        "time",
        "TIME",
        rf"\b {any_word(calendar.before_times)} [ ] (?P<value> {clock} ) \b (?![.,]\d)",
        score=0.6,
        needs=r"\d",
    )
    yield Rule("age", "AGE", rf"\b {number} (?= [ -]? {any_word(calendar.after_ages)} \b )")
    yield Rule(
        "age",
        "AGE",
        rf"\b {any_word(calendar.before_ages)} [ ]?:?[ ] (?P<value> {number} ) \b (?![.,]\d)",
        score=0.8,
    )
    yield Rule(
        "duration",
        "DURATION",
        rf"""(?<![\w.,]) (?!{one}[ ]) {number} [ ] (?!{any_word(calendar.after_ages)}\b)
             {any_word(" ".join(calendar.periods))} \b""",
        score=0.5,
    )
