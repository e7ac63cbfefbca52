"""What a round is planned from, and what the plan tells a writer."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from dprewrite.synthetic.keywords import USUAL_LENGTH

A_SENTENCE = 15  # in words; a few words are only a fragment of any longer record
MOST_IN_PROMPT = 12  # labels; a small writer gains nothing from a longer list
AGREED = 0.9  # the crowd's least certainty of a text that counts for its label

WriterKind = Literal["cards", "small", "large"]
"""Cards show a brief's words as they are. A small model needs help that a large one does not."""


@dataclass(frozen=True)
class Brief:
    """One text to write: with these `words`, starting with `opening`, and fitting `label`."""

    label: str | None
    words: tuple[str, ...]
    opening: str = ""
    like: tuple[str, ...] = ()
    """Published texts to which the crowd gave that label."""
    length: int = USUAL_LENGTH
    """In words."""
    setting: tuple[str, ...] = ()
    """Words that say what all the records are about, and nothing of their labels."""
    stressed: tuple[str, ...] = ()
    """Those of the `words` without which the text would tell nothing new."""
    is_loose: bool = False
    """Whether sense counts for more than any of the words, which need not belong together."""

    @property
    def card(self) -> str:
        """The words as one text, for an encoder."""
        return " ".join(self.words)

    @property
    def is_fragment(self) -> bool:
        return self.length > A_SENTENCE

    @property
    def start(self) -> str:
        """The opening as it is written."""
        words = self.opening.capitalize().split()
        return " ".join("I" if word == "i" else word for word in words)


@dataclass(frozen=True)
class Voted:
    """The texts of earlier rounds, and their class probabilities: NaN where nobody gave a label."""

    texts: Sequence[str] = ()
    posteriors: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))

    def agreed(self, column: int) -> list[str]:
        return [t for t, p in zip(self.texts, self.posteriors, strict=True) if p[column] >= AGREED]

    @property
    def disputed(self) -> list[str]:
        """Those for which the crowd agreed on no label, however often it was asked."""
        columns = range(self.posteriors.shape[1])
        settled = {text for column in columns for text in self.agreed(column)}
        return [text for text in dict.fromkeys(self.texts) if text not in settled]
