"""A token-classification model from the hub or a folder, run on one record at a time."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from pii.spans import Span
from pii.windows import windows

DEFAULT_MODEL = "dslim/bert-base-NER-uncased"
_TYPES = {"PER": "NAME", "LOC": "LOCATION", "ORG": "ORGANIZATION"}


@cache
def _load(name: str) -> Any:
    from transformers import pipeline

    from corpus import fetch_model

    return pipeline("ner", model=str(fetch_model(name)), aggregation_strategy="first")


def find_entities(text: str, *, model: str) -> Iterator[Span]:
    for window in windows(len(text), size=500, margin=60):
        for entity in _load(model)(text[window.start : window.end]):
            start, end = window.start + entity["start"], window.start + entity["end"]
            kind = _TYPES.get(entity["entity_group"])
            if kind and start < window.keep_end and end > window.keep_start:
                yield Span(start, end, kind, float(entity["score"]), "transformer")
