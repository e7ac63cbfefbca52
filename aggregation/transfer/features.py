"""Texts as the classifier sees them: a centred vector for the meaning, and TF-IDF for the words."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import regex
from numpy.typing import NDArray
from scipy import sparse

from aggregation.transfer.prediction import unit, word_features, word_splitter
from aggregation.transfer.softmax_solver import Features

MAX_WORD_COEFFICIENTS = 60_000

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
SPACED = rf"^\W{UNSPACED}"
words = word_splitter(SPACED, UNSPACED, regex.compile)


@dataclass(frozen=True, repr=False)
class Texts:
    """Texts and their vectors, row for row. Without `texts`, only the vectors are features."""

    vectors: NDArray[np.float32]
    texts: Sequence[str] | None = None

    @property
    def wording(self) -> Sequence[str]:
        """The texts, or empty ones if there are none."""
        return [""] * len(self) if self.texts is None else self.texts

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
        """Each row depends on its own text alone."""
        return Features(directions(given.vectors, self.centre), self._word_features(given.wording))

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {word: column for column, word in enumerate(self.vocabulary)}

    def _word_features(self, texts: Sequence[str]) -> sparse.csr_array:
        rows = word_features(map(words, texts), self._columns, self.idf, self.word_scale)
        return sparse.csr_array(rows, shape=(len(texts), len(self.vocabulary)), dtype=np.float32)


def directions(vectors: np.ndarray, centre: np.ndarray | None = None) -> NDArray[np.float32]:
    """Unit vectors that point from the centre, by default the vectors' mean, to each of them."""
    centre = vectors.mean(axis=0) if centre is None else centre
    return unit(np.asarray(vectors - centre, np.float32))


def fit_feature_map(training: Texts, records: Texts, classes: int) -> FeatureMap:
    """The centre of all the texts, and the words that any of them share.

    The words of a typical training text get the same length as its vector, which is 1.
    """
    texts = [*(training.texts or ()), *(records.texts or ())]
    vocabulary, counts = _shared_words(texts, max(MAX_WORD_COEFFICIENTS // classes, 2000))
    idf = (1 + np.log((1 + len(texts)) / (1 + counts))).astype(np.float32)
    centre = (training + records).vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
    unscaled = FeatureMap(centre, vocabulary, idf, 1)._word_features(training.texts or [""])
    scale = 1 / np.sqrt(np.median(unscaled.power(2).sum(axis=1).clip(1)))
    return FeatureMap(centre, vocabulary, idf, float(scale))


def _shared_words(texts: Iterable[str], most: int) -> tuple[list[str], np.ndarray]:
    counts = Counter(word for text in texts for word in set(words(text)))
    shared = sorted(word for word, count in counts.items() if count > 1)
    kept = sorted(shared, key=lambda word: -counts[word])[:most]
    return kept, np.array([counts[word] for word in kept])
