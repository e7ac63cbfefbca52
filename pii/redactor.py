"""Texts in, redacted texts out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from corpus.values import clean
from pii.options import ByType, Detection, by_type, listed, type_name
from pii.replacement import make_replacer, splice
from pii.spans import Span

if TYPE_CHECKING:
    from spacy.language import Language

_BETWEEN_FIELDS = "\n\n"


@dataclass(frozen=True)
class Redaction:
    """A text after replacement, and what was replaced, by offsets in the original."""

    text: str = field(repr=False)
    spans: tuple[Span, ...]


class Redactor:
    """Finds and replaces identifying spans. A record's result depends on no other record.

    Building one checks the options and loads nothing; models load on first use, once a process.

    Args:
        preset: "paper", "default", "strict", or "off" for only your patterns, lists and taggers.
        types: The types that the preset's detectors may report. Yours always report.
        patterns: Regular expressions by type. A group named `value` is the part to mask.
        allow: Phrases to leave standing.
        deny: Phrases to mask, by type or as a list (type CUSTOM). They win over `allow`.
        model: A token-classification model, by Hugging Face name or folder.
        taggers: Folders written by `crowdveil tagger`.
        replacement: "placeholder", "numbered", "surrogate" or "pseudonym".
        key: The secret behind pseudonyms.
    """

    def __init__(
        self,
        preset: str = "default",
        *,
        types: Iterable[str] | None = None,
        patterns: ByType | None = None,
        allow: Iterable[str] = (),
        deny: ByType | Iterable[str] = (),
        model: str | Path | None = None,
        taggers: Iterable[str | Path] = (),
        replacement: str = "placeholder",
        key: bytes | None = None,
    ) -> None:
        if not isinstance(deny, Mapping):
            deny = {"CUSTOM": phrases} if (phrases := listed(deny)) else {}
        self._detection = Detection(
            preset=preset,
            types=None if types is None else [type_name(name) for name in listed(types)],
            model=None if model is None else str(model),
            taggers=[Path(taggers)] if isinstance(taggers, str | Path) else [*map(Path, taggers)],
            patterns=by_type(patterns or {}),
            allow=listed(allow),
            deny=by_type(deny),
        )
        self._replace = make_replacer(replacement, key)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "nlp"}

    @cached_property
    def nlp(self) -> "Language":
        """A blank English spaCy pipeline with this redactor's components."""
        import spacy

        return self.add_to(spacy.blank("en"))

    def add_to(self, nlp: "Language") -> "Language":
        """Add the components, which set `doc.spans["pii"]` and, to the character, `doc._.pii`."""
        import pii.pipeline  # noqa: F401  (registers the factories)

        for factory, name, config in self._detection.components():
            nlp.add_pipe(factory, name, config=config)
        return nlp

    def redact(self, texts: Iterable[str]) -> Iterator[Redaction]:
        """One result for each text, in order, as it is read."""
        if isinstance(texts, str):
            raise TypeError("redact takes several texts; for one, use redact([text])")
        return (self.redact_record([text])[0] for text in texts)

    def redact_record(self, fields: Sequence[str]) -> list[Redaction]:
        """Redact the fields of one record together, so that they share mentions and numbers."""
        found = self._find(_BETWEEN_FIELDS.join(fields))
        by_field, offset = [], 0
        for text in fields:
            by_field.append(tuple(_within(found, offset, offset + len(text))))
            offset += len(text) + len(_BETWEEN_FIELDS)
        pairs = list(zip(fields, by_field, strict=True))
        values = [(s.type, text[s.start : s.end]) for text, spans in pairs for s in spans]
        substitutes = iter(self._replace(values))
        return [
            Redaction(splice(text, spans, [next(substitutes) for _ in spans]), spans)
            for text, spans in pairs
        ]

    def _find(self, text: str) -> tuple[Span, ...]:
        from spacy.tokens import Doc
        from spacy.vocab import Vocab

        nlp = self.nlp
        # One token and a vocabulary of its own: the components need no tokens, spaCy's tokenizer
        # is quadratic on runs of punctuation, and a shared vocabulary would keep every word.
        return nlp(Doc(Vocab(), [clean(text)], [False]))._.pii if text else ()


def _within(spans: Iterable[Span], start: int, end: int) -> Iterator[Span]:
    for span in spans:
        left, right = max(span.start, start), min(span.end, end)
        if left < right:
            yield replace(span, start=left - start, end=right - start)
