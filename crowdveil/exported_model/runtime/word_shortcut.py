"""Label a text from its words alone, where they leave no doubt of what the encoder would lead to.

The encoder takes nearly all of a prediction's time. `crowdveil.exported_model.fit_word_shortcut`
fits what is used here.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from .classifier_math import SplitWords, StoredClassifier, decide

PREFIX = "shortcut."  # of its arrays' names, among the model's
MOST_UNKNOWN = 1 / 6  # of a text's words. With more, it may be on a new subject


class WordShortcut:
    """A classifier that reads no vector, and imitates the full one.

    It has one more column: the chance that the text is a stray, or unlike the model's own.
    """

    def __init__(self, arrays: Mapping[str, np.ndarray], words: SplitWords) -> None:
        self._classifier, self._words = StoredClassifier(arrays, words), words
        self._known = set(arrays["vocabulary"].tobytes().decode().splitlines())
        self.bar: float = arrays["bar"].item()
        """A text takes the shortcut if its sureness is above this."""

    @classmethod
    def among(cls, arrays: Mapping[str, np.ndarray], words: SplitWords) -> "WordShortcut | None":
        own = {n.removeprefix(PREFIX): a for n, a in arrays.items() if n.startswith(PREFIX)}
        return cls(own, words) if own else None

    def guess(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each text's probabilities, and its sureness: the chance that it needs no encoder."""
        found = self._classifier.probabilities(texts, np.empty((len(texts), 0)))
        probabilities, usual, cuts = found[:, :-1], 1 - found[:, -1], self._classifier.thresholds
        if cuts is None:
            probabilities /= probabilities.sum(axis=1, keepdims=True).clip(1e-300)
        is_familiar = [self._is_familiar(self._words(text)) for text in texts]
        return probabilities, decide(probabilities, cuts)[1] * usual * is_familiar

    def _is_familiar(self, words: list[str]) -> bool:
        unknown = sum(word not in self._known for word in words)
        return bool(words) and unknown <= MOST_UNKNOWN * len(words)
