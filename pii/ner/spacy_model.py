"""spaCy's NER: its small English model, and the model of each other language."""

import re
import threading
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import find_spec
from itertools import pairwise, zip_longest
from typing import Any

import spacy

from corpus.errors import InputError
from pii.entity_types import type_of_label
from pii.languages.language import Language, english
from pii.languages.passages import opens_sentence
from pii.spans import Span
from pii.text.patterns import word_set
from pii.text.phrases import plain
from pii.text.windows import windows
from pii.words.lexicon import WORD, NameLexicon

Entity = tuple[int, int, str | None]

_CELL = re.compile(r"[^\s;|](?:[^\n\t;|]*[^\s;|])?")
_SCORE = 0.5  # spaCy's parser gives no probabilities
_LISTED = 0.4  # so that the model names the type where both find a word
_UNUSED = (
    *("tok2vec", "tagger", "morphologizer", "parser", "senter", "attribute_ruler", "lemmatizer"),
)
_in_use = threading.Lock()  # a memory zone belongs to the whole model


@cache
def is_installed(name: str | None) -> bool:
    return name is not None and find_spec(name) is not None


@cache
def load_model(name: str, without: tuple[str, ...] = _UNUSED) -> Any:
    try:
        return spacy.load(name, exclude=without)
    except OSError:
        raise InputError(
            f"These settings need spaCy's model {name}, which is not installed. Fetch it with "
            f"`python -m spacy download {name}` (in a clone of crowdveil, `make spacy-model`), "
            "or do without it: the default preset needs none for English."
        ) from None


def _entities(name: str, text: str) -> Iterator[Entity]:
    nlp = load_model(name)
    for window in windows(len(text), size=5000, margin=200):
        # The zone frees each record's words, which spaCy would otherwise keep for good.
        with _in_use, nlp.memory_zone():
            found = [
                (window.start + entity.start_char, window.start + entity.end_char, entity.label_)
                for entity in nlp(text[window.start : window.end]).ents
            ]
        for start, end, label in found:
            if window.keeps(start, end):
                yield start, end, type_of_label(label)


def find_entities(text: str, language: Language) -> Iterator[Span]:
    for start, end, kind in _entities(str(language.model), text):
        if kind:
            yield Span(start, end, kind, _SCORE, "spacy")


def find_names_and_places(text: str, language: Language) -> Iterator[Span]:
    """The model's entities, checked against the language's word lists.

    These models learnt from encyclopaedias, so they need capitals, and take a letter's "Bonjour"
    for a name.
    """
    lexicon = language.lexicon
    cased = WORD.sub(lambda word: _with_capital(word[0], language), text)
    if not language.capitalises_nouns:
        yield from _listed_capitals(text, lexicon)
    if text[1:].islower():
        yield from _towns_in_lower_case(text, language)
        yield from _names_in_lower_case(text, lexicon)
    for start, end, kind in _within_cells(cased, _entities(str(language.model), cased)):
        words = [word for word in WORD.finditer(cased, start, end) if not word[0].islower()]
        if kind in ("NAME", "LOCATION"):
            if len(words) > 1 or any(_may_be_entity(word, lexicon) for word in words):
                yield Span(words[0].start(), end, kind, _SCORE, "spacy")
            continue
        if kind:
            yield Span(start, end, kind, _SCORE, "spacy")
        # As in English, a firm or a work is masked where it bears a person's or a place's name.
        for word in words:
            if lexicon.is_proper(word[0]) and lexicon.is_listed(word[0]):
                kind = "NAME" if lexicon.is_listed_name(word[0]) else "LOCATION"
                yield Span(*word.span(), kind, _SCORE, "spacy")


def _listed_capitals(text: str, lexicon: NameLexicon) -> Iterator[Span]:
    """Inside a sentence, a capital tells "León" from "león", which the model may not."""
    for word in WORD.finditer(text):
        if word[0].istitle() and not opens_sentence(word):
            if lexicon.is_large_place(word[0]):
                yield Span(*word.span(), "LOCATION", _LISTED, "gazetteer")
            elif lexicon.is_given_name(word[0]):
                yield Span(*word.span(), "NAME", _LISTED, "gazetteer")


def _towns_in_lower_case(text: str, language: Language) -> Iterator[Span]:
    """Where the writer uses no capitals, a preposition tells "à rennes" from "les rennes"."""
    prepositions, lexicon = word_set(language.cues.before_places), language.lexicon
    for before, word in pairwise(WORD.finditer(text)):
        is_town = lexicon.is_large_place(word[0]) and lexicon.usage(word[0]).zipf < 5
        follows = text[before.end() : word.start()] == " "
        if is_town and follows and plain(before[0]) in prepositions:
            yield Span(*word.span(), "LOCATION", _LISTED, "gazetteer")


def _names_in_lower_case(text: str, lexicon: NameLexicon) -> Iterator[Span]:
    """These languages' dictionaries hold "thomas" and "carmen", so English usage must tell.

    A given name that may be a word here, such as "pierre", needs a surname after it.
    """
    in_english = english().lexicon
    words = list(WORD.finditer(text))
    for word, following in zip_longest(words, words[1:]):
        zipf, there = lexicon.usage(word[0]).zipf, in_english.usage(word[0])
        if not in_english.is_given_name(word[0]) or there.capitalised < 0.6 or zipf >= 5.4:
            continue
        surname = following[0] if following and text[word.end() : following.start()] == " " else ""
        if lexicon.is_listed_name(surname) and lexicon.usage(surname).zipf < 5.3:
            yield Span(word.start(), word.end() + 1 + len(surname), "NAME", _LISTED, "gazetteer")
        elif there.capitalised >= 0.85 and there.zipf >= 2.5 and zipf < max(4.5, there.zipf + 1):
            yield Span(word.start(), word.end(), "NAME", _LISTED, "gazetteer")


def _within_cells(text: str, entities: Iterable[Entity]) -> Iterator[Entity]:
    """No entity runs from one line or cell into the next."""
    for start, end, kind in entities:
        yield from ((*cell.span(), kind) for cell in _CELL.finditer(text, start, end))


def _may_be_entity(word: re.Match[str], lexicon: NameLexicon) -> bool:
    return lexicon.is_proper(word[0]) or lexicon.is_listed(word[0]) or not opens_sentence(word)


def _with_capital(word: str, language: Language) -> str:
    is_name = (
        word.islower() and language.lexicon.is_listed(word) and language.lexicon.is_proper(word)
    )
    return word.capitalize() if is_name and len(word.capitalize()) == len(word) else word
