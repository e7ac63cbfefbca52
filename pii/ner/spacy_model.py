"""spaCy's small English model, which the presets `paper` and `strict` run."""

import threading
from collections.abc import Iterator
from functools import cache
from typing import Any

import spacy

from corpus.errors import InputError
from pii.entity_types import type_of_label
from pii.spans import Span
from pii.text.windows import windows

MODEL = "en_core_web_sm"
_SCORE = 0.5  # spaCy's parser gives no probabilities
_UNUSED = (
    *("tok2vec", "tagger", "morphologizer", "parser", "senter", "attribute_ruler", "lemmatizer"),
)
_in_use = threading.Lock()  # a memory zone belongs to the whole model


@cache
def load_model(name: str, without: tuple[str, ...] = _UNUSED) -> Any:
    try:
        return spacy.load(name, exclude=without)
    except OSError:
        raise InputError(
            f"These settings need spaCy's model {name}, which is not installed. Fetch it with "
            f"`python -m spacy download {name}` (in a clone of crowdveil, `make spacy-model`), "
            "or do without it: the presets default and fast need none."
        ) from None


def find_entities(text: str) -> Iterator[Span]:
    nlp = load_model(MODEL)
    for window in windows(len(text), size=5000, margin=200):
        # The zone frees each record's words, which spaCy would otherwise keep for good.
        with _in_use, nlp.memory_zone():
            found = [
                (window.start + entity.start_char, window.start + entity.end_char, entity.label_)
                for entity in nlp(text[window.start : window.end]).ents
            ]
        for start, end, label in found:
            if window.keeps(start, end) and (kind := type_of_label(label)):
                yield Span(start, end, kind, _SCORE, "spacy")
