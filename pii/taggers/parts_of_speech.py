"""Parts of speech, from spaCy's small English model."""

import threading
from collections.abc import Sequence

NOUNS = ("NOUN", "PROPN")
_in_use = threading.Lock()  # a memory zone belongs to the whole model


def parts_of_speech(words: Sequence[str]) -> list[str]:
    """A Universal Dependencies tag for each word."""
    from spacy.tokens import Doc

    from pii.ner.spacy_model import load_model

    nlp = load_model("en_core_web_sm", without=("parser", "senter", "lemmatizer", "ner"))
    with _in_use, nlp.memory_zone():
        return [token.pos_ for token in nlp(Doc(nlp.vocab, list(words)))]
