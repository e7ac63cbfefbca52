"""The classifier's last step: from a text and its vector to the probabilities of the labels.

It computes what `aggregation.transfer.classifier` does in a job, with NumPy alone.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from .strays_and_drift import unit


class Head:
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._centre, self._idf = arrays["centre"], arrays["idf"]
        self._word_scale, self._doubt = arrays["word_scale"].item(), arrays["doubt"].item()
        self._by_vector, self._by_word, self._intercepts = np.split(
            arrays["coefficients"], [len(self._centre), -1]
        )
        vocabulary = _text(arrays["vocabulary"]).splitlines()
        self._columns = {word: column for column, word in enumerate(vocabulary)}
        self._word = re.compile(f"[{_text(arrays['spaced_letters'])}]{{2,}}")
        self._pair = re.compile(f"(?=([{_text(arrays['unspaced_letters'])}]{{2}}))")
        self.thresholds = arrays.get("thresholds")
        """If a text may have several labels: the least probability at which each is given."""

    def probabilities(self, texts: Sequence[str], vectors: np.ndarray) -> np.ndarray:
        logits = unit(vectors - self._centre) @ self._by_vector + self._intercepts
        for row, text in zip(logits, texts, strict=True):
            row += self._logits_of_words(text)
        if self.thresholds is not None:
            return (1 - self._doubt) * (1 + np.tanh(logits / 2)) / 2 + self._doubt / 2
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        chances = odds / odds.sum(axis=1, keepdims=True)
        return (1 - self._doubt) * chances + self._doubt / logits.shape[1]

    def words(self, text: str) -> list[str]:
        """Runs of letters and digits; in scripts written without spaces, each pair of letters."""
        text = text.casefold()
        return self._word.findall(text) + ([] if text.isascii() else self._pair.findall(text))

    def _logits_of_words(self, text: str) -> np.ndarray:
        counts = Counter(self._columns[word] for word in self.words(text) if word in self._columns)
        columns = list(counts)
        weights = (1 + np.log(list(counts.values()))) * self._idf[columns]
        scale = self._word_scale / np.sqrt(max(np.sqrt(weights @ weights), 1))
        return scale * weights @ self._by_word[columns]


def _text(array: np.ndarray) -> str:
    return array.tobytes().decode()
