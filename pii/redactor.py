"""Texts in, redacted texts out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from corpus.tables.cells import clean
from pii.detection.options import ByType, Detection, by_type, check_choice, listed, type_name
from pii.entities import TYPES
from pii.languages.language import AUTO, language_of
from pii.redaction import Redaction
from pii.replacement.replacer import Replacer, splice
from pii.replacement.values import decoded
from pii.spans import Span
from pii.text import json_text
from pii.unread import warning_of_unread

if TYPE_CHECKING:
    from spacy.language import Language

_BETWEEN_FIELDS = "\n\n"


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
        key: The secret behind pseudonyms and shifted dates.
        replacements: Another replacement for some types. DATE also takes "shift" and "year".
        language: A two-letter code, or "auto" to detect each record's.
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
        replacements: Mapping[str, str] | None = None,
        language: str = AUTO,
    ) -> None:
        if not isinstance(deny, Mapping):
            deny = {"CUSTOM": phrases} if (phrases := listed(deny)) else {}
        self._detection = Detection(
            preset=preset,
            types=None if types is None else [type_name(name) for name in listed(types)],
            model=None if model is None else str(model),
            language=language.strip().lower(),
            taggers=[Path(taggers)] if isinstance(taggers, str | Path) else [*map(Path, taggers)],
            patterns=by_type(patterns or {}),
            allow=listed(allow),
            deny=by_type(deny),
        )
        ways = {type_name(kind): way for kind, way in (replacements or {}).items()}
        if model is None and not self._detection.taggers:
            for kind in ways:
                check_choice("PII type", kind, [*TYPES, *self._detection.own_types])
        self._replace = Replacer(replacement, key, ways)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "nlp"}

    @cached_property
    def nlp(self) -> "Language":
        """A blank English spaCy pipeline with this redactor's components."""
        import spacy

        return self.add_to(spacy.blank("en"))

    def add_to(self, nlp: "Language") -> "Language":
        """Add the components, which set `doc.spans["pii"]` and, to the character, `doc._.pii`."""
        import pii.detection.pipeline  # noqa: F401  (registers the factories)

        for factory, name, config in self._detection.components():
            nlp.add_pipe(factory, name, config=config)
        return nlp

    def redact(self, texts: Iterable[str]) -> Iterator[Redaction]:
        """One result for each text, in order, as it is read."""
        if isinstance(texts, str):
            raise TypeError("redact takes several texts; for one, use redact([text])")
        return warning_of_unread(self.redact_record([text])[0] for text in texts)

    def redact_record(self, fields: Sequence[str], *, person: str | None = None) -> list[Redaction]:
        """Redact the fields of one record together, so that they share mentions and numbers.

        A field that is a JSON object or list stays one. Records with the same `person` have their
        dates shifted by the same number of days.
        """
        doc = self._read(_BETWEEN_FIELDS.join(fields))
        found, language = doc._.pii, doc._.pii_language
        parts, offset = [], 0
        for text in fields:
            spans = list(_within(found, offset, offset + len(text)))
            scalars = json_text.scalars(text) if spans else None
            parts.append(
                (text, json_text.confine(text, spans, scalars) if scalars else spans, scalars)
            )
            offset += len(text) + len(_BETWEEN_FIELDS)
        values = [
            (span.type, decoded(span.type, text[span.start : span.end]))
            for text, spans, _ in parts
            for span in spans
        ]
        made = iter(self._replace(values, language_of(language), person))
        results = []
        for text, spans, scalars in parts:
            stand_ins = [next(made) for _ in spans]
            if scalars:
                stand_ins = json_text.escaped(spans, stand_ins, scalars)
            redacted = splice(text, spans, stand_ins)
            results.append(
                Redaction(redacted, tuple(spans), tuple(stand_ins), language, doc._.pii_unread)
            )
        return results

    def _read(self, text: str) -> Any:
        from spacy.tokens import Doc
        from spacy.vocab import Vocab

        nlp = self.nlp
        # One token and a vocabulary of its own: the components need no tokens, spaCy's tokenizer
        # is quadratic on runs of punctuation, and a shared vocabulary would keep every word.
        return nlp(Doc(Vocab(), [clean(text) or " "], [False]))


def _within(spans: Iterable[Span], start: int, end: int) -> Iterator[Span]:
    for span in spans:
        left, right = max(span.start, start), min(span.end, end)
        if left < right:
            yield replace(span, start=left - start, end=right - start)
