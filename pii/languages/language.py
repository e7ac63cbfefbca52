"""All that the detectors know of a language."""

import importlib
import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cache, cached_property
from typing import Any

from pii.languages import cue_words
from pii.words.lexicon import NameLexicon, load_lexicon

AUTO = "auto"
UNKNOWN = "und"  # ISO 639's code for a language that cannot be told


@dataclass(frozen=True)
class Cues:
    """Words that give a value away. A string lists them between spaces; "_" joins a phrase.

    They match in any letter case, with or without their accents.
    """

    labels: Mapping[str, str] = field(default_factory=dict)  # by type: "PIN": "pin cvv"
    holders: str = ""  # what has a number that identifies: "account customer"
    number_words: str = ""  # "number no"
    assigning: str = ""  # between a label and a value of any shape: "is was"
    linking: str = ""  # whatever else may stand between a label and a number
    roles: str = ""  # fields of a form that may hold something other than a name: "patient name"
    titles: str = ""
    word_names: str = ""  # given names that are also everyday words: "will hope"
    introductions: str = ""  # a name surely follows: "my_name_is"
    greetings: str = ""  # a name may follow
    sign_offs: str = ""
    mail_headers: str = ""
    requests: str = ""  # make a question of a sentence with no question mark: "please"
    fillers: str = ""  # "um"
    replies: str = ""  # open an answer, and are no part of its value: "sure sorry"
    spelling: str = ""  # between a letter and its example: "as_in"
    numbers: Mapping[str, str] = field(default_factory=dict)  # "fifty_five": "55"
    repeats: Mapping[str, int] = field(default_factory=dict)  # "double": 2
    at: str = ""  # how the symbols of an e-mail address are said
    dot: str = ""
    other_symbols: str = ""

    def __add__(self, other: "Cues") -> "Cues":
        def both(mine: Any, theirs: Any) -> Any:
            if isinstance(mine, str):
                return f"{mine} {theirs}"
            return {**mine, **theirs}

        merged = {f.name: both(getattr(self, f.name), getattr(other, f.name)) for f in fields(self)}
        merged["labels"] = {
            kind: f"{self.labels.get(kind, '')} {other.labels.get(kind, '')}"
            for kind in merged["labels"]
        }
        return Cues(**merged)


@dataclass(frozen=True)
class Calendar:
    """The words of dates, times and ages, listed as in `Cues`."""

    months: tuple[str, ...]  # twelve lists: the full name, then its other forms
    date_format: str  # of {day}, {month} and {year}
    day_first: bool = True
    weekdays: str = ""
    joining: str = ""  # between a day, its month and its year: "de"
    ordinals: str = ""  # endings of a day's digits: "er"
    before_times: str = ""
    after_times: str = ""
    before_ages: str = ""
    after_ages: str = ""
    periods: tuple[str, ...] = ()  # days, weeks, months and years: the plural, then other forms


@dataclass(frozen=True, eq=False)
class Language:
    """What the detectors are given with a text.

    Args:
        code: Its two-letter code, as `wordfreq` and `spacy-lookups-data` have it.
        locale: Faker's, for surrogates.
        phone_regions: The countries whose numbers are written without a country code.
    """

    code: str
    name: str
    locale: str = "en_US"
    phone_regions: tuple[str, ...] = ("US", "GB")
    own_cues: Cues = field(default_factory=Cues, repr=False)
    calendar: Calendar | None = field(default=None, repr=False)
    capitalises_nouns: bool = False

    @cached_property
    def cues(self) -> Cues:
        """Its own and the English ones, which forms and logs use in every language."""
        return self.own_cues if self.code == "en" else english().own_cues + self.own_cues

    @property
    def lexicon(self) -> NameLexicon:
        """A language with no module of its own borrows the English word lists."""
        return (
            load_lexicon(self.code, self.locale) if self.code in described() else english().lexicon
        )


@cache
def described() -> dict[str, Language]:
    """The languages that have a module, by code."""
    names = (module.name for module in pkgutil.iter_modules(cue_words.__path__))
    found = (importlib.import_module(f"{cue_words.__name__}.{name}").LANGUAGE for name in names)
    return {language.code: language for language in found}


def english() -> Language:
    return described()["en"]


@cache
def language_of(code: str) -> Language:
    """The language's description, or else one that has no words of its own, and so is not read."""
    return described().get(code) or Language(code, code)
