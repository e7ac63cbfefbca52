"""Parts of speech, from spaCy's small English model."""

import threading
from collections.abc import Sequence
from functools import cache
from typing import Any

from corpus.errors import InputError

NOUNS = ("NOUN", "PROPN")
_MODEL = "en_core_web_sm"
_in_use = threading.Lock()  # a memory zone belongs to the whole model


@cache
def _load() -> Any:
    import spacy

    try:
        return spacy.load(_MODEL, exclude=["parser", "senter", "lemmatizer", "ner"])
    except OSError:
        raise InputError(
            f"Parts of speech need spaCy's model {_MODEL}, which is not installed. "
            f"Fetch it with `python -m spacy download {_MODEL}`."
        ) from None


def parts_of_speech(words: Sequence[str]) -> list[str]:
    """A Universal Dependencies tag for each word."""
    from spacy.tokens import Doc

    nlp = _load()
    with _in_use, nlp.memory_zone():
        return [token.pos_ for token in nlp(Doc(nlp.vocab, list(words)))]
