"""Detectors that need no model."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from pii.languages.language import Language
from pii.rules import (
    credentials,
    dates,
    emails_urls_phones,
    health_records,
    id_and_key_formats,
    ids_after_cue_words,
    passwords,
    street_addresses,
)
from pii.rules.bare_answers import Answers
from pii.rules.base import apply_rules
from pii.rules.calendars import calendar_rules
from pii.rules.fields import find_members
from pii.rules.file_names import find_in_file_names, find_in_hashtags
from pii.rules.names import Names
from pii.rules.pasted_rows import Rows, beside_cards
from pii.rules.spoken import Speech
from pii.spans import Span, coverage
from pii.text.folding import OTHER_SCRIPT

# These take any long number or code, so they can bridge two values that other rules tell apart.
_CATCH_ALLS = ("rule:phone", "rule:code", "rule:random_string")
_LOOK_LIKE_NAMES = ("USERNAME", "PASSWORD", "SECRET", "HANDLE", "EMAIL", "URL", "ADDRESS")
_WRITTEN_IN_ASCII = ("EMAIL", "URL", "ID", "IBAN", "CARD", "NATIONAL_ID", "PHONE")
_TOUCHING = re.compile(
    rf"(?:{OTHER_SCRIPT}++(?=[0-9A-Za-z]))? (.*?) (?:(?<=[0-9A-Za-z]){OTHER_SCRIPT}++)?",
    re.VERBOSE | re.DOTALL,
)


def without_needless_catch_alls(text: str, spans: Sequence[Span]) -> list[Span]:
    """Drop the vaguer findings where a more exact one masks the same characters."""
    told = {(span.start, span.end) for span in spans if span.type in _LOOK_LIKE_NAMES}
    kept = [
        span
        for span in spans
        if span.source not in _CATCH_ALLS
        and not (span.type in ("NAME", "LOCATION") and (span.start, span.end) in told)
    ]
    covered = coverage(len(text), (span for span in kept if span.score > 0.5))
    return kept + [
        span
        for span in spans
        if span.source in _CATCH_ALLS
        and not all(covered[i] or text[i] == " " for i in range(span.start, span.end))
    ]


def find_paper_patterns(text: str) -> Iterator[Span]:
    return apply_rules((emails_urls_phones.EMAIL, emails_urls_phones.PHONE), text)


class _LanguageRules:
    """A language's rules. The English ones are always among them, since texts mix English in."""

    def __init__(self, language: Language) -> None:
        self._regions = language.phone_regions
        self._for_numbers = list(ids_after_cue_words.number_rules(language))
        self._patterns = [
            *emails_urls_phones.RULES,
            *dates.RULES,
            *id_and_key_formats.RULES,
            *street_addresses.RULES,
            *credentials.RULES,
            *health_records.RULES,
            *ids_after_cue_words.free_form_rules(language),
            *(calendar_rules(language) if language.code != "en" else ()),
        ]
        speech = Speech(language.cues, self._for_numbers)
        self._finders = [
            *(Names(language).find, Rows(language).find, passwords.Passwords(language).find),
            *(speech.find, Answers(language, speech.number).find),
            *(find_members, health_records.find_in_hl7),
            lambda text: health_records.find_joined_names(text, language.lexicon),
            lambda text: find_in_file_names(text, language.lexicon),
            lambda text: find_in_hashtags(text, language.lexicon),
        ]

    def find(self, text: str) -> list[Span]:
        spans = list(apply_rules(self._patterns, text))
        if re.search(r"\d", text):
            spans += apply_rules(self._for_numbers, text)
            spans += emails_urls_phones.find_valid_phones(text, self._regions)
            spans += id_and_key_formats.find_ibans(text)
            spans += list(beside_cards(text, spans))
        for find in self._finders:
            spans += find(text)
        return spans


_rules_of = cache(_LanguageRules)


def find_patterns(text: str, language: Language) -> list[Span]:
    find = _rules_of(language).find
    # A value may touch letters of another script, or hold some, so it is looked for both ways.
    latin = text if text.isascii() else re.sub(OTHER_SCRIPT, " ", text)
    if latin == text:
        return find(text)
    return [_without_neighbours(text, span) for span in find(text)] + find(latin)


def _without_neighbours(text: str, span: Span) -> Span:
    """Leave out the words of another script that only touch an address or a number."""
    value = text[span.start : span.end]
    if span.type not in _WRITTEN_IN_ASCII or value.isupper():
        return span
    start, end = _TOUCHING.fullmatch(value).span(1)  # type: ignore[union-attr]
    return replace(span, start=span.start + start, end=span.start + end)
