"""Which of a model's readings count: the more a word looks like a name, the less it needs."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from pii.languages.language import Language
from pii.languages.passages import opens_sentence, opens_sentence_at
from pii.ner.tokens_to_read import tokens_to_read
from pii.ner.transformer import ModelReader, Reading, join
from pii.spans import Span
from pii.text.patterns import FUNCTION_WORDS, word_set
from pii.words.lexicon import WORD, NameLexicon

STRICT_LENIENCY = 0.4  # multiplies every threshold
_AROUND = 200  # characters in which a capital shows that the writer uses them
_DETERMINER = re.compile(r"\b(?:my|our|your|(?P<the>the)) \Z", re.IGNORECASE)
_FUNCTION_WORDS = word_set(FUNCTION_WORDS)


def find_with_small(
    reader: ModelReader, text: str, lexicon: NameLexicon, values: bytes, settled: bytes
) -> Iterator[Span]:
    """`values` and `settled` are as for `tokens_to_read`."""
    pick = partial(tokens_to_read, lexicon=lexicon, values=values, settled=settled, context=4)
    return accept(text, reader.read(text, pick), lexicon, 1.0)


def accept(
    text: str, words: list[Reading], lexicon: NameLexicon, leniency: float
) -> Iterator[Span]:
    """The spans of English words. `leniency` multiplies every threshold.

    A word beside an accepted one has a lower threshold, since half a name gives a person away.
    """
    words = [word for word in words if word.probability >= 0.02 * leniency]
    words = [word for word in words if text[word.start : word.end] not in ("and", "or")]
    accepted = {w for w in words if w.probability >= _threshold(text, w, lexicon) * leniency}
    for left, right in pairwise(words):
        if text[left.end : right.start] in ("", " ") and not accepted.isdisjoint((left, right)):
            pair = text[left.start : right.end]
            accepted.update(
                word
                for word in (left, right)
                if word.probability >= 0.1 * leniency
                and text[word.start : word.end] not in _FUNCTION_WORDS
                and not _is_plain_neighbour(text[word.start : word.end], pair, lexicon)
            )
    return join(text, (_retype(text, word, lexicon) for word in words if word in accepted))


def _is_plain_neighbour(written: str, pair: str, lexicon: NameLexicon) -> bool:
    return written.islower() and not pair.islower() and lexicon.is_only_a_word(written)


def _threshold(text: str, word: Reading, lexicon: NameLexicon) -> float:
    written = text[word.start : word.end]
    if written.isalpha() and lexicon.is_listed(written) and lexicon.is_proper(written):
        return 0.02 if word.named >= 0.5 else 0.1  # it may take a surname for a firm
    if len(written) == 1 and not text.startswith(".", word.end):  # so it is no initial
        return 1.1 if written == "I" else 0.6
    if written.istitle():
        before = _DETERMINER.search(text, max(0, word.start - 6), word.start)
        if before and before["the"] and not lexicon.is_proper(written):  # "the Government"
            return 0.5
        return 0.3 if (before and not before["the"]) or opens_sentence_at(text, word.start) else 0.1
    if word.type == "LOCATION" and lexicon.is_only_a_word(written):  # "in the garage"
        return 0.95
    zipf = lexicon.usage(written).zipf
    if not written.islower() or zipf >= 3:
        return 0.6
    if lexicon.is_only_a_word(written):  # the model takes jargon for names
        return 0.9
    if not written.isalpha() or len(written) <= 4 or zipf >= 2:
        return 0.6
    return 0.1 if text[max(0, word.start - _AROUND) : word.end + _AROUND].islower() else 0.3


def find_with_multilingual(reader: ModelReader, text: str, language: Language) -> Iterator[Span]:
    """The spans of another language. Where names get capitals, a word without one needs more."""
    lexicon = language.lexicon
    capitals = {w.start() for w in WORD.finditer(text) if w[0].istitle() and not opens_sentence(w)}

    def threshold(word: Reading) -> float:
        written = text[word.start : word.end]
        is_proper, is_listed = lexicon.is_proper(written), lexicon.is_listed(written)
        if word.start in capitals and (is_listed or not language.capitalises_nouns):
            return 0.1
        if not written.islower():
            return 0.4 if is_proper or is_listed else 0.7
        if lexicon.usage(written).zipf >= 5.8 or (capitals and not (is_proper and is_listed)):
            return 0.85
        return 0.15 if is_proper or is_listed else 0.3

    return join(text, (word for word in reader.read(text) if word.probability >= threshold(word)))


def find_with_named(
    reader: ModelReader, text: str, lexicon: NameLexicon, *, strict: bool
) -> Iterator[Span]:
    """The spans of the user's model. Thresholds are low: it may be uncased, or know only news."""
    leniency = STRICT_LENIENCY if strict else 1.0
    words = (w for w in reader.read(text) if _is_entity(text, w, lexicon, leniency))
    return join(text, (_retype(text, word, lexicon) for word in words))


def _retype(text: str, word: Reading, lexicon: NameLexicon) -> Reading:
    """Where the model barely prefers a place to a person, the lists of names know better."""
    unsure = word.type == "LOCATION" and word.probability < 0.5
    if unsure and lexicon.is_only_a_name(text[word.start : word.end]):
        return word._replace(type="NAME")
    return word


def _is_entity(text: str, word: Reading, lexicon: NameLexicon, leniency: float) -> bool:
    if word.named < 0.02 * leniency:
        return False
    written = text[word.start : word.end]
    # A model of news takes towns for their teams and surnames for firms.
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
