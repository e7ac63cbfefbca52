"""The detectors as spaCy components. `pii_unite` comes last and publishes what they found.

They read only `doc.text`, so they work in any pipeline, whatever its tokenizer.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

from spacy.language import Language as Pipeline
from spacy.tokens import Doc

from corpus.errors import CrowdveilError
from pii import rules
from pii.detection import extend_spans
from pii.detection.user_lists import AllowList, DenyList, find_own_patterns
from pii.entity_types import MODEL_TYPES
from pii.languages.language import AUTO, Language, described, english, language_of
from pii.languages.passages import Passage, main_language, split_by_language
from pii.ner import spacy_model, thresholds, without_a_model
from pii.ner.model_choice import is_wanted, multilingual_reader, open_readers
from pii.ner.small_then_multilingual import find_with_both
from pii.rules.false_positives import without_lookalikes
from pii.spans import Span, coverage, outside, unite
from pii.text.folding import fold, readable
from pii.text.views import View

Component = Callable[[Doc], Doc]
Find = Callable[[str, Language], Iterable[Span]]
_WORK, _RESULT = "pii.findings", "pii.spans"
# Values that no model need read. An e-mail address may show a name that the record has elsewhere.
_WITHOUT_NAMES = ("DATE", "TIME", "URL", "ID", "IBAN", "IP", "MAC", "SECRET", "CRYPTO", "PLATE")

Doc.set_extension(
    "pii", getter=lambda doc: tuple(Span(*row) for row in doc.user_data[_RESULT]), force=True
)
Doc.set_extension("pii_language", default="en", force=True)
# What a table's headers tell: the spans of whole cells, and their types and values.
Doc.set_extension("pii_cells", default=(), force=True)
Doc.set_extension("pii_known", default=(), force=True)
Doc.set_extension("pii_unread", default=(), force=True)


@dataclass
class Findings:
    """One record on its way down the pipeline."""

    original: str
    view: View
    passages: list[Passage]
    known: Sequence[tuple[str, str]]  # the types and values of the record's other cells
    built_in: list[Span] = field(default_factory=list)  # offsets in the view
    own: list[Span] = field(default_factory=list)  # kept whatever the types; in the original
    unread: set[str] = field(default_factory=set)  # its languages that have no model
    is_withheld: bool = False  # masked whole, so that nothing is left to look for

    @property
    def text(self) -> str:
        return self.view.text

    def restore(self, spans: Iterable[Span]) -> list[Span]:
        return [piece for span in spans for piece in self.view.restore(span)]

    def add(self, offset: int, spans: Iterable[Span]) -> None:
        self.built_in += (span.moved(offset) for span in spans)

    def search_passages(self, find: Find) -> None:
        for start, end, language in self.passages:
            self.add(start, find(self.text[start:end], language))


def _findings(doc: Doc) -> Findings:
    if _WORK not in doc.user_data:
        view = readable(text := doc.text)
        passages = [Passage(0, len(view.text), english())]
        doc.user_data[_WORK] = Findings(text, view, passages, doc._.pii_known)
    return doc.user_data[_WORK]


def _step(work: Callable[[Findings], None], *, always: bool = False) -> Component:
    def component(doc: Doc) -> Doc:
        record = _findings(doc)
        if always or not record.is_withheld:
            work(record)
        return doc

    return component


def _detector(find: Callable[[str], Iterable[Span]]) -> Component:
    return _step(lambda record: record.built_in.extend(find(record.text)))


@Pipeline.factory("pii_language")
def _language(nlp: Pipeline, name: str, language: str) -> Component:
    def assign(record: Findings) -> None:
        if language == AUTO:
            record.passages = split_by_language(record.text)
        else:
            record.passages = [Passage(0, len(record.text), language_of(language))]

    return _step(assign)


@Pipeline.factory("pii_rules")
def _rules(nlp: Pipeline, name: str, paper: bool) -> Component:
    def find(record: Findings) -> None:
        present = (passage.language for passage in record.passages)
        for language in dict.fromkeys(described().get(p.code, english()) for p in present):
            record.built_in += rules.find_patterns(record.text, language)

    return _detector(rules.find_paper_patterns) if paper else _step(find)


@Pipeline.factory("pii_gazetteer")
def _gazetteer(nlp: Pipeline, name: str) -> Component:
    def find(text: str, language: Language) -> Iterable[Span]:
        return language.lexicon.find_sure(text)

    return _step(lambda record: record.search_passages(find))


@Pipeline.factory("pii_spacy")
def _spacy(nlp: Pipeline, name: str) -> Component:
    spacy_model.load_model(spacy_model.MODEL)
    return _detector(spacy_model.find_entities)


@Pipeline.factory("pii_transformer")
def _transformer(
    nlp: Pipeline, name: str, model: str | None, types: list[str] | None, reading: str
) -> Component:
    """Finds names and places in English. `reading` is the preset."""
    strict = reading == "strict"
    small, large, named = open_readers(model, types, strict=strict, fast=reading == "fast")
    value_types = {kind for kind in _WITHOUT_NAMES if is_wanted(kind, types, strict=strict)}

    def is_settled(span: Span) -> bool:
        is_sure = span.score >= 0.7 and span.type != "EMAIL"
        return is_sure and is_wanted(span.type, types, strict=strict)

    def read(record: Findings) -> None:
        settled = bytes(coverage(len(record.text), filter(is_settled, record.built_in)))
        masked = bytes(coverage(len(record.text), record.built_in))
        sure = (s for s in record.built_in if s.type in value_types and s.score >= 0.9)
        values = bytes(coverage(len(record.text), sure))
        for start, end, language in record.passages:
            if small is None or language is not english():
                continue
            text, part = record.text[start:end], slice(start, end)
            if large:
                spans = find_with_both(
                    small, large, text, masked[part], values[part], strict=strict
                )
            else:
                spans = thresholds.find_with_small(
                    small, text, language.lexicon, values[part], settled[part]
                )
            record.add(start, spans)
        if named:
            lexicon = english().lexicon
            record.built_in += thresholds.find_with_named(
                named, record.text, lexicon, strict=strict
            )

    return _step(read)


@Pipeline.factory("pii_other_languages")
def _other_languages(
    nlp: Pipeline, name: str, language: str, has_own_model: bool, organisations: bool, fast: bool
) -> Component:
    """A user who names both a language and a model is taken to say that the model reads it."""
    is_trusted = has_own_model and language not in (AUTO, "en")
    readable_codes = {"en"} if fast else described().keys()
    types = MODEL_TYPES if organisations else MODEL_TYPES - {"ORGANIZATION"}
    if not fast and language != "en" and not is_trusted:
        multilingual_reader(types)  # a download at the first foreign record would tell of it

    def find(text: str, language: Language) -> Iterable[Span]:
        if language.code in readable_codes:
            yield from without_a_model.find_other_scripts(text)
            if language is not english():
                reader = multilingual_reader(types)
                yield from thresholds.find_with_multilingual(reader, text, language)

    def read(record: Findings) -> None:
        if is_trusted:
            return
        whole = 0
        for code, spans in without_a_model.find_unread(
            record.text, record.passages, readable_codes
        ):
            record.unread.add(code)
            record.own += record.restore(spans)
            whole += sum(span.source == without_a_model.WHOLE_PASSAGE for span in spans)
        record.is_withheld = whole == len(record.passages)
        if not record.is_withheld:
            record.search_passages(find)

    return _step(read)


@Pipeline.factory("pii_complete")
def _complete(nlp: Pipeline, name: str, allow: list[str]) -> Component:
    allowed = AllowList(allow)

    def complete(record: Findings) -> None:
        text, language = record.text, main_language(record.passages)
        seeds = outside(record.built_in, allowed.find(text))
        seeds = without_lookalikes(text, seeds, language)
        record.built_in = seeds + extend_spans.complete(text, seeds, language, record.known)

    return _step(complete)


@Pipeline.factory("pii_lists")
def _lists(
    nlp: Pipeline, name: str, patterns: dict[str, list[str]], deny: dict[str, list[str]]
) -> Component:
    denied = DenyList(deny)

    def find(record: Findings) -> None:
        # A pattern may name markup, or a character that folding changes.
        views = (View(record.original), fold(record.original), record.view)
        for view in {view.text: view for view in views}.values():
            found = [*find_own_patterns(patterns, view.text), *denied.find(view.text)]
            record.own += (piece for span in found for piece in view.restore(span))

    return _step(find, always=True)


@Pipeline.factory("pii_tagger")
def _tagger(nlp: Pipeline, name: str, folder: str) -> Component:
    # Imported by name, since `pii.taggers` is a layer above this one and builds on it.
    tagger = import_module("pii.taggers").load_tagger(Path(folder))

    def predict(record: Findings) -> None:
        spans = tagger.predict(record.original)
        if not all(0 <= span.start <= span.end <= len(record.original) for span in spans):
            raise CrowdveilError(f"The tagger in {folder} gave a span outside its text.")
        record.own += (
            Span(span.start, span.end, span.type, float(span.score), span.source or "tagger")
            for span in spans
        )

    return _step(predict, always=True)


@Pipeline.factory("pii_unite")
def _unite(
    nlp: Pipeline, name: str, types: list[str] | None, allow: list[str], headers: bool = True
) -> Component:
    allowed = AllowList(allow)

    def publish(doc: Doc) -> Doc:
        record = _findings(doc)
        wanted = [span for span in record.built_in if is_wanted(span.type, types, strict=True)]
        found = record.restore(rules.without_needless_catch_alls(record.text, wanted))
        found += (s for s in doc._.pii_cells if headers and is_wanted(s.type, types, strict=True))
        kept = outside(found + record.own, record.restore(allowed.find(record.text)))
        spans = unite(kept + [span for span in record.own if span.source == "deny"])
        del doc.user_data[_WORK]
        doc.user_data[_RESULT] = [(s.start, s.end, s.type, s.score, s.source) for s in spans]
        doc._.pii_language = main_language(record.passages).code
        doc._.pii_unread = tuple(sorted(record.unread))
        tokens = (doc.char_span(s.start, s.end, s.type, alignment_mode="expand") for s in spans)
        doc.spans["pii"] = [span for span in tokens if span is not None]
        return doc

    return publish
