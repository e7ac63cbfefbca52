"""What a Redactor gives for one text."""

from dataclasses import dataclass, field

from pii.spans import Span


@dataclass(frozen=True)
class Redaction:
    """A text after replacement, and what was replaced, by offsets in the original.

    `stand_ins` has what was written for each span. `language` is the code of the record's main
    language, and `unread` has those of its languages that no model could read.
    """

    text: str = field(repr=False)
    spans: tuple[Span, ...]
    stand_ins: tuple[str, ...] = field(default=(), repr=False, compare=False)
    language: str = field(default="en", compare=False)
    unread: tuple[str, ...] = field(default=(), compare=False)
    original_digest: str = field(default="", repr=False, compare=False)
