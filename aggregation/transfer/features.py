"""Texts as the classifier sees them: a centred vector for the meaning, and TF-IDF for the words.

Stored models depend on `words` and `FeatureMap.apply`: a change to either needs a new format.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import regex
from numpy.typing import NDArray
from scipy import sparse

from aggregation.transfer.softmax import Features

MAX_WORD_COEFFICIENTS = 60_000

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(rf"[^\W{UNSPACED}]{{2,}}")
_PAIR = regex.compile(rf"[{UNSPACED}]{{2}}")


@dataclass(frozen=True, repr=False)
class Texts:
    """Texts and their vectors, row for row. Without `texts`, only the vectors are features."""

    vectors: NDArray[np.float32]
    texts: Sequence[str] | None = None

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: np.ndarray) -> "Texts":
        texts = None if self.texts is None else [self.texts[row] for row in rows]
        return Texts(self.vectors[rows], texts)

    def __add__(self, other: "Texts") -> "Texts":
        texts = None if self.texts is None or other.texts is None else [*self.texts, *other.texts]
        return Texts(np.vstack([self.vectors, other.vectors]), texts)


@dataclass(frozen=True, eq=False)
class FeatureMap:
    centre: NDArray[np.float32] = field(repr=False)
    """What all the texts to be labelled share, which is most of a sentence encoder's vector."""
    vocabulary: Sequence[str] = field(repr=False)
    idf: NDArray[np.float32] = field(repr=False)
    word_scale: float

    def apply(self, given: Texts) -> Features:
        """Each row depends on its own text alone.

        Word features are divided by the root of their length, not by all of it, so that one
        telling word still counts in a long record.
        """
        dense = directions(given.vectors, self.centre)
        weights = self._tf_idf([""] * len(given) if given.texts is None else given.texts)
        scales = sparse.diags_array(self.word_scale / np.sqrt(_lengths(weights)))
        return Features(dense, sparse.csr_array(scales @ weights, dtype=np.float32))

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {word: column for column, word in enumerate(self.vocabulary)}

    def _tf_idf(self, texts: Sequence[str]) -> sparse.csr_array:
        known, starts = self._columns, [0]
        columns: list[int] = []
        counts: list[int] = []
        for text in texts:
            found = Counter(known[word] for word in words(text) if word in known)
            columns += found
            counts += found.values()
            starts.append(len(columns))
        weights = (1 + np.log(counts)) * self.idf[columns]
        return sparse.csr_array((weights, columns, starts), shape=(len(texts), len(known)))


def directions(vectors: np.ndarray, centre: np.ndarray | None = None) -> NDArray[np.float32]:
    """Unit vectors that point from the centre, by default the vectors' mean, to each of them."""
    centred = np.asarray(vectors - (vectors.mean(axis=0) if centre is None else centre), np.float32)
    return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9)


def words(text: str) -> list[str]:
    """Runs of letters and digits; in scripts written without spaces, each pair of characters."""
    text = text.casefold()
    return _WORD.findall(text) + ([] if text.isascii() else _PAIR.findall(text, overlapped=True))


def fit_feature_map(training: Texts, records: Texts, classes: int) -> FeatureMap:
    """The centre of all the texts, and the words that any of them share.

    The words of a typical training text get the same length as its vector, which is 1.
    """
    texts = [*(training.texts or ()), *(records.texts or ())]
    vocabulary, counts = _shared_words(texts, max(MAX_WORD_COEFFICIENTS // classes, 2000))
    idf = (1 + np.log((1 + len(texts)) / (1 + counts))).astype(np.float32)
    centre = (training + records).vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
    weights = FeatureMap(centre, vocabulary, idf, 1)._tf_idf(training.texts or [""])
    scale = 1 / np.sqrt(np.median(_lengths(weights)))
    return FeatureMap(centre, vocabulary, idf, float(scale))


def _shared_words(texts: Iterable[str], most: int) -> tuple[list[str], np.ndarray]:
    counts = Counter(word for text in texts for word in set(words(text)))
    shared = sorted(word for word, count in counts.items() if count > 1)
    kept = sorted(shared, key=lambda word: -counts[word])[:most]
    return kept, np.array([counts[word] for word in kept])


def _lengths(weights: sparse.csr_array) -> np.ndarray:
    return np.maximum(np.sqrt(weights.power(2).sum(axis=1)), 1)
