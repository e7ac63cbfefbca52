"""spaCy's small English NER."""

import threading
from collections.abc import Iterator
from functools import cache

import spacy
from spacy.language import Language

from corpus.errors import InputError
from pii.entities import type_of_label
from pii.spans import Span
from pii.windows import windows

MODEL = "en_core_web_sm"
_SCORE = 0.5  # spaCy's parser gives no probabilities
_in_use = threading.Lock()  # a memory zone belongs to the whole model


@cache
def load_model() -> Language:
    try:
        return spacy.load(
            MODEL,
            exclude=["tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer"],
        )
    except OSError:
        raise InputError(
            f"The paper and strict presets need spaCy's model {MODEL}, which is not installed. "
            f"Fetch it with `python -m spacy download {MODEL}` (in a clone of crowdveil, "
            "`make spacy-model`), or choose the default preset."
        ) from None


def find_entities(text: str) -> Iterator[Span]:
    nlp = load_model()
    for window in windows(len(text), size=5000, margin=200):
        # The zone frees each record's words, which spaCy would otherwise keep for good.
        with _in_use, nlp.memory_zone():
            found = [
                (window.start + entity.start_char, window.start + entity.end_char, entity.label_)
                for entity in nlp(text[window.start : window.end]).ents
            ]
        for start, end, label in found:
            if (kind := type_of_label(label)) and window.keeps(start, end):
                yield Span(start, end, kind, _SCORE, "spacy")
