"""A task's labels as vectors. Everything here is public."""

import re
from collections.abc import Sequence

import numpy as np

from dprewrite.label_topics_and_rest import TaskWording, topic
from dprewrite.synthetic.words.lexicon import Lexicon, unit_rows

WHOLE = 0.6  # the weight of the whole description in each of its parts, where the part has 1
ON_TOPIC = 3  # the log of a word's emphasis, for each unit of cosine with its nearest label
OTHER_TOPIC = 0.15  # in cosine: what is this much nearer to another label does not suit this one
_BETWEEN_PARTS = re.compile(r"[,;，、]| (?:and|or|such as|including) ")


class Topics:
    """Each label has *facets*: its description, each thing that it lists, and its examples.

    "Weather, alarms and sums" is far from most words about any one of them, so a word is as near
    to a label as to its nearest facet. A label such as "other" has none.
    """

    def __init__(self, task: TaskWording, lexicon: Lexicon) -> None:
        self.lexicon, encoder = lexicon, lexicon.encoder
        facets: list[tuple[int, str, str]] = []
        for column, label in enumerate(task.labels):
            if (whole := topic(task, label)) is not None:
                parts = _BETWEEN_PARTS.split(task.descriptions.get(label, ""))
                own = [whole, *(parts if len(parts) > 1 else [])]
                own += [text for text, answer in task.examples.items() if answer == label]
                facets += [(column, whole, part.strip()) for part in own if part.strip()]
        self.columns = np.array([column for column, _, _ in facets], dtype=int)
        """The label of each facet."""
        self._labels = len(task.labels)
        self.is_exhaustive = len(set(self.columns)) == self._labels
        """Whether every label has a topic, so that a text on none of them has no answer."""
        wholes = encoder.encode([whole for _, whole, _ in facets])
        self._vectors = unit_rows(WHOLE * wholes + encoder.encode([part for *_, part in facets]))

    def by_facet(self, vectors: np.ndarray) -> np.ndarray:
        """The cosine of each of these unit vectors with each facet."""
        return vectors @ self._vectors.T

    def by_label(self, vectors: np.ndarray) -> np.ndarray:
        """The same for each label's nearest facet, and at least 0."""
        cosines = self.by_facet(vectors)
        own = (cosines[:, self.columns == column] for column in range(self._labels))
        return np.column_stack([part.max(axis=1, initial=0) for part in own])

    def of_texts(self, texts: Sequence[str]) -> np.ndarray:
        """`by_label`, for whole texts."""
        return self.by_label(self.lexicon.encoder.encode(texts))

    def nearness(self, words: Sequence[str]) -> np.ndarray:
        """Each word's cosine with its nearest label."""
        return self.by_label(self.lexicon.vectors(words)).max(axis=1)

    def emphasis(self, words: Sequence[str]) -> np.ndarray:
        """How telling each word is likely to be: 1 for a rare one that is far from every label."""
        return self.lexicon.rarity(words) * np.exp(ON_TOPIC * self.nearness(words))


def behind(cosines: np.ndarray) -> np.ndarray:
    """Given each text's cosine with each label, how much nearer its nearest label is."""
    return cosines.max(axis=1, keepdims=True) - cosines


def suits(cosines: np.ndarray) -> np.ndarray:
    """For each text and each label, whether no other label is clearly nearer."""
    return behind(cosines) < OTHER_TOPIC
