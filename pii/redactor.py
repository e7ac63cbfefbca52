"""Texts in, redacted texts out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from corpus.tables.cells import clean
from pii.detection.options import ByType, Detection, by_type, check_choice, listed, type_name
from pii.entity_types import TYPES
from pii.languages.language import AUTO, language_of
from pii.replacement.replacer import Replacer, splice
from pii.replacement.restoring import digest
from pii.replacement.values import Value, decoded
from pii.result import Redaction
from pii.rules.fields import is_one_value, is_value
from pii.spans import Span
from pii.text import json_text
from pii.unread_languages import warning_of_unread

if TYPE_CHECKING:
    from spacy.language import Language

_BETWEEN_FIELDS = "\n\n"


class SideCell(NamedTuple):
    """A field beside a record's text. One with a type, told by its header, is masked whole."""

    text: str
    type: str | None = None


class Redactor:
    """Finds and replaces identifying spans. A record's result depends on no other record.

    Building one checks the options and loads nothing; models load on first use, once a process.

    Args:
        preset: "default", "fast", "strict", "paper", or "off" for only your own detectors.
        types: The types that the preset's detectors may report. Yours always report.
        patterns: Regular expressions by type. A group named `value` is the part to mask.
        allow: Phrases to leave standing.
        deny: Phrases to mask, by type or as a list (type CUSTOM). They win over `allow`.
        model: A token-classification model, by Hugging Face name or folder.
        taggers: Folders written by `crowdveil tagger`.
        replacement: "placeholder", "numbered", "restorable", "surrogate" or "pseudonym".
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

    @property
    def lists(self) -> tuple[list[str], list[str]]:
        """The phrases that are allowed, and those that are denied."""
        return self._detection.allow, [*chain(*self._detection.deny.values())]

    @cached_property
    def nlp(self) -> "Language":
        """A blank English spaCy pipeline with this redactor's components."""
        import spacy

        return self.add_to(spacy.blank("en"))

    def add_to(self, nlp: "Language") -> "Language":
        """Add the components, which set `doc.spans["pii"]` and, to the character, `doc._.pii`."""
        import pii.detection.spacy_components  # noqa: F401  (registers the factories)

        for factory, name, config in self._detection.components():
            nlp.add_pipe(factory, name, config=config)
        return nlp

    def redact(self, texts: Iterable[str]) -> Iterator[Redaction]:
        """One result for each text, in order, as it is read."""
        if isinstance(texts, str):
            raise TypeError("redact takes several texts; for one, use redact([text])")
        return warning_of_unread(self.redact_record([text])[0] for text in texts)

    def redact_record(
        self,
        fields: Sequence[str],
        *,
        person: str | None = None,
        cells: Sequence[SideCell] = (),
        salt: bytes | None = None,
    ) -> list[Redaction]:
        """Redact the fields of one record together, so that they share mentions and numbers.

        A field that is a JSON object or list stays one. Records with the same `person` have their
        dates shifted by the same number of days. The results of `cells` follow those of `fields`.
        A secret `salt` that no other record has makes the placeholders restorable.
        """
        # Read apart, since codes and capitals would hide the text's language and letter case.
        whole = [(s.type, cell.text[s.start : s.end]) for cell in cells for s in _whole(cell)]
        known = [value for value in whole if is_value(*value)]
        beside = list(self._read(cells, known))
        known += [
            (span.type, part.text[span.start : span.end])
            for part in beside
            for span in part.spans
            if "rule:field" in span.source
        ]
        parts = [*self._read([SideCell(text) for text in fields], known), *beside]
        values = [
            (span.type, decoded(span.type, part.text[span.start : span.end]))
            for part in parts
            for span in part.spans
        ]
        language = parts[0].language if parts else "en"
        made = iter(self._replace(values, language_of(language), person, salt))
        results = []
        for part in parts:
            stand_ins = [next(made) for _ in part.spans]
            if part.spans and (scalars := json_text.scalars(part.text)):
                stand_ins = json_text.escaped(part.spans, stand_ins, scalars)
            redacted = splice(part.text, part.spans, stand_ins)
            results.append(replace(part, text=redacted, stand_ins=tuple(stand_ins)))
        return results

    def _read(self, cells: Sequence[SideCell], known: list[Value]) -> Iterator[Redaction]:
        """Read the cells as one text. Each result has its spans, and its text still unchanged."""
        if not cells:
            return
        from spacy.tokens import Doc
        from spacy.vocab import Vocab

        nlp = self.nlp
        offsets = list(accumulate((len(c.text) + len(_BETWEEN_FIELDS) for c in cells), initial=0))
        # One token and a vocabulary of its own: the components need no tokens, spaCy's tokenizer
        # is quadratic on runs of punctuation, and a shared vocabulary would keep every word.
        doc = Doc(Vocab(), [clean(_BETWEEN_FIELDS.join(c.text for c in cells)) or " "], [False])
        doc._.pii_known = known
        doc._.pii_cells = [
            span.moved(offset)
            for cell, offset in zip(cells, offsets, strict=False)
            for span in _whole(cell)
        ]
        doc = nlp(doc)
        found, language, unread = doc._.pii, doc._.pii_language, doc._.pii_unread
        for (text, _), offset in zip(cells, offsets, strict=False):
            spans = list(_within(found, offset, offset + len(text)))
            if spans and (scalars := json_text.scalars(text)):
                spans = json_text.confine(text, spans, scalars)
            yield Redaction(text, tuple(spans), (), language, unread, digest(text))


def _whole(cell: SideCell) -> list[Span]:
    """The cell's value, or each value of a list. In an object, the keys tell what is what."""
    text, kind = cell
    if kind is None:
        return []
    scalars = json_text.scalars(text)
    if scalars is None:
        places = [(len(text) - len(text.lstrip()), len(text.rstrip()))]
    else:
        places = [] if "{" in text else [(scalar.start, scalar.end) for scalar in scalars]
    return [Span(a, b, kind, 1.0, "header") for a, b in places if is_one_value(kind, text[a:b])]


def _within(spans: Iterable[Span], start: int, end: int) -> Iterator[Span]:
    for span in spans:
        left, right = max(span.start, start), min(span.end, end)
        if left < right:
            yield replace(span, start=left - start, end=right - start)
