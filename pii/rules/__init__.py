"""Detectors that need no model."""

from collections.abc import Iterator, Sequence

from pii.rules import addresses, contact, context, dates, identifiers, names
from pii.rules.base import apply_rules
from pii.spans import Span, coverage

PATTERNS = contact.RULES + dates.RULES + identifiers.RULES + context.RULES + addresses.RULES


# These take any long number or code, so they can bridge two values that other rules tell apart.
_CATCH_ALLS = ("rule:phone", "rule:code", "rule:random_string")


def without_needless_catch_alls(text: str, spans: Sequence[Span]) -> list[Span]:
    kept = [span for span in spans if span.source not in _CATCH_ALLS]
    covered = coverage(len(text), (span for span in kept if span.score > 0.5))
    return kept + [
        span
        for span in spans
        if span.source in _CATCH_ALLS
        and not all(covered[i] or text[i] == " " for i in range(span.start, span.end))
    ]


def find_paper_patterns(text: str) -> Iterator[Span]:
    return apply_rules((contact.EMAIL, contact.PHONE), text)


def find_patterns(text: str) -> Iterator[Span]:
    yield from apply_rules(PATTERNS, text)
    yield from contact.find_valid_phones(text)
    yield from identifiers.find_ibans(text)
    yield from names.find_announced_names(text)
