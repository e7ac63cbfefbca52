"""Detectors that need no model."""

from collections.abc import Iterator

from pii.rules import addresses, contact, context, dates, identifiers, names
from pii.rules.base import apply_rules
from pii.spans import Span

PATTERNS = contact.RULES + dates.RULES + identifiers.RULES + context.RULES + addresses.RULES


def find_paper_patterns(text: str) -> Iterator[Span]:
    return apply_rules((contact.EMAIL, contact.PHONE), text)


def find_patterns(text: str) -> Iterator[Span]:
    yield from apply_rules(PATTERNS, text)
    yield from contact.find_valid_phones(text)
    yield from identifiers.find_ibans(text)
    yield from names.find_announced_names(text)
