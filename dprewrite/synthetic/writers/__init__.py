"""Writers turn briefs into texts. They see the task and the briefs, and no record."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Protocol

import numpy as np

from corpus.models.downloads import fetch_model
from corpus.progress import estimated
from dprewrite.label_topics_and_rest import TaskWording
from dprewrite.synthetic.briefs_and_pool.briefs import Brief, WriterKind
from dprewrite.synthetic.keywords import Keywords
from dprewrite.synthetic.words.language import ENGLISH, frequencies
from dprewrite.synthetic.writers.keyword_cards import CardWriter

DEFAULT_WRITER = "ibm-granite/granite-4.0-350m"


class Writer(Protocol):
    kind: WriterKind

    def check(self, task: TaskWording, count: int) -> None:
        """Raise an error if it cannot write `count` texts, so that this shows before ε is spent."""

    def write(
        self, task: TaskWording, briefs: Sequence[Brief], generator: np.random.Generator
    ) -> list[str]:
        """A text for each brief, or "" where it failed."""


def default_writer(keywords: Keywords) -> Writer:
    """The default model has been tried only in English, so other languages get keyword cards.

    A language that has no word list passes for one that has, but few of its words are listed.
    """
    listed = sum(word in frequencies(ENGLISH) for word in keywords.words)
    if keywords.language == ENGLISH and 2 * listed >= len(keywords.words):
        return local_writer(DEFAULT_WRITER)
    return CardWriter(keywords.language)


@lru_cache(maxsize=1)
def local_writer(name: str) -> Writer:
    """A causal language model, by its Hugging Face name or its folder."""
    with estimated("Loading the writer", 15, fetch_model(name)):
        from dprewrite.synthetic.writers.local import LocalWriter

        return LocalWriter(name)
