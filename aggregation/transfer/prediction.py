"""From a text and its vector to its labels, given the arrays of a fitted classifier.

A job runs this file, and `export` copies it into every model, so the two cannot disagree. That is
why it imports nothing but the standard library and NumPy. Stored models depend on how it finds and
weighs words: a change to either needs a new format.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

SplitWords = Callable[[str], list[str]]


class StoredClassifier:
    """Reads what `Classifier.arrays` gives."""

    def __init__(self, arrays: Mapping[str, np.ndarray], words: SplitWords) -> None:
        self._centre, self._idf, self._words = arrays["centre"], arrays["idf"], words
        self._word_scale, self._doubt = arrays["word_scale"].item(), arrays["doubt"].item()
        self._by_vector, self._by_word, self._intercepts = np.split(
            arrays["coefficients"], [len(self._centre), -1]
        )
        vocabulary = arrays["vocabulary"].tobytes().decode().splitlines()
        self._columns = {word: column for column, word in enumerate(vocabulary)}
        self.thresholds = arrays.get("thresholds")
        """If a text may have several labels: the least probability at which each is given."""

    def probabilities(self, texts: Sequence[str], vectors: np.ndarray) -> np.ndarray:
        """A row for each text, and a column for each class."""
        logits = unit(vectors - self._centre) @ self._by_vector + self._intercepts
        weights, columns, starts = word_features(
            map(self._words, texts), self._columns, self._idf, self._word_scale
        )
        for row, (start, end) in zip(logits, pairwise(starts), strict=True):
            row += weights[start:end] @ self._by_word[columns[start:end]]
        return with_doubt(logits, self._doubt, multiple=self.thresholds is not None)


def word_splitter(
    spaced: str, unspaced: str, compiler: Callable[[str], Any] = re.compile
) -> SplitWords:
    """Finds runs of letters and digits or, in scripts written without spaces, each pair of them.

    `spaced` and `unspaced` are the two kinds of letter, as they would stand between brackets in a
    pattern for `compiler`.
    """
    run, pair = compiler(f"[{spaced}]{{2,}}"), compiler(f"(?=([{unspaced}]{{2}}))")

    def words(text: str) -> list[str]:
        text = text.casefold()
        return run.findall(text) + ([] if text.isascii() else pair.findall(text))

    return words


def word_features(
    texts: Iterable[list[str]], column_of: Mapping[str, int], idf: np.ndarray, scale: float
) -> tuple[np.ndarray, np.ndarray, list[int]]:
    """TF-IDF of each text's words, as compressed sparse rows: weights, columns and row starts.

    A row is divided by the root of its length, not by all of it, so that one telling word still
    counts in a long record.
    """
    columns: list[int] = []
    counts: list[int] = []
    starts = [0]
    for words in texts:
        found = Counter(column_of[word] for word in words if word in column_of)
        columns += found
        counts += found.values()
        starts.append(len(columns))
    weights = (1 + np.log(counts)) * idf[columns]
    rows = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    lengths = np.sqrt(np.bincount(rows, weights**2)).clip(1)
    return scale * weights / np.sqrt(lengths[rows]), np.array(columns, dtype=np.int32), starts


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def with_doubt(logits: np.ndarray, doubt: float, *, multiple: bool = False) -> np.ndarray:
    """Probabilities, of which the share `doubt` is spread evenly over the outcomes."""
    if multiple:
        sigmoids = (1 + np.tanh(logits / 2)) / 2
        return (1 - doubt) * sigmoids + doubt / 2
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return (1 - doubt) * odds / odds.sum(axis=1, keepdims=True) + doubt / logits.shape[1]


def decide(
    probabilities: np.ndarray, thresholds: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Which labels each row gets, and the chance that exactly those are right.

    Without thresholds it gets the likeliest, and with them each one that reaches its own.
    """
    if thresholds is None:
        likeliest = probabilities.argmax(axis=1)[:, None] == np.arange(probabilities.shape[1])
        return likeliest, probabilities.max(axis=1)
    ticks = probabilities >= thresholds
    return ticks, np.where(ticks, probabilities, 1 - probabilities).prod(axis=1)
