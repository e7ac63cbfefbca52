"""A rule: a regular expression, the type that it finds, and an optional check of the value.

Every repetition in a built-in pattern is bounded, or can start only once in a run of the characters
that it repeats. That keeps matching linear in the length of the text, which
benchmarks/pii/scaling.py checks.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from pii.spans import Span


@dataclass(frozen=True)
class Rule:
    """`pattern` is verbose and ignores case. Its group `value`, if any, is the part to mask.

    `needs` only saves time: a cheap pattern that is found in the lower-cased text whenever
    `pattern` matches.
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

    @cached_property
    def needed(self) -> re.Pattern[str]:
        return re.compile(self.needs)

    def __call__(self, text: str) -> Iterator[Span]:
        group = "value" if "value" in self.compiled.groupindex else 0
        for match in self.compiled.finditer(text):
            if self.check is None or self.check(match[group]):
                yield Span(*match.span(group), self.type, self.score, f"rule:{self.name}")


def apply_rules(rules: Iterable[Rule], text: str) -> Iterator[Span]:
    lowered = text.lower()
    worthwhile: dict[str, bool] = {}
    for rule in rules:
        if rule.needs not in worthwhile:
            worthwhile[rule.needs] = bool(rule.needed.search(lowered))
        if worthwhile[rule.needs]:
            yield from rule(text)
