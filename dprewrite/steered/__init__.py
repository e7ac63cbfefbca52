"""Texts written for a task, from its labels and from differentially private keywords."""

from dprewrite.steered.briefs import Voted
from dprewrite.steered.keywords import Keywords
from dprewrite.steered.learner import KeywordLearner
from dprewrite.steered.lexicon import open_lexicon
from dprewrite.steered.pool import write_pool
from dprewrite.steered.writers import DEFAULT_WRITER, HostedWriter, Writer, open_writer

__all__ = [
    "DEFAULT_WRITER",
    "HostedWriter",
    "KeywordLearner",
    "Keywords",
    "Voted",
    "Writer",
    "open_lexicon",
    "open_writer",
    "write_pool",
]
