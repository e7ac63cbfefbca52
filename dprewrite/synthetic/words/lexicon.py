"""A language's common words and their meanings, as vectors. Everything here is public."""

import hashlib
import logging
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from corpus import Encoder
from corpus.cache_folder import cache_dir
from corpus.models.downloads import fetch_model
from corpus.models.encoder_with_cache import MULTILINGUAL_ENCODER
from corpus.models.vector_cache import VectorCache
from corpus.safe_writing import atomic_path
from dprewrite.synthetic.words.language import ENGLISH, frequencies
from dprewrite.synthetic.words.tokens import joined, tokens

ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MOST_LISTED = 30_000
LONGEST_WORD = 30  # in characters
SAME_WORD = 0.7  # the cosine above which two words that start alike are forms of one
AS_COMMON = 0.3  # in Zipf frequency: a form that is half as common as another may stand for it
COMMONPLACE = 6.0  # a Zipf frequency: once in a thousand words
RARE = 3.0  # the Zipf frequency of any word that is not listed

Vectors = NDArray[np.float32]


class TextEncoder(Protocol):
    def encode(self, texts: Iterable[str]) -> np.ndarray: ...


@dataclass(frozen=True)
class _Centred:
    """An encoder less what all its vectors share, so that unrelated texts have a cosine near 0."""

    encoder: TextEncoder
    centre: np.ndarray

    def encode(self, texts: Iterable[str]) -> np.ndarray:
        return unit_rows(self.encoder.encode(texts) - self.centre)


@dataclass(frozen=True)
class _Remembering:
    """An encoder that keeps its vectors, so that a later round need not make them again."""

    encoder: TextEncoder
    cache: VectorCache
    space: str

    def encode(self, texts: Iterable[str]) -> np.ndarray:
        known = self.cache.get(self.space, wanted := list(texts))
        if new := [text for text in dict.fromkeys(wanted) if text not in known]:
            fresh = dict(zip(new, self.encoder.encode(new), strict=True))
            self.cache.put(self.space, fresh)
            known |= fresh
        return np.stack([known[text] for text in wanted]) if wanted else self.encoder.encode([])


class Lexicon:
    """Words with their Zipf frequencies (3 is once in a million), commonest first.

    `vectors` has a row for each of them, and is made by `encoder` if it is not given.
    """

    def __init__(
        self,
        zipf: Mapping[str, float],
        encoder: TextEncoder,
        vectors: np.ndarray | None = None,
        language: str = ENGLISH,
    ) -> None:
        self.zipf, self.encoder, self.language = zipf, encoder, language
        raw = np.asarray(encoder.encode(zipf) if vectors is None else vectors, dtype=np.float32)
        self._centre = raw.mean(axis=0)
        self._vectors = dict(zip(zipf, unit_rows(raw - self._centre), strict=True))

    def caching_in(self, folder: Path) -> Self:
        """A copy that keeps the vectors of other words and texts there."""
        twin = copy(self)
        space = hashlib.sha256(self._centre.tobytes()).hexdigest()  # which changes with the model
        twin.encoder = _Remembering(self.encoder, VectorCache(folder), space)
        return twin

    @cached_property
    def words(self) -> list[str]:
        """The listed words: one form of each."""
        return [word for word in self.zipf if self.keyword(word) == word]

    def keywords(self, text: str) -> list[str]:
        """Each different word of a text, in the form under which it is counted."""
        return list(dict.fromkeys(filter(None, map(self.keyword, joined(tokens(text), self.zipf)))))

    def keyword(self, token: str) -> str | None:
        """The form under which a token is counted; None for numbers, codes and the like."""
        if "'" in token and token not in self.zipf:  # such as "Ana's" or "l'heure"
            token = max(token.split("'"), key=len)
        is_initial = len(token) == 1 and token.isascii() and self.zipf.get(token, 0) < COMMONPLACE
        if is_initial or len(token) > LONGEST_WORD or re.search(r"[\d_]", token):
            return None
        return self._main_form.get(token, token)

    def zipfs(self, words: Sequence[str]) -> np.ndarray:
        return np.array([self.zipf.get(word, RARE) for word in words])

    def rarity(self, words: Sequence[str]) -> np.ndarray:
        """Near 0 for "the", and near 1 for a word with a topic, so no language needs a stop list.

        This is the smooth inverse frequency of Arora, Liang and Ma (2017).
        """
        return 1 / (1 + 10 ** (self.zipfs(words) - COMMONPLACE))

    def vectors(self, words: Sequence[str]) -> Vectors:
        """A unit vector for each word. Never give it a word that is private."""
        known = self._vectors
        if new := [word for word in words if word not in known]:
            fresh = unit_rows(self.encoder.encode(new) - self._centre)
            known = known | dict(zip(new, fresh, strict=True))
        return np.array([known[word] for word in words]).reshape(len(words), len(self._centre))

    @cached_property
    def _main_form(self) -> dict[str, str]:
        """From "reasons" to "reason", so that the forms of a word add up their weights."""
        heads: dict[str, list[str]] = defaultdict(list)
        forms = {}
        for word, vector in self._vectors.items():
            if "'" in word:  # "can't" is near "can" in spelling and in meaning
                continue
            for head in heads[word[:3]]:
                alike = word.startswith(head[:-1]) or head.startswith(word[:-1])
                if alike and self._vectors[head] @ vector > SAME_WORD:
                    forms[word] = head
                    break
            else:
                heads[word[:3]].append(word)
        bases = {head: word for word, head in forms.items() if self._is_base(word, head)}
        renamed = {word: bases.get(head, head) for word, head in forms.items()}
        return renamed | bases

    def _is_base(self, word: str, form: str) -> bool:
        """A writer makes "added" from "add" where it needs to, but not "add" from "added"."""
        is_inflected = self.language == ENGLISH and form in (f"{word}s", f"{word}d", f"{word}ed")
        return is_inflected and self.zipf[word] > self.zipf[form] - AS_COMMON


@cache
def open_lexicon(language: str = ENGLISH, encoded_as: str | None = None) -> Lexicon:
    """Up to 30,000 of a language's commonest words. Their vectors are cached.

    `encoded_as` names another language whose encoder is to be used.
    """
    shares = frequencies(language)
    ranked = sorted(shares, key=lambda word: (-shares[word], word))
    listed = [w for w in ranked if w[0].isalpha() and not set(w) & set("0123456789.:_")]
    listed = [word for word in listed if word.isascii() or language != ENGLISH][:MOST_LISTED]
    zipf = {word: float(np.log10(shares[word])) + 9 for word in listed}
    model = ENGLISH_ENCODER if (encoded_as or language) == ENGLISH else MULTILINGUAL_ENCODER
    encoder: TextEncoder = Encoder(model)
    vectors = _cached_vectors(listed, model, encoder).astype(np.float32)
    if model == MULTILINGUAL_ENCODER:  # all its vectors point much the same way
        encoder = _Centred(encoder, vectors.mean(axis=0))
        vectors = unit_rows(vectors - encoder.centre)
    return Lexicon(zipf, encoder, vectors, language)


def _cached_vectors(words: list[str], model: str, encoder: TextEncoder) -> np.ndarray:
    made_from = repr((fetch_model(model, with_pooling=True).name, words))
    name = f"{hashlib.sha256(made_from.encode()).hexdigest()[:24]}.npz"
    damaged = (OSError, ValueError, EOFError, KeyError, zipfile.BadZipFile)
    with suppress(*damaged), np.load(cache_dir("words") / name) as cached:
        return cached["vectors"]
    logging.getLogger(__name__).info("Encoding the language's common words, once for this machine.")
    vectors = encoder.encode(words).astype(np.float16)
    with suppress(OSError), atomic_path(cache_dir("words") / name) as path, path.open("wb") as file:
        np.savez(file, vectors=vectors)
    return vectors


def unit_rows(vectors: np.ndarray) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return (vectors / np.maximum(lengths, 1e-9)).astype(np.float32)
