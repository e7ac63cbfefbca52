"""A rule: a regular expression, the type that it finds, and an optional check of the value.

Every repetition in a built-in pattern is bounded, or possessive behind a guard that lets it start
only once in a run of such characters. That keeps matching linear in the length of the text.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from pii.spans import Span


@dataclass(frozen=True)
class Rule:
    """`pattern` is verbose and ignores case. Its group `value`, if any, is the part to mask.

    `needs` is a cheap pattern that any text with a match also matches; it only saves time.
    """

    name: str
    type: str
    pattern: str
    score: float = 0.9
    check: Callable[[str], bool] | None = None
    needs: str = ""

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern, re.VERBOSE | re.IGNORECASE)

    def __call__(self, text: str) -> Iterator[Span]:
        if self.needs and not re.search(self.needs, text):
            return
        group = "value" if "value" in self.compiled.groupindex else 0
        for match in self.compiled.finditer(text):
            if self.check is None or self.check(match[group]):
                yield Span(*match.span(group), self.type, self.score, f"rule:{self.name}")


def count_digits(value: str) -> int:
    return sum(character.isdigit() for character in value)
