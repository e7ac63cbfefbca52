"""Which of a model's readings count: the more a word looks like a name, the less it needs."""

from collections.abc import Iterator
from dataclasses import replace

from pii.lexicon import Lexicon
from pii.ner.transformer import Reader, Reading, join
from pii.spans import Span

_STRICT_LENIENCY = 0.4  # multiplies every threshold


def find(reader: Reader, text: str, lexicon: Lexicon, *, strict: bool) -> Iterator[Span]:
    leniency = _STRICT_LENIENCY if strict else 1.0
    words = (w for w in reader.read(text, 0, len(text)) if _is_entity(text, w, lexicon, leniency))
    return join(text, (_retype(text, word, lexicon) for word in words))


def _retype(text: str, word: Reading, lexicon: Lexicon) -> Reading:
    """Where the model barely prefers a place to a person, the lists of names know better."""
    unsure = word.type == "LOCATION" and word.probability < 0.5
    if unsure and lexicon.is_only_a_name(text[word.start : word.end]):
        return replace(word, type="NAME")
    return word


def _is_entity(text: str, word: Reading, lexicon: Lexicon, leniency: float) -> bool:
    if word.named < 0.02 * leniency:
        return False
    written = text[word.start : word.end]
    # Trained on news, it takes towns for their teams and surnames for firms.
    if word.named >= 0.5 and written.isalpha() and lexicon.is_proper(written):
        is_unheard_of = len(written) > 4 and lexicon.usage(written).zipf < 2
        if is_unheard_of or lexicon.is_listed(written):
            return True
    if not written.isalpha():
        threshold = 0.5
    elif written.islower():
        threshold = 0.2 if lexicon.is_name(written) else 0.6
    elif lexicon.is_name(written):
        threshold = 0.03 if lexicon.usage(written).zipf < 4.5 else 0.2
    else:
        threshold = 0.2 if lexicon.could_be_entity(written) else 0.5
    return word.probability >= threshold * leniency
