"""The detectors as spaCy components."""

import re
from collections.abc import Callable, Iterable
from functools import partial

from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from pii.folding import fold
from pii.ner import spacy_model, transformer
from pii.rules import RULE_SETS
from pii.spans import Span, unite

Component = Callable[[Doc], Doc]
_TOKEN = re.compile(r"(\w+|\s+|.)( ?)", re.DOTALL)

Doc.set_extension("pii", default=(), force=True)


def blank_pipeline() -> Language:
    """A pipeline whose tokenizer, unlike spaCy's English one, takes linear time on any text."""
    nlp = Language(Vocab(), max_length=10**9)
    nlp.tokenizer = partial(_tokenize, nlp.vocab)
    return nlp


def _tokenize(vocab: Vocab, text: str) -> Doc:
    tokens = _TOKEN.findall(text)
    return Doc(vocab, [word for word, _ in tokens], [bool(space) for _, space in tokens])


def _detect(detector: Callable[[str], Iterable[Span]], doc: Doc) -> Doc:
    folded = fold(doc.text)
    doc._.pii = (*doc._.pii, *map(folded.restore, detector(folded.text)))
    return doc


@Language.factory("pii_rules", default_config={"rules": "all"})
def _rules(nlp: Language, name: str, rules: str) -> Component:
    return partial(_detect, lambda text: (s for rule in RULE_SETS[rules] for s in rule(text)))


@Language.factory("pii_spacy")
def _spacy(nlp: Language, name: str) -> Component:
    spacy_model.load_model()
    return partial(_detect, spacy_model.find_entities)


@Language.factory("pii_transformer", default_config={"model": transformer.DEFAULT_MODEL})
def _transformer(nlp: Language, name: str, model: str) -> Component:
    return partial(_detect, partial(transformer.find_entities, model=model))


@Language.component("pii_unite")
def _unite(doc: Doc) -> Doc:
    doc._.pii = tuple(unite(span for span in doc._.pii if span.type != "ORGANIZATION"))
    return doc
