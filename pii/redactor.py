"""Texts in, redacted texts out."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from corpus.errors import InputError
from pii.spans import Span

PRESETS = ("off", "paper", "default", "strict")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Redaction:
    """A text after replacement, and what was replaced, by offsets in the original."""

    text: str = field(repr=False)
    spans: tuple[Span, ...]


class Redactor:
    """Finds and replaces identifying spans, in each text alone. Models load on first use."""

    def __init__(self, preset: str = "default") -> None:
        if preset not in PRESETS:
            raise InputError(f"The PII preset must be one of {', '.join(PRESETS)}; got {preset!r}.")
        self.preset = preset

    @cached_property
    def nlp(self) -> Any:
        from pii.pipeline import blank_pipeline

        nlp = blank_pipeline()
        if self.preset != "off":
            nlp.add_pipe(
                "pii_rules", config={"rules": "paper" if self.preset == "paper" else "all"}
            )
        if self.preset in ("paper", "strict"):
            nlp.add_pipe("pii_spacy")
        if self.preset in ("default", "strict"):
            nlp.add_pipe("pii_transformer")
        nlp.add_pipe("pii_unite")
        return nlp

    def redact(self, texts: Iterable[str]) -> Iterator[Redaction]:
        for text in texts:
            with self.nlp.memory_zone():
                spans = self.nlp(_LONE_SURROGATE.sub("\ufffd", text))._.pii
            pieces, position = [], 0
            for span in spans:
                pieces += [text[position : span.start], f"<{span.type}>"]
                position = span.end
            yield Redaction("".join(pieces) + text[position:], spans)
