"""The detectors as spaCy components. `pii_unite` comes last and publishes what they found.

They read only `doc.text`, so they work in any pipeline, whatever its tokenizer.
"""

import logging
from collections.abc import Callable, Iterable
from dataclasses import astuple, dataclass, field
from functools import partial, reduce
from importlib import import_module
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from corpus.errors import CrowdveilError, InputError
from pii import growth, rules
from pii.entities import TYPES
from pii.folding import Folded, fold
from pii.lexicon import load_lexicon
from pii.lists import AllowList, DenyList, find_own_patterns, outside
from pii.ner import cascade, spacy_model
from pii.ner.runtime import load_model
from pii.ner.transformer import Reader, model_types
from pii.options import DEFAULT_MODEL, MODEL_TYPES
from pii.spans import Span, unite

Component = Callable[[Doc], Doc]
_WORK, _RESULT = "pii.findings", "pii.spans"
_STRICT_LENIENCY = 0.4
_log = logging.getLogger(__name__)

Doc.set_extension(
    "pii", getter=lambda doc: tuple(Span(*row) for row in doc.user_data[_RESULT]), force=True
)


@dataclass
class Findings:
    """One record on its way down the pipeline."""

    original: str
    folded: Folded
    built_in: list[Span] = field(default_factory=list)  # offsets in the folded text
    own: list[Span] = field(default_factory=list)  # the user's detectors; offsets in the original

    @property
    def text(self) -> str:
        return self.folded.text


def _findings(doc: Doc) -> Findings:
    if _WORK not in doc.user_data:
        doc.user_data[_WORK] = Findings(text := doc.text, fold(text))
    return doc.user_data[_WORK]


def _step(work: Callable[[Findings], None]) -> Component:
    def component(doc: Doc) -> Doc:
        work(_findings(doc))
        return doc

    return component


def _detector(find: Callable[[str], Iterable[Span]]) -> Component:
    return _step(lambda record: record.built_in.extend(find(record.text)))


@Language.factory("pii_rules")
def _rules(nlp: Language, name: str, paper: bool) -> Component:
    return _detector(rules.find_paper_patterns if paper else rules.find_patterns)


@Language.factory("pii_gazetteer")
def _gazetteer(nlp: Language, name: str) -> Component:
    return _detector(load_lexicon().find_sure)


@Language.factory("pii_spacy")
def _spacy(nlp: Language, name: str) -> Component:
    spacy_model.load_model()
    return _detector(spacy_model.find_entities)


@Language.factory("pii_transformer")
def _transformer(
    nlp: Language, name: str, model: str, types: list[str] | None, reading: str
) -> Component:
    """`reading` is "doubts", "whole", or "strict": the whole with lower thresholds."""
    loaded = load_model(model)
    known = model_types(loaded)
    listing = f"The model's types are {', '.join(sorted(known)) or 'none that identify anyone'}."
    if unknown := set(types or ()) - known - set(TYPES):
        raise InputError(
            f"Neither crowdveil nor the model {model} knows the type {min(unknown)}. {listing}"
        )
    strict = reading == "strict"
    wanted = {kind for kind in known if _is_wanted(kind, types, strict=strict)}
    if not wanted:
        raise InputError(
            f"The model {model} finds none of the types that are wanted. {listing} "
            "Add one of them to the types, or leave the model out."
        )
    if unused := known - wanted - set(TYPES):
        _log.warning(
            "What the model %s marks as %s is left in. To mask it, add that to the types.",
            *(model, ", ".join(sorted(unused))),
        )
    steps = [_reading(Reader(loaded, wanted), reading, types)]
    if lacking := {kind for kind in MODEL_TYPES - known if _is_wanted(kind, types, strict=strict)}:
        steps.append(_reading(Reader(load_model(DEFAULT_MODEL), lacking), reading, types))
    return lambda doc: reduce(lambda doc, step: step(doc), steps, doc)


def _reading(reader: Reader, reading: str, types: list[str] | None) -> Component:
    if reading != "doubts":
        leniency = _STRICT_LENIENCY if reading == "strict" else 1.0
        return _detector(partial(cascade.find_everywhere, reader, leniency=leniency))

    def read_doubts(record: Findings) -> None:
        settled = [span for span in record.built_in if _is_wanted(span.type, types, strict=False)]
        record.built_in += cascade.find_doubtful(reader, record.text, settled)

    return _step(read_doubts)


def _is_wanted(kind: str, types: list[str] | None, *, strict: bool) -> bool:
    return kind in types if types is not None else strict or kind != "ORGANIZATION"


@Language.factory("pii_complete")
def _complete(nlp: Language, name: str, allow: list[str]) -> Component:
    allowed = AllowList(allow)

    def complete(record: Findings) -> None:
        seeds = outside(record.built_in, allowed.find(record.text))
        record.built_in = seeds + growth.complete(record.text, seeds)

    return _step(complete)


@Language.factory("pii_lists")
def _lists(
    nlp: Language, name: str, patterns: dict[str, list[str]], deny: dict[str, list[str]]
) -> Component:
    denied = DenyList(deny)

    def find(record: Findings) -> None:
        found = [*find_own_patterns(patterns, record.text), *denied.find(record.text)]
        record.own += map(record.folded.restore, found)
        if record.text != record.original:  # a pattern may name a character that folding changes
            record.own += find_own_patterns(patterns, record.original)

    return _step(find)


@Language.factory("pii_tagger")
def _tagger(nlp: Language, name: str, folder: str) -> Component:
    tagger = import_module("pii.taggers").load_tagger(Path(folder))

    def predict(record: Findings) -> None:
        spans = tagger.predict(record.original)
        if not all(0 <= span.start <= span.end <= len(record.original) for span in spans):
            raise CrowdveilError(f"The tagger in {folder} gave a span outside its text.")
        record.own += (
            Span(span.start, span.end, span.type, float(span.score), span.source or "tagger")
            for span in spans
        )

    return _step(predict)


@Language.factory("pii_unite")
def _unite(nlp: Language, name: str, types: list[str] | None, allow: list[str]) -> Component:
    allowed = AllowList(allow)

    def publish(doc: Doc) -> Doc:
        record = _findings(doc)
        restore = record.folded.restore
        wanted = [span for span in record.built_in if _is_wanted(span.type, types, strict=True)]
        found = [restore(span) for span in rules.without_needless_catch_alls(record.text, wanted)]
        kept = outside(found + record.own, [restore(span) for span in allowed.find(record.text)])
        spans = unite(kept + [span for span in record.own if span.source == "deny"])
        del doc.user_data[_WORK]
        doc.user_data[_RESULT] = [astuple(span) for span in spans]
        tokens = (doc.char_span(s.start, s.end, s.type, alignment_mode="expand") for s in spans)
        doc.spans["pii"] = [span for span in tokens if span is not None]
        return doc

    return publish
